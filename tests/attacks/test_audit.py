"""`oilproof audit`: what it finds, what it admits to missing, and the files that it reads."""

import json
from itertools import combinations

import numpy as np
import pytest

from oilproof.attacks import pairs, signature_file
from oilproof.attacks.audit import audit
from oilproof.errors import BadInput
from oilproof.native import Native
from oilproof.spec.algebra import random_matrix


def signed(victim, kind, count):
    """Under "leak" each signature has a vinegar of its own."""
    return [record.signature for record in victim.transcript(kind, count).records]


@pytest.fixture
def run(cli, tmp_path):
    def audit_file(victim, lines, *more):
        text = lines if isinstance(lines, bytes) else "\n".join(s.hex() for s in lines).encode()
        (tmp_path / "pk").write_bytes(victim.pk)
        (tmp_path / "sigs").write_bytes(text)
        given = ("--pk", tmp_path / "pk", "--sigs", tmp_path / "sigs")
        return cli("audit", victim.scheme.name, *given, *more)

    return audit_file


@pytest.mark.parametrize("name", ["uov-slk-I", "mqsign-lr-1", "circulant-80", "toy-uov"])
def test_scattered_groups_are_found_and_the_loss_is_shown(lab, run, tmp_path, name):
    victim, msg, sig = lab.victim(name), tmp_path / "msg", tmp_path / "sig"
    h, a, b = signed(victim, "leak", 4), signed(victim, "reuse", 3), signed(victim, "reuse", 2)
    msg.write_text("forged")
    lines = [h[0], a[0], b[0], h[1], h[0], a[1], h[2], a[1], b[1], h[3], a[2]]
    outcome = run(victim, lines, "--json", "--forge", msg, "--sig", sig)
    result = json.loads(outcome.out)
    assert (outcome.status, result["groups"]) == (1, [[2, 6, 11], [3, 9]])
    assert result["keys"][0]["distinct"] == 9
    assert Native(name).verify(victim.pk, b"forged", sig.read_bytes())


def test_honest_copied_and_resalted_signatures_raise_no_alarm(lab, run, tmp_path):
    victim = lab.victim("uov-slk-I")
    a, b, c = signed(victim, "leak", 3)
    forge = ("--forge", tmp_path / "pk", "--sig", tmp_path / "sig")
    outcome = run(victim, [a, a, b, c[:-16] + b[-16:], a[:-16] + bytes(16)], *forge)
    assert outcome.status == 0 and "all 3 pairs" in outcome.out and "No reuse:" in outcome.out
    assert "With no messages, that is not checked" in outcome.out
    assert "not written" in outcome.err and not (tmp_path / "sig").exists()


@pytest.mark.parametrize("name", ["toy-uov", "toy-mqsign-lr", "toy-circulant"])
def test_the_sieve_finds_exactly_the_zero_pairs(lab, monkeypatch, name):
    monkeypatch.setattr(pairs, "ROWS", 7)
    monkeypatch.setattr(pairs, "COLUMNS", 5)
    monkeypatch.setattr(pairs, "SIEVE_BITS", 4)
    victim = lab.victim(name)
    codec, P = victim.spec.codec, victim.spec.public_map(victim.pk)
    reused = victim.transcript("reuse", 6).signatures()
    points = reused[:3].stack(random_matrix(P.field, 17, P.n)).stack(reused[3:])
    expected = {(i, j) for i, j in combinations(range(23), 2) if not P(points[i] - points[j])}
    found = list(pairs.zero_pairs(codec, P, codec.integers(points), lambda: None))
    assert len(expected) >= 15 and sorted(found) == sorted(expected)


def test_a_degenerate_key_is_refused(lab):
    victim = lab.victim("toy-uov")
    with pytest.raises(BadInput, match="degenerate"):
        audit(victim.scheme, bytes(len(victim.pk)), signed(victim, "leak", 12))


def test_rainbow_finds_a_scattered_group_in_a_short_file(lab, run):
    victim = lab.victim("rainbow-I-classic")
    h, a, b = signed(victim, "leak", 1), signed(victim, "reuse", 3), signed(victim, "reuse", 2)
    outcome = run(victim, [a[0], b[0], a[1], h[0], a[2], b[1]])
    assert outcome.status == 1 and "Lines 1, 3, 5 share" in outcome.out
    # The key then shows even a pair.
    assert "Lines 2, 6 share" in outcome.out


def test_rainbow_never_calls_a_file_clean(lab, run):
    victim = lab.victim("rainbow-I-classic")
    h, a = signed(victim, "leak", 20), signed(victim, "reuse", 3)
    for lines, limit in ((a[:2], "fewer than 3"), ([a[0], *h, a[1], a[2]], "not scattered")):
        outcome = run(victim, lines)
        assert outcome.status == 0 and limit in outcome.out and "not rule it out" in outcome.out
    assert json.loads(run(victim, a[:2], "--json").out)["complete"] is False
    assert "Lines 3, 4, 5 share" in run(victim, h[:2] + a + h[2:]).out


def test_lines_as_people_save_them(lab, run):
    victim = lab.victim("toy-uov")
    a, b = signed(victim, "reuse", 2)
    text = f"\ufeff# log\r\n\r\n  {a.hex().upper()} \r\n0x{b.hex(' ')}  # second\r\n\r\n"
    for encoding in ("utf-8", "utf-16-le", "utf-16-be"):
        assert "Lines 3, 4 share" in run(victim, text.encode(encoding)).out
    assert "Lines 2, 3 share" in run(victim, f"[toy-uov]\n{a.hex()}\n{b.hex()}".encode()).out


