"""Sage, Cryptol and each back end agree on key generation, signing and verification."""

import io
from functools import cache

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from oilproof.drbg import Drbg
from oilproof.equivalence import implementation
from oilproof.equivalence.cryptol import MESSAGE_LIMIT
from oilproof.errors import BadInput, SigningFailed, Unsupported
from oilproof.native import backends
from oilproof.parameters import SEED_BYTES, find, schemes
from oilproof.secret_keys import CraftedKey, DamagedKey

TOYS = [scheme.name for scheme in schemes() if scheme.status == "toy"]
IMPLS = ("sage", "cryptol", *backends())

made = cache(implementation)
seeds = st.integers(0, 2**32).map(lambda k: k.to_bytes(48, "little"))
messages = st.just(b"") | st.binary(max_size=200)


def share(divisor):
    return settings(max_examples=max(1, settings().max_examples // divisor))


def ways(name):
    """Each solver, with and without precomputation."""
    scheme = find(name)
    phases = (False,) if scheme.family == "circulant" else (False, True)
    return [(solver, precompute) for solver in scheme.solvers for precompute in phases]


def agreed(scheme, operation, impls=IMPLS):
    """The one result that every implementation gives."""
    results = {impl: operation(made(scheme, impl)) for impl in impls}
    assert results == dict.fromkeys(impls, results[impls[0]])
    return results[impls[0]]


def flipped(data, bit):
    return (int.from_bytes(data, "little") ^ 1 << bit % (8 * len(data))).to_bytes(
        len(data), "little"
    )


def signature_or_failure(impl, sk, message, seed, way):
    try:
        return impl.sign(sk, message, Drbg(seed), *way)
    except SigningFailed:
        return None


@pytest.mark.parametrize("name", TOYS)
@share(100)
@given(seed=seeds, message=messages, way=st.integers(0, 5), bit=st.integers(0, 999))
def test_whole_operations(name, seed, message, way, bit):
    pk, sk = agreed(name, lambda impl: impl.keygen(Drbg(seed)))
    way = ways(name)[way % len(ways(name))]
    signature = agreed(name, lambda impl: impl.sign(sk, message, Drbg(seed), *way))
    assert agreed(name, lambda impl: impl.verify(pk, message, signature))
    # At toy sizes a changed signature can be valid, so only the agreement is certain.
    agreed(name, lambda impl: impl.verify(pk, message, flipped(signature, bit)))


@pytest.mark.parametrize(
    ("name", "way"),
    [
        pytest.param(name, way, marks=[pytest.mark.sweep] * (way in ways(name)[1:-1]))
        for name in TOYS
        for way in ways(name)
    ],
    ids=str,
)
def test_each_way_to_sign_is_accepted_by_every_implementation(name, way):
    """The seed is one whose first try is rejected, so that all must retry alike."""
    sage = made(name, "sage")
    for k in range(1000):
        seed = k.to_bytes(48, "little")
        pk, sk = made(name).keygen(Drbg(seed))
        if len(sage.trace(sk, b"", Drbg(seed), *way).tries) > 1:
            break
    else:
        pytest.fail("no seed needs a second try")
    signature = agreed(name, lambda impl: impl.sign(sk, b"", Drbg(seed), *way))
    assert agreed(name, lambda impl: impl.verify(pk, b"", signature))


@pytest.mark.parametrize("precompute", [False, True])
def test_rainbow_draws_a_new_salt_when_layer_two_is_singular(precompute):
    name, seed = "toy-rainbow", bytes(48)
    _, sk = made(name).keygen(Drbg(seed))
    traces = {
        bytes([k]): made(name, "sage").trace(sk, bytes([k]), Drbg(seed), "gauss", precompute)
        for k in range(60)
    }
    message = next(m for m, trace in traces.items() if "2" in (trace.tries[0].rejection or ""))
    agreed(name, lambda impl: impl.sign(sk, message, Drbg(seed), "gauss", precompute))


@pytest.mark.parametrize(("layer", "precompute"), [(0, False), (1, False), (1, True)])
def test_rainbow_leaves_a_singular_block_to_elimination(layer, precompute):
    name, seed = "toy-rainbow", bytes(48)
    _, sk = made(name).keygen(Drbg(seed))

    def only_that_block_is_singular(message):
        (first, *more) = (
            made(name, "sage").trace(sk, message, Drbg(seed), "gauss", precompute).tries
        )
        halves = [(system.matrix, system.matrix.nrows() // 2) for system in first.systems]
        return not more and [k for k, (L, h) in enumerate(halves) if L[:h, :h].rank() < h] == [
            layer
        ]

    message = next(filter(only_that_block_is_singular, (bytes([k]) for k in range(256))))
    signature = agreed(name, lambda impl: impl.sign(sk, message, Drbg(seed), "bmi1", precompute))
    assert signature == made(name).sign(sk, message, Drbg(seed), "gauss", precompute)


@pytest.mark.parametrize("name", TOYS)
def test_every_implementation_refuses_a_damaged_key(name):
    _, sk = made(name).keygen(Drbg(bytes(47) + b"\1"))
    agreed(name, lambda impl: impl.check_secret_key(sk))
    for damaged in (flipped(sk, 0), flipped(sk, -8)):
        for impl in IMPLS:
            with pytest.raises(DamagedKey):
                made(name, impl).sign(damaged, b"", Drbg(bytes(48)))


@pytest.mark.parametrize(
    "name", [*TOYS, "rainbow-I-circumzenithal", "rainbow-I-compressed", "uov-r2-Ip-pkc-skc"]
)
@share(8)
@given(start=st.integers(0, 2**20), length=st.integers(0, 40), fill=st.sampled_from([0, 255, None]))
@example(start=0, length=0, fill=0)
@example(start=16, length=15, fill=0)
@example(start=16, length=16, fill=0)
@example(start=-16, length=16, fill=255)
@example(start=-1, length=1, fill=None)
@example(start=58, length=10**6, fill=None)
def test_sage_and_c_see_the_same_damage(name, start, length, fill):
    sk = bytearray(made(name).keygen(Drbg(bytes(48)))[1])
    part = slice(start % len(sk), start % len(sk) + length)
    sk[part] = bytes(byte ^ 1 if fill is None else fill for byte in sk[part])

    def passes(impl):
        try:
            impl.check_secret_key(sk)
        except DamagedKey:
            return False
        return True

    agreed(name, passes, ("sage", backends()[-1]))


@pytest.mark.parametrize("name", TOYS)
@pytest.mark.parametrize("length", [255, 256, 257, 65535, 65536, 65537, 2**20 + 1])
def test_message_lengths_beside_a_power_of_two(name, length):
    message, seed = Drbg(bytes(48))(length), bytes(range(48))
    pk, sk = made(name).keygen(Drbg(bytes(48)))
    for way in {("gauss", precompute) for _, precompute in ways(name)}:
        signature = made(name, "sage").sign(sk, message, Drbg(seed), *way)
        assert made(name).sign(sk, message, Drbg(seed), *way) == signature
        assert made(name).sign(sk, io.BytesIO(message), Drbg(seed), *way) == signature
        assert made(name).verify_many(pk, [(message, signature)] * 2) == [True] * 2


@pytest.mark.parametrize("name", TOYS)
@share(4)
@given(
    seed=seeds,
    message=messages,
    way=st.integers(0, 5),
    zeros=st.tuples(st.integers(0, 400), st.integers(0, 24)),
)
@example(seed=bytes(48), message=b"", way=0, zeros=(0, 10**4))
def test_keys_with_runs_of_zeros(name, seed, message, way, zeros):
    """Such keys retry often, or always fail. Cryptol would take seconds for each."""
    impls, way = ("sage", *backends()), ways(name)[way % len(ways(name))]
    sk = bytearray(agreed(name, lambda impl: impl.keygen(Drbg(seed)), impls)[1])
    start = SEED_BYTES + zeros[0] % (len(sk) - SEED_BYTES)
    sk[start : start + zeros[1]] = bytes(len(sk[start : start + zeros[1]]))
    agreed(name, lambda impl: signature_or_failure(impl, CraftedKey(sk), message, seed, way), impls)


@pytest.mark.parametrize("name", TOYS)
def test_zero_and_misshapen_signatures_are_invalid(name):
    pk, _ = made(name).keygen(Drbg(bytes(48)))
    length = find(name).signature_bytes
    for signature in (b"", bytes(length - 1), bytes(length), b"\xff" * length, bytes(length + 1)):
        assert not agreed(name, lambda impl: impl.verify(pk, b"", signature))  # noqa: B023


def test_cryptol_refuses_as_the_others_do():
    cryptol, (_, sk) = made("toy-rainbow", "cryptol"), made("toy-rainbow").keygen()
    with pytest.raises(BadInput, match="secret key"):
        cryptol.sign(sk[1:], b"", Drbg(bytes(48)))
    with pytest.raises(BadInput, match="public key"):
        cryptol.verify(b"", b"", b"")
    with pytest.raises(Unsupported, match="multiple of 4"):
        cryptol.sign(sk, b"", Drbg(bytes(48)), "bmi2")
    with pytest.raises(BadInput, match="at most 256 KiB"):
        cryptol.sign(sk, bytes(MESSAGE_LIMIT + 1), Drbg(bytes(48)))


def test_the_command_line_runs_cryptol(cli, tmp_path):
    pk, sk, msg, sig = (tmp_path / name for name in ("pk", "sk", "msg", "sig"))
    msg.write_bytes(b"")
    assert cli("keygen", "toy-uov", "--pk", pk, "--sk", sk, "--seed", "00" * 48).status == 0
    signing = ("sign", "toy-uov", "--sk", sk, "--msg", msg, "--sig", sig, "--seed", "01" * 48)
    assert cli(*signing, "--impl", "cryptol", "--solver", "bmi2", "--precompute").status == 0
    assert cli("verify", "toy-uov", "--pk", pk, "--msg", msg, "--sig", sig).status == 0


@pytest.mark.sweep
def test_a_degenerate_key_ends_in_a_named_error_in_cryptol():
    sk = CraftedKey(bytes(range(SEED_BYTES)).ljust(find("toy-uov").secret_key_bytes, b"\0"))
    with pytest.raises(SigningFailed, match="every try"):
        made("toy-uov", "cryptol").sign(sk, b"", Drbg(bytes(48)))
