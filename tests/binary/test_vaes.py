"""The proof of our own AES: what it is proved against, and that it refuses wrong code."""

from random import Random

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from oilproof.cryptol import Session
from oilproof.proofs.binary.image import Image
from oilproof.proofs.binary.terms import Store
from oilproof.proofs.binary.values import Stop
from oilproof.proofs.whole import vaes


def test_the_cryptols_cipher_is_openssls():
    rng = Random(0)
    with Session("Primitives::AES") as session:
        for length in vaes.KEY_BYTES.values():
            key, block = rng.randbytes(length), rng.randbytes(16)
            call = f"AES_Cipher`{{{length // 16}}} AES_SBox {list(key)} {list(block)}"
            due = Cipher(algorithms.AES(key), modes.ECB()).encryptor().update(block)
            assert session.value(call) == due


@pytest.mark.parametrize("ones", [0, 1, 2, 8, 15])
def test_the_counters_are_the_successors_of_the_first(ones, value):
    store = Store()
    cells = store.atoms("counter", 16).tolist()
    counters = vaes.counters(store, cells, 256)
    for last in (0, 1, 130, 255):
        first = bytes(range(15 - ones)) + b"\xff" * ones + bytes([last])
        known = dict(zip(cells, first, strict=True))
        found = [int.from_bytes(value(store, cell, known) for cell in each) for each in counters]
        assert found == [(int.from_bytes(first) + k) % 2**128 for k in range(256)]


def schedule(rounds):
    return lambda image: vaes.prove_schedule(image, rounds)


def keystream(bits, rounds, length=512):
    return lambda image: vaes.prove_keystream(image, bits, rounds, length)


# The edit in impl/vaes, the proof that notices it, and what that says.
MUTANTS = {
    "the counter does not carry out of its last two bytes": (
        ("keystream.c", "first + 256)", "(first >> 16 << 16) | (uint16_t)(first + 256))"),
        keystream(512, 10),
        "each counter in turn",
    ),
    "a round constant is wrong": (("schedule.c", "0x1b,", "0x1d,"), schedule(10), "10 rounds"),
    "AES-256 always rotates": (("schedule.c", "i % 2 == 0", "i != 13"), schedule(14), "14 rounds"),
    "a round is left out": (
        ("keystream.c", "10, OP_MAX_ROUNDS)", "11, OP_MAX_ROUNDS)"),
        keystream(256, 14),
        "each counter in turn",
    ),
    "a long run repeats its blocks": (
        ("keystream.c", "(AT_ONCE * LANES));", "(at < 2048 ? AT_ONCE * LANES : 0));"),
        keystream(256, 10, 4096),
        "each counter in turn",
    ),
    "the counter stays": (
        ("keystream.c", "first + length / OP_BLOCK_BYTES", "first"),
        keystream(512, 14),
        "move its counter",
    ),
}
FIRST, *REST = MUTANTS


@pytest.mark.parametrize("name", [FIRST, *(pytest.param(n, marks=pytest.mark.sweep) for n in REST)])
def test_a_mutant_is_refused(name, library, build):
    (file, *edit), prove, cause = MUTANTS[name]
    assert prove(Image(library))
    with pytest.raises(Stop, match=cause):
        prove(Image(build((f"vaes/{file}", *edit))))