def test_a_search_under_an_unchecked_key_is_not_complete(lab, run, tmp_path, rng):
    victim = lab.victim("toy-mqsign-lr")
    (tmp_path / "wrong").write_bytes(Native(victim.scheme).keygen(rng)[0])
    lines = signed(victim, "reuse", 3)
    result = json.loads(run(victim, lines, "--pk", tmp_path / "wrong", "--json").out)
    assert (result["reuse_found"], result["complete"]) == (False, False)
    assert "--pk" in result["reason"] and result["keys"][0]["complete"] is False
    result = json.loads(run(victim, lines, "--json").out)
    assert (result["reuse_found"], result["complete"], result["reason"]) == (True, True, None)
    honest = victim.transcript("leak", 3).records
    text = "".join(f"sm = {(each.message + each.signature).hex()}\n" for each in honest)
    result = json.loads(run(victim, text.encode(), "--json").out)
    assert (result["reuse_found"], result["complete"], result["reason"]) == (False, True, None)


def test_too_many_bytes_of_messages_are_refused(lab, run, monkeypatch):
    monkeypatch.setattr(signature_file, "MOST_MESSAGE_BYTES", 10)
    victim = lab.victim("toy-uov")
    records = victim.transcript("leak", 2).records
    text = "".join(f"sm = {(each.message + each.signature).hex()}\n" for each in records)
    assert run(victim, text.encode()).refused("line 2 passes the limit")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"", "no signature"),
        (b"# only this\n\n", "no signature"),
        (b"GOOD\n\nxyz\n", "line 3 is not whole bytes"),
        (b"GOOD\nGOOD0\n", "line 2 is not whole bytes"),
        (b"GOOD\nGOOD00\n", "line 2 has 22 bytes"),
        (b"GOOD\n\xff\x1b[2J\n", "line 2"),
        (b"GOOD\n" * 5, "line 5 passes the limit"),
        (b"count = 0\nsig = 00\n", "line 2 is not a field"),
        (b"count = 0\nsm =\n", "line 1 has no sm"),
        (b"pk = 00\nsm = GOOD\n", "line 1: a public key"),
        (b"count = 0\nsm = 00GOOD\n", "line 2 is not a valid signature"),
    ],
)
def test_a_damaged_file(lab, run, monkeypatch, text, cause):
    monkeypatch.setattr(signature_file, "MOST_SIGNATURES", 4)
    victim = lab.victim("toy-uov")
    good = signed(victim, "leak", 1)[0].hex().encode()
    assert run(victim, text.replace(b"GOOD", good)).refused(cause)


def test_a_value_outside_the_field_is_named(lab, run):
    victim = lab.victim("toy-circulant")
    (good,) = signed(victim, "leak", 1)
    assert run(victim, [good, b"\xff" + good[1:]]).refused("line 2", "GF(31)")


def test_bad_usage(lab, run, cli, tmp_path):
    victim = lab.victim("toy-uov")
    lines, sigs = signed(victim, "reuse", 2), tmp_path / "sigs"
    assert run(victim, lines, "--forge", sigs).refused("go together")
    assert run(victim, lines, "--forge", tmp_path / "pk", "--sig", sigs).refused("same file")
    assert cli("audit", "toy-uov", "--sigs", sigs).refused("--pk")


def test_rsp_files(lab, run, cli, tmp_path):
    victim, path = lab.victim("toy-uov"), tmp_path / "sigs"
    honest = cli("kat", "toy-uov", "--count", 3).out
    assert run(victim, honest.encode()).refused("none of its 3 records")
    assert "public keys: 3" in cli("audit", "toy-uov", "--sigs", path).out
    records = [
        f"count = 0\npk = {victim.pk.hex()}\nsk =\nsm = {(r.message + r.signature).hex()}\n\n"
        for r in victim.transcript("reuse", 2).records
    ]
    outcome = run(victim, (records[0] + honest + records[1]).encode())
    assert outcome.status == 1 and "Lines 4, 38 share" in outcome.out and "3 records" in outcome.out
    assert cli("audit", "toy-uov", "--sigs", path).status == 1


@pytest.mark.sweep
@pytest.mark.parametrize("name", ["uov-r2-Is-classic", "uov-r3-Ip-pkc", "mqsign-rr-1"])
def test_one_pair_among_ten_thousand(name, rng):
    signer = Native(name)
    pk, sk = signer.keygen(rng)
    signatures = [signer.sign(sk, b"%d" % i, rng) for i in range(10_000)]
    assert not audit(name, pk, signatures).reuse_found
    places = sorted(np.random.default_rng(0).choice(10_000, 2, replace=False).tolist())
    for i in places:
        signatures[i] = signer.sign(sk, b"%d" % i, bytes, precompute=True)
    assert audit(name, pk, signatures).groups == [places]


@pytest.mark.sweep
@pytest.mark.parametrize(("level", "size"), [("III", 6), ("V", 9)])
def test_larger_rainbow_groups(lab, level, size):
    victim = lab.victim(f"rainbow-{level}-classic")
    report = audit(
        victim.scheme, victim.pk, signed(victim, "leak", 2) + signed(victim, "reuse", size)
    )
    assert report.groups == [list(range(2, 2 + size))]
