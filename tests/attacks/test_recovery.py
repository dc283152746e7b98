"""Each attack finds the signer's oil from its stated number of records, and not from fewer."""

import subprocess
import sys
from dataclasses import replace

import pytest

from oilproof.attacks import counts, forgery
from oilproof.attacks.circulant import circulant_oil
from oilproof.attacks.demonstration import attack, demonstrate
from oilproof.attacks.forgery import accepted, judged_forgery, preimage
from oilproof.attacks.kipnis_shamir import kipnis_shamir
from oilproof.attacks.recovery import NotEnoughData, recover
from oilproof.attacks.spaces import span
from oilproof.attacks.transcript import Record, Transcript
from oilproof.attacks.victim import Victim
from oilproof.errors import Unsupported
from oilproof.native import Native
from oilproof.parameters import find, schemes
from oilproof.spec import GF, keygen

WAYS = [
    ("reuse", "minimal"),
    ("leak", "minimal"),
    ("tokens", "minimal"),
    ("reuse", "paper"),
    ("leak", "paper"),
]


def cases(names, forms=counts.KEY_FORMS, ways=WAYS):
    for name in names:
        for form in forms:
            for kind, method in ways:
                try:
                    counts.check(find(name), kind, method, form)
                except Unsupported:
                    continue
                yield name, form, kind, method


def breaks(victim, kind, method, rng):
    outcome = demonstrate(victim, kind, method, rng)
    assert outcome.failure is None
    assert outcome.key.oil == span(victim.key.oil_space)
    assert Native(victim.scheme).verify(victim.pk, outcome.message, outcome.signature)
    assert outcome.message not in [record.message for record in outcome.transcript.records]
    return outcome


TOYS = [scheme.name for scheme in schemes() if scheme.status == "toy"]
LEVEL_I = ["uov-slk-I", "rainbow-I-classic", "mqsign-lr-1"]


@pytest.mark.parametrize(
    ("name", "form", "kind", "method"),
    [
        *cases(TOYS),
        *cases(LEVEL_I, ["equivalent"], WAYS[:3]),
        *cases(["circulant-80"], ["affine"], [*WAYS[:2], ("public", "minimal")]),
    ],
)
def test_the_stated_count_forges_and_one_less_does_not(lab, name, form, kind, method):
    victim = lab.victim(name, form)
    seen = breaks(victim, kind, method, lab.rng).transcript
    assert len(seen.records) == counts.needed(victim.scheme, kind, method, form)
    # In a toy, luck can make up for a record.
    if kind != "public" and (name not in TOYS or method == "paper"):
        with pytest.raises(NotEnoughData):
            recover(victim.pk, seen.first(len(seen.records) - 1), method)


def test_the_counts():
    for scheme in schemes():
        if scheme.family in ("uov", "mqsign"):
            assert [counts.needed(scheme, kind) for kind in ("reuse", "leak", "tokens")] == [
                2,
                1,
                1,
            ]
    for name, papers in (("uov-slk-I", [117, 47]), ("rainbow-I-classic", [101, 33])):
        assert [counts.needed(find(name), kind, "paper") for kind in ("leak", "reuse")] == papers


@pytest.mark.parametrize("name", ["uov-r3-Ip-pkc", "mqsign-rr-1"])
def test_the_c_signer_with_a_stuck_generator(name, rng):
    """A precomputed vinegar comes from the generator alone, so a stuck one repeats it."""
    signer = Native(name)
    pk, sk = signer.keygen(rng)
    records = [Record(m, signer.sign(sk, m, bytes, precompute=True)) for m in (b"one", b"two")]
    outcome = attack(pk, Transcript(find(name), "reuse", tuple(records)), "minimal", rng)
    assert signer.verify(pk, outcome.message, outcome.signature)


@pytest.mark.parametrize("name", TOYS)
@pytest.mark.parametrize(("kind", "method"), WAYS[:2] + WAYS[3:])
def test_honest_or_foreign_data_gives_no_key(name, kind, method, rng):
    victim, other = Victim(name, rng), Victim(name, rng)
    count = victim.scheme.n + 2
    assert attack(victim.pk, other.transcript(kind, count), method, rng).failure
    honest = replace(victim.transcript("leak", count), kind="reuse")
    assert attack(victim.pk, honest, method, rng).failure


def test_a_repeated_signature_is_not_reuse(lab):
    victim = lab.victim("toy-uov")
    seen = victim.transcript("reuse", 1)
    with pytest.raises(NotEnoughData):
        recover(victim.pk, replace(seen, records=seen.records * 2))


def test_an_unused_token_comes_with_no_signature(lab):
    (record,) = lab.victim("toy-uov").transcript("tokens", 1).records
    assert record.signature is None and record.message is None


def test_the_c_verifier_has_the_last_word(lab, monkeypatch):
    victim = lab.victim("toy-uov")
    key = recover(victim.pk, victim.transcript("reuse", 2))
    honest = forgery.forge(key, victim.pk, b"another", lab.rng)
    assert accepted(victim.scheme, victim.pk, b"another", honest)
    monkeypatch.setattr(forgery, "forge", lambda *_: honest)
    with pytest.raises(NotEnoughData, match="C verifier rejects"):
        judged_forgery(key, victim.pk, b"message", lab.rng)


def test_recovery_imports_no_victim_and_no_c():
    script = "import sys, oilproof.attacks.recovery; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "oilproof.attacks.paper" in loaded
    assert not {"oilproof.attacks.victim", "oilproof.native"} & set(loaded)


@pytest.mark.parametrize(
    ("q", "v", "o"), [(31, 12, 12), (16, 8, 8), (256, 16, 16), (4, 7, 6), (256, 9, 8), (31, 5, 8)]
)
def test_kipnis_shamir(lab, q, v, o):
    key = keygen(GF(q), v, o, form="affine")
    P, target = key.public_map, [GF(q).random_element() for _ in range(o)]
    oil = kipnis_shamir(P, tries=2000)
    assert oil == span(key.oil_space)
    assert list(P(preimage(P, target, oil))) == target


def test_unbalanced_plain_keys_withstand_the_public_attacks(lab):
    P = keygen(GF(31), 12, 7).public_map
    with pytest.raises(NotEnoughData):
        kipnis_shamir(P)
    with pytest.raises(NotEnoughData, match="not circulant"):
        circulant_oil(P, 7)


# Every size, and at level I every format of public key.
FULL = [f"uov-slk-{level}" for level in ("I", "III", "V")]
FULL += [f"rainbow-{level}-classic" for level in ("I", "III", "V")]
FULL += [scheme.name for scheme in schemes() if scheme.name.startswith("circulant")]
OTHERS = [
    scheme.name
    for scheme in schemes()
    if scheme.name not in FULL + TOYS and not scheme.seeded_secret_key
    if scheme.level == 1 or scheme.variant in ("classic", "rr", "lr")
]


@pytest.mark.sweep
@pytest.mark.parametrize("name", FULL + OTHERS)
def test_every_attack_at_every_level(name, rng):
    ways = WAYS + [("public", "minimal")] * name.startswith("circulant")
    for form in counts.KEY_FORMS if name in FULL else ["equivalent"]:
        victim = Victim(name, rng, form)
        for _, _, kind, method in cases([name], [form], ways if name in FULL else WAYS[:3]):
            breaks(victim, kind, method, rng)
