"""The bytes: fields, the sets whose formats we define, and what is refused."""

import hashlib
from collections import Counter

import numpy as np
import pytest

from oilproof.drbg import Drbg
from oilproof.errors import BadInput, SigningFailed, Unsupported
from oilproof.parameters import find
from oilproof.secret_keys import CraftedKey
from oilproof.spec import Specification
from oilproof.spec.formats.fields import codec

TOYS = ["toy-uov", "toy-rainbow", "toy-mqsign-lr", "toy-circulant"]


def keys(name, seed=0):
    spec, rng = Specification(name), Drbg(bytes([seed]) * 48)
    return spec, rng, *spec.keygen(rng)


@pytest.mark.parametrize(
    "name, a, b, product",
    [
        ("gf16", 7, 0xB, 4),
        ("gf256", 0x57, 0x83, 0xC1),
        ("gf16-tower", 7, 0xB, 1),
        ("gf256-tower", 0x57, 0x83, 0x3A),
        ("gf31", 7, 9, 1),
    ],
)
def test_fields(name, a, b, product):
    numbering = codec(name)
    assert numbering.elements[a] * numbering.elements[b] == numbering.elements[product]
    assert list(numbering.integers(numbering.elements)) == list(range(numbering.q))
    assert "generic" not in type(numbering.matrix([[a, b]])).__name__


def test_gf31_has_one_encoding_for_each_vector():
    gf31 = codec("gf31")
    for number in range(2**11):
        data, digits = number.to_bytes(2, "little"), [number & 31, number >> 5]
        if max(digits) < 31:
            assert list(gf31.decode(data, 2)) == digits
            assert gf31.encode(gf31.decode(data, 2)) == data
        else:
            with pytest.raises(BadInput, match="encoding"):
                gf31.decode(data, 2)


def test_gf31_sampling_is_unbiased_and_outlasts_a_run_of_rejections():
    stream = bytes([255]) * 5000 + bytes(range(256))[::-1]
    sampled = codec("gf31").sample(lambda length: stream[:length], 248)
    assert Counter(sampled.tolist()) == dict.fromkeys(range(31), 8)


@pytest.mark.parametrize("name", [*TOYS, "uov-slk-I", "circulant-80"])
def test_every_way_of_signing_verifies(name):
    spec, rng, pk, sk = keys(name)
    scheme = spec.scheme
    assert (len(pk), len(sk)) == (scheme.public_key_bytes, scheme.secret_key_bytes)
    for solver in scheme.solvers:
        for precompute in [False] if scheme.family == "circulant" else [False, True]:
            signature = spec.sign(sk, b"", rng, solver, precompute)
            assert spec.verify(pk, b"", signature)
            assert not spec.verify(pk, b"\0", signature)
    for wrong in (b"", signature[:-1], signature + b"\0"):
        assert not spec.verify(pk, b"", wrong)


@pytest.mark.parametrize("name", [*TOYS, "rainbow-I-classic", "rainbow-I-circumzenithal"])
def test_fast_key_generation_gives_the_plain_composition_of_the_secret_maps(name):
    spec, _, pk, sk = keys(name)
    assert spec.secret_key(sk).public_map == spec.public_map(pk)


@pytest.mark.parametrize("name", TOYS)
@pytest.mark.parametrize("form", ["equivalent", "affine"])
def test_both_key_forms_sign_with_a_chosen_vinegar(name, form):
    spec, rng = Specification(name), Drbg(bytes(48))
    pk, key = spec.key_pair(rng, form)
    assert bool(key.T.shift) == (form == "affine")
    first = spec.sign_with(key, pk, b"one", rng)
    second = spec.sign_with(key, pk, b"two", rng, first.vinegar)
    assert spec.verify(pk, b"two", spec.join(second.signature, second.salt))
    assert first.signature - second.signature in key.oil_space.row_space()


