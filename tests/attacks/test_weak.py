"""Weak vinegar from signatures alone. The faulty signers here share no code with the victim's."""

import json
import random

import numpy as np
import pytest

from oilproof.attacks import reach, weak
from oilproof.attacks.arithmetic import arithmetic
from oilproof.attacks.audit import audit
from oilproof.attacks.demonstration import demonstrate
from oilproof.attacks.flaws import FAULTS, Flaw
from oilproof.attacks.spaces import span
from oilproof.attacks.weak_tests import tests as listed
from oilproof.native import Native
from oilproof.parameters import Scheme, find, schemes

# Small, and yet its key falls to no fewer than 7 forms.
SMALL = Scheme("small", "uov", "uov", "gf256", 20, (12,), "shake256", 0, "toy", "none")
IP = "uov-r3-Ip-classic"


def signatures(victim, count, vinegar):
    """vinegar(i, fresh bytes) is that of signature i. The oil is uniform, as a hash makes it."""
    scheme, codec, draw = victim.scheme, victim.spec.codec, random.Random(count)
    v, o = scheme.packed(scheme.vinegar), scheme.packed(scheme.o)
    z = [
        codec.decode(bytes(vinegar(i, draw.randbytes(v))) + draw.randbytes(o), scheme.n)
        for i in range(count)
    ]
    w = arithmetic(codec).product(np.array(z), codec.integers(victim.key.T_inverse.matrix).T)
    return [codec.encode(row) + bytes(scheme.salt_bytes) for row in w]


def xorshift(words):
    """A generator that is linear over GF(2), and keeps its state from one vinegar to the next."""
    state = [random.Random(i).getrandbits(32) for i in range(words)]

    def vinegar(_, fresh):
        for _ in fresh:
            first = state.pop(0)
            first ^= first << 11 & 0xFFFFFFFF
            state.append(first ^ first >> 8 ^ state[-1] ^ state[-1] >> 19)
            yield state[-1] & 0xFF

    return vinegar


def sliding():
    buffer = bytearray(range(20))

    def vinegar(_, fresh):
        buffer[:] = fresh[:10] + buffer[:10]
        return buffer

    return vinegar


def short(_, fresh):
    return fresh[:6] + bytes(len(fresh) - 6)


def seven_bits(_, fresh):
    return (byte & 0x7F for byte in fresh)


@pytest.fixture
def victim(lab):
    return lab.victim(SMALL)


@pytest.mark.parametrize(
    ("count", "vinegar", "named"),
    [
        (18, short, {"zeroed": range(6, 20)}),
        (30, lambda _, u: b"\7" * 9 + u[9:], {"stuck": range(9)}),
        (30, lambda _, u: u[:10] * 2, {"repeated": range(10, 20)}),
        (130, seven_bits, {"stuck bits": range(20)}),
        (
            200,
            lambda _, u: bytes(5) + bytes(b | 4 for b in u[5:10]) + u[10:],
            {"zeroed": range(5), "stuck bits": range(5, 10)},
        ),
        (140, lambda _, u: (b & 0xFE | b >> 7 for b in u), {"repeated bits": range(20)}),
        (260, xorshift(4), {"linear": ()}),
        (1000, xorshift(6), {"linear": ()}),
        (100, sliding(), {"kept": range(10, 20)}),
        (300, lambda i, u: short(i, u) if 150 < i < 195 else u, {"zeroed": range(6, 20)}),
        (90, lambda i, u: u if i % 3 else short(i, u), {"zeroed": range(6, 20)}),
        (400, lambda i, u: seven_bits(i, u) if i % 37 else u, {"stuck bits": range(20)}),
    ],
)
def test_the_pattern_is_named_and_the_key_falls(victim, count, vinegar, named):
    report = audit(SMALL, victim.pk, signatures(victim, count, vinegar))
    found = {pattern.name: pattern.elements for pattern in report.weak.patterns}
    assert found == {name: tuple(places) for name, places in named.items()}
    assert report.key.oil == span(victim.key.oil_space) and not report.reuse_found


def test_a_dense_key_shows_relations(lab):
    victim = lab.victim(SMALL, "affine")
    report = audit(SMALL, victim.pk, signatures(victim, 40, short))
    assert [pattern.name for pattern in report.weak.patterns] == ["linear"] and report.key


def test_each_test_sees_one_relation_in_what_it_needs_and_no_sooner(victim):
    slightest = {
        0: lambda _, u: b"\1" + u[1:],
        1: lambda _, u: bytes([u[1] ^ u[2]]) + u[1:],
        3: lambda _, u: bytes([u[0] | 1]) + u[1:],
        4: lambda _, u: bytes([u[0] & 0xFE | (u[1] ^ u[2] >> 3) & 1]) + u[1:],
    }
    for index, vinegar in slightest.items():
        made = signatures(victim, listed(SMALL)[index].needs, vinegar)
        report = audit(SMALL, victim.pk, made)
        assert (report.weak.forms, report.key) == (1, None)
        assert not audit(SMALL, victim.pk, made[:-1]).weak_found


def test_honest_signatures_raise_no_alarm(rng):
    for name in ("toy-mqsign-lr", "toy-circulant"):
        signer = Native(name)
        pk, sk = signer.keygen(rng)
        assert not audit(name, pk, [signer.sign(sk, b"%d" % i, rng) for i in range(700)]).weak_found


