"""Leaks that are partial, noisy or wrong, and the records that an attack says it dropped."""

import json
import random
from dataclasses import replace

import pytest

from oilproof.attacks import counts, reach
from oilproof.attacks.demonstration import demonstrate
from oilproof.attacks.flaws import Flaw
from oilproof.attacks.recovery import NotEnoughData, recover, sift
from oilproof.attacks.spaces import span
from oilproof.errors import Unsupported
from oilproof.parameters import Scheme, find


def own(family, field, vinegar, *oil):
    name = f"{family}-{field}"
    return Scheme(name, family, "plain", field, vinegar, oil, "shake256", 0, "toy", "none")


SMALL, ODD = own("uov", "gf256", 20, 12), own("uov", "gf251", 20, 12)
LAYERED = own("rainbow", "gf256", 10, 6, 8)


def falls(lab, scheme, flaw, form=None, count=None):
    victim = lab.victim(scheme, form)
    outcome = demonstrate(victim, "leak", "minimal", lab.rng, count, flaw=flaw)
    assert outcome.failure is None and outcome.key.oil == span(victim.key.oil_space)
    return outcome


@pytest.mark.parametrize(
    ("scheme", "form", "flaw", "count"),
    [
        (SMALL, "equivalent", Flaw(9), 12),
        (SMALL, "equivalent", Flaw(7), 12),
        (SMALL, "equivalent", Flaw(17), 1),
        (SMALL, "equivalent", Flaw(9, bits=3), 35),
        (SMALL, "equivalent", Flaw(weights=True), 103),
        (SMALL, "equivalent", Flaw(3, varying=True), 100),
        (SMALL, "equivalent", Flaw(10, bits=2, varying=True), 120),
        (SMALL, "affine", Flaw(9), 33),
        (SMALL, "affine", Flaw(9, bits=4), 70),
        (ODD, "equivalent", Flaw(9), 12),
        (own("uov", "gf9", 12, 8), "equivalent", Flaw(5), 11),
        (LAYERED, "equivalent", Flaw(9), 14),
    ],
)
def test_a_partial_leak_gives_the_key(lab, scheme, form, flaw, count):
    assert falls(lab, scheme, flaw, form, count).dropped == ()


@pytest.mark.parametrize(
    ("flaw", "count", "cause"), [(Flaw(9), 11, "enough oil"), (Flaw(6), 40, "6 linear forms")]
)
def test_too_little_gives_no_key(lab, flaw, count, cause):
    victim = lab.victim(SMALL)
    with pytest.raises(NotEnoughData, match=cause):
        recover(victim.pk, victim.transcript("leak", count, flaw=flaw))


def test_bits_outside_the_mask_play_no_part(lab):
    for scheme in (SMALL, ODD):
        victim = lab.victim(scheme)
        seen = victim.transcript("leak", 14, flaw=Flaw(9))
        records = tuple(
            replace(
                r,
                vinegar=bytes(u | 255 - m for u, m in zip(r.vinegar, r.vinegar_mask, strict=True)),
            )
            for r in seen.records
        )
        assert sift(victim.pk, replace(seen, records=records)) == sift(victim.pk, seen)
    with pytest.raises(Unsupported, match="whole vinegar"):
        recover(victim.pk, seen, "paper")


@pytest.mark.parametrize(
    ("scheme", "form", "flaw", "count", "wrong"),
    [
        (SMALL, "equivalent", Flaw(), 5, (0, 1, 3)),
        (SMALL, "affine", Flaw(), 30, (2, 9, 29)),
        (SMALL, "affine", Flaw(), 60, (2, 50)),
        (SMALL, "equivalent", Flaw(9), 18, (0, 5, 6)),
        (SMALL, "equivalent", Flaw(bits=1), 130, (0, 64, 129)),
        (SMALL, "equivalent", Flaw(12, varying=True), 60, (1, 2, 40)),
        (SMALL, "affine", Flaw(9), 40, (3, 30)),
        (LAYERED, "equivalent", Flaw(), 7, (0, 1, 3)),
    ],
)
def test_wrong_leaks_are_dropped(lab, scheme, form, flaw, count, wrong):
    victim, draw = lab.victim(scheme, form), random.Random(count)
    seen = victim.transcript("leak", count, flaw=flaw)
    records = tuple(
        replace(r, vinegar=draw.randbytes(scheme.vinegar)) if i in wrong else r
        for i, r in enumerate(seen.records)
    )
    found = sift(victim.pk, replace(seen, records=records))
    assert (found.key.oil, found.dropped) == (span(victim.key.oil_space), wrong)


@pytest.mark.parametrize("kind", ["reuse", "tokens"])
@pytest.mark.parametrize("form", counts.KEY_FORMS)
@pytest.mark.parametrize("scheme", [SMALL, LAYERED], ids=lambda scheme: scheme.name)
def test_strays_are_dropped(lab, scheme, form, kind):
    if (scheme, form, kind) == (LAYERED, "affine", "tokens"):
        right = lab.victim(scheme, form).transcript(kind, scheme.n + 6)
    else:
        right = lab.victim(scheme, form).transcript(
            kind, counts.needed(scheme, kind, key_form=form)
        )
    victim = lab.victim(scheme, form)
    a, b = (victim.transcript(kind, 1).records[0] for _ in range(2))
    if kind == "tokens":
        a, b = (replace(x, vinegar=y.vinegar, inverse=y.inverse[::-1]) for x, y in ((a, b), (b, a)))
    found = sift(victim.pk, replace(right, records=(a, right.records[0], b, *right.records[1:])))
    assert (found.key.oil, found.dropped) == (span(victim.key.oil_space), (0, 2))


def test_one_leak_with_two_wrong_elements(lab):
    victim = lab.victim(SMALL)
    seen = victim.transcript("leak", 1)
    vinegar = bytes(u ^ (i in (3, 11)) for i, u in enumerate(seen.records[0].vinegar))
    seen = replace(seen, records=(replace(seen.records[0], vinegar=vinegar),))
    assert recover(victim.pk, seen).oil == span(victim.key.oil_space)


@pytest.mark.parametrize(
    "flaw", [Flaw(noise=0.04), Flaw(bits=1, noise=0.02), Flaw(weights=True, noise=0.002)]
)
def test_noise_in_every_leak(lab, flaw):
    outcome = falls(lab, SMALL, flaw)
    assert len(outcome.dropped) > len(outcome.transcript.records) / 6


def test_the_command_names_the_dropped_records(cli, tmp_path):
    made = ("attack", "leak", "toy-mqsign-lr", "--elements", 3, "--signatures", 12, "--seed", 1)
    assert cli(*made, "--out", tmp_path).status == 0
    path = tmp_path / "transcript"
    document = json.loads(path.read_text())
    document["records"][1]["vinegar"] = "ab" * 6
    document["records"][4]["message"] = "00"
    path.write_text(json.dumps(document))
    line = ("attack", "leak", "toy-mqsign-lr", "--pk", tmp_path / "pk", "--transcript", path)
    assert "Dropped as wrong: records 2, 5." in cli(*line).out
    assert json.loads(cli(*line, "--json").out)["dropped"] == [2, 5]


@pytest.mark.sweep
@pytest.mark.parametrize(
    "name", ["uov-r3-Is-classic", "mqsign-rr-3", "mqsign-lr-5", "rainbow-V-classic"]
)
def test_other_families_at_every_level(lab, name):
    few = reach.enough(find(name), at_once=True)
    for flaw in (Flaw(few), Flaw(few, bits=2), Flaw(noise=0.004), Flaw(wrong=3)):
        falls(lab, name, flaw)