def test_a_seeded_public_key_has_no_affine_form():
    with pytest.raises(Unsupported, match="seed"):
        Specification("uov-r2-Ip-pkc").key_pair(Drbg(bytes(48)), "affine")


@pytest.mark.parametrize("name", TOYS[:3])
def test_a_token_does_not_depend_on_the_message(name):
    spec, _, _, sk = keys(name)
    one, two = (spec.trace(sk, m, Drbg(bytes(48)), precompute=True) for m in (b"1", b"2"))
    assert one.token == two.token and one.signature != two.signature


def test_a_rainbow_token_hashes_its_salt_when_layer_2_is_singular():
    spec, rng, _, sk = keys("toy-rainbow")
    traces = (spec.trace(sk, b"", rng, precompute=True) for _ in range(200))
    trace = next(t for t in traces if t.tries[0].rejection == "layer 2 singular")
    first, second = trace.tries[:2]
    assert second.vinegar == first.vinegar
    assert second.salt == hashlib.shake_256(first.salt).digest(16)


@pytest.mark.parametrize("name", TOYS)
def test_a_degenerate_or_misfit_key_is_a_named_error(name):
    spec, rng, pk, sk = keys(name)
    with pytest.raises(SigningFailed, match="rejected"):
        spec.sign(CraftedKey(sk[:32].ljust(len(sk), b"\0")), b"", rng)
    with pytest.raises(BadInput, match="secret key"):
        spec.sign(sk[:-1], b"", rng)
    with pytest.raises(BadInput, match="public key"):
        spec.verify(pk + b"\0", b"", b"")


def test_circulant_rejects_31_as_a_second_encoding_of_zero():
    spec, rng, pk, sk = keys("toy-circulant")
    signatures = (spec.sign(sk, b"", rng) for _ in range(500))
    signature = next(each for each in signatures if each[0] & 31 == 0)
    assert spec.verify(pk, b"", signature)
    assert not spec.verify(pk, b"", bytes([signature[0] | 31]) + signature[1:])
    assert not spec.verify(bytes([pk[0] | 31]) + pk[1:], b"", signature)
    with pytest.raises(BadInput, match="encoding"):
        spec.sign(CraftedKey(sk[:32] + b"\xff" + sk[33:]), b"", rng)
    with pytest.raises(Unsupported):
        spec.sign(sk, b"", rng, precompute=True)


def test_circulant_signs_as_the_manual_says_with_plain_integers():
    spec, _, _, sk = keys("toy-circulant")
    scheme = find("toy-circulant")
    v, o, n = scheme.vinegar, scheme.o, scheme.n
    number = int.from_bytes(sk[32:], "little")
    stored = (number >> 5 * i & 31 for i in range(8 * len(sk)))

    def take(*shape):
        return np.array([next(stored) for _ in range(np.prod(shape))]).reshape(shape)

    def sample(data, count):
        return [b % 31 for b in hashlib.shake_256(data).digest(200) if b < 248][:count]

    S, s, T, t = take(o, o).T, take(o), take(n, n).T, take(n)
    A = {(i, j): take(o) for i in range(v) for j in range(i, v)}
    alpha, c, B, beta = take(v, o).T, take(o), take(v, o), take(o)
    trace = spec.trace(sk, b"M", Drbg(bytes(48)))
    drawn = sample(b"M" + trace.salt + sk[:32] + bytes([len(trace.tries) - 1]), v + scheme.minus)
    u, x = np.array(drawn[:v]), spec.codec.integers(trace.solution[v:]).astype(int)
    y = S @ (sample(b"M" + trace.salt, scheme.m) + drawn[v:]) + s
    L = np.array([np.roll(u @ B + beta, k) for k in range(o)])
    value = sum(u[i] * u[j] * batch for (i, j), batch in A.items()) + alpha @ u + c + L @ x
    assert not ((value - y) % 31).any()
    assert list((T @ [*u, *x] + t) % 31) == list(spec.codec.integers(trace.signature))