@pytest.mark.parametrize(
    "scheme", [find("toy-uov"), find(IP), find("rainbow-V-classic")], ids=lambda s: s.name
)
def test_the_work_is_linear_and_the_windows_are_few(scheme):
    def rows(total):
        return [len(w) for test in listed(scheme) for w in weak.windows(test, total)]

    assert sum(rows(100_000)) < 2.1 * sum(rows(50_000)) and len(rows(100_000)) < 2**20


def test_every_set_has_tests_and_a_count_at_which_it_falls():
    for scheme in schemes():
        assert all(test.least_relations == 1 for test in listed(scheme))
        assert 0 < reach.enough(scheme) <= reach.enough(scheme, at_once=True) <= scheme.vinegar


@pytest.fixture
def run(cli, tmp_path):
    def audit_file(victim, made, *more):
        (tmp_path / "pk").write_bytes(victim.pk)
        (tmp_path / "sigs").write_text("".join(f"{each.hex()}\n" for each in made))
        given = ("--pk", tmp_path / "pk", "--sigs", tmp_path / "sigs")
        return cli("audit", victim.scheme.name, *given, *more)

    return audit_file


def test_the_command_forges_when_the_key_falls(lab, run, tmp_path):
    victim, sig = lab.victim(IP), tmp_path / "sig"
    made = signatures(victim, 64, lambda _, u: u[:16] + bytes(58))
    outcome = run(victim, made, "--json", "--forge", tmp_path / "pk", "--sig", sig)
    result = json.loads(outcome.out)
    assert (outcome.status, result["weak_found"], result["reuse_found"]) == (1, True, False)
    assert result["keys"][0]["weak"]["bits_after"] == 0
    assert Native(IP).verify(victim.pk, victim.pk, sig.read_bytes())
    text = run(victim, made).out
    assert "zeroed: 58 of the 74 vinegar bytes (16-73)" in text and "No reuse" not in text


def test_the_command_says_how_far_security_has_fallen(lab, run):
    victim, left = lab.victim(IP), []
    for stuck in (1, 20):
        made = signatures(victim, 64, lambda _, u, k=stuck: b"\7" * k + u[k:])
        outcome = run(victim, made, "--json")
        (key,) = json.loads(outcome.out)["keys"]
        assert (outcome.status, key["key_recovered"], key["weak"]["forms"]) == (1, False, stuck)
        left.append(key["weak"]["bits_after"])
    assert key["weak"]["bits_before"] > left[0] > 100 > left[1] > 40


def test_a_clean_verdict_says_what_needs_more_signatures(lab, run):
    victim = lab.victim(IP)
    outcome = run(victim, signatures(victim, 64, seven_bits))
    assert outcome.status == 0 and "stuck, zeroed or repeated bytes\n" in outcome.out
    assert "stuck or repeated bits: needs 406 more signatures" in outcome.out


def test_weak_vinegar_is_seen_under_the_wrong_key(lab, run):
    victim = lab.victim(IP)
    outcome = run(lab.victim(IP, "affine"), signatures(victim, 64, short))
    assert outcome.status == 1 and "Is --pk the key of these signatures?" in outcome.out


def falls(lab, name, flaw):
    victim = lab.victim(name)
    outcome = demonstrate(victim, "weak", "minimal", lab.rng, flaw=flaw)
    assert outcome.failure is None and outcome.key.oil == span(victim.key.oil_space)


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_of_the_victim(lab, fault):
    falls(lab, SMALL, Flaw(fault=fault))


@pytest.mark.parametrize(("name", "stuck"), [("mqsign-lr-1", 26), ("rainbow-I-classic", 18)])
def test_a_search_finishes(lab, name, stuck):
    assert reach.way(find(name), stuck).name != reach.RADICAL
    falls(lab, name, Flaw(stuck))


REAL = [f"uov-r3-{level}-classic" for level in ("Is", "Ip", "III", "V")]
REAL += ["mqsign-rr-3", "mqsign-lr-5", "circulant-80", "rainbow-III-classic", "rainbow-V-classic"]


@pytest.mark.sweep
@pytest.mark.parametrize("name", REAL)
def test_the_fewest_stuck_elements_at_every_level(lab, name):
    falls(lab, name, Flaw(reach.enough(find(name))))


@pytest.mark.sweep
@pytest.mark.parametrize("name", [name for name in REAL if find(name).p == 2])
def test_a_stuck_bit_in_each_byte_at_every_level(lab, name):
    victim = lab.victim(name)
    made = signatures(victim, listed(victim.scheme)[3].needs, seven_bits)
    assert audit(name, victim.pk, made).key.oil == span(victim.key.oil_space)


@pytest.mark.sweep
@pytest.mark.parametrize("name", ["uov-r3-Is-classic", "mqsign-lr-1", "uov-r3-V-classic"])
def test_ten_thousand_honest_signatures(name, rng):
    signer = Native(name)
    pk, sk = signer.keygen(rng)
    assert not audit(name, pk, [signer.sign(sk, b"%d" % i, rng) for i in range(10_000)]).weak_found
