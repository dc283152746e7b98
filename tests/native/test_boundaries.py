"""Counts and lengths on both sides of 8, 16 and 32 bits, and each choice that a table makes."""

import hashlib
import json
import mmap
import subprocess
from collections import defaultdict
from itertools import count

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from oilproof.drbg import Drbg
from oilproof.native import Native, backends, library_path
from oilproof.native.binding import ffi, load
from oilproof.parameters import schemes
from oilproof.vectors import document, published

IMPL = library_path().parents[1]


def opened(name):
    native = Native(name)
    return native, *native.keygen(Drbg(bytes(48)))


def blocks_after(state, length):
    """The DRBG's stream, with the counter in Python's own integers."""
    last = int.from_bytes(state[32:], "big")
    counters = (((last + 1 + i) % 2**128).to_bytes(16, "big") for i in range(-(-length // 16)))
    return Cipher(algorithms.AES(state[:32]), modes.ECB()).encryptor().update(b"".join(counters))


def check_draws(state, length):
    seed = bytes(a ^ b for a, b in zip(state, blocks_after(bytes(48), 48), strict=True))
    stream = blocks_after(state, length + 48)
    expected = [stream[:length], blocks_after(stream[-48:], 16)]
    python, lib, drbg = Drbg(seed), load(), ffi.new("oilproof_drbg *")
    assert lib.oilproof_drbg_seed(drbg, seed) == 0
    for wanted in expected:
        out = ffi.new("uint8_t[]", len(wanted))
        assert lib.oilproof_drbg_draw(drbg, out, len(out)) == 0
        assert bytes(out) == python(len(out)) == wanted


@pytest.mark.parametrize("bits", range(8, 129, 8))
def test_the_counter_of_a_drbg_carries(bits):
    for before in range(1, 8):
        check_draws(bytes(range(32)) + (2**bits - before).to_bytes(16, "big"), 40)


@pytest.mark.parametrize("edge", [2**8, 2**12, 2**13, 2**16, 2**20])
def test_long_draws(edge):
    for length in (edge - 1, edge, edge + 1):
        check_draws(bytes(range(48)), length)


@pytest.mark.parametrize("ones", [b"\xff", b"\xff\xff"])
def test_the_counter_that_grows_a_public_key_carries(ones):
    """The portable back end asks libcrypto, and the others have their own AES on some CPUs."""
    zero = blocks_after(bytes(48), 48)
    for seed in (k.to_bytes(32, "big") for k in count()):
        padded = seed + hashlib.sha256(seed).digest()[:16]
        if bytes([padded[46] ^ zero[46], padded[47] ^ zero[47]]).endswith(ones):
            break
    natives = [Native("rainbow-I-compressed", backend) for backend in backends()]
    key = seed.ljust(natives[0].scheme.public_key_bytes, b"\0")
    (grown,) = {native.prepare_public_key(key) for native in natives}
    assert grown[:16] == Drbg(padded)(16)


@pytest.fixture(scope="module")
def inside(program):
    own = ("pool.o", "backends.o")
    objects = [path for path in (IMPL / "build").rglob("*.o") if path.name not in own]
    return program("inside", None, f"-I{IMPL}", "-fPIC", *objects)


def test_each_back_end_gets_its_own_table(inside):
    subprocess.run([inside, "tables"], check=True)


def salt_of_token(r, number):
    """In MQ-Sign, from the 32 random bytes."""
    mixed = hashlib.shake_256(r + number.to_bytes(8, "little")).digest(32) if number else r
    return hashlib.shake_256(mixed).digest(32)


@pytest.mark.parametrize("first", [0, *(2**bits - 1 for bits in (8, 16, 31, 32, 63))])
def test_a_token_hashes_all_of_its_number(inside, first):
    salts = subprocess.check_output([inside, str(first)], text=True).split()
    assert salts == [salt_of_token(bytes(range(32)), first + k).hex() for k in range(3)]


@pytest.mark.parametrize("capacity", [257, 65537, pytest.param(2**20, marks=pytest.mark.sweep)])
def test_a_large_pool_holds_each_token_once(capacity):
    native, _, sk = opened("toy-mqsign-lr")
    with native.pool(sk, capacity, bytes, background=False) as pool:
        pool.fill()
        assert len(pool) == capacity
        salts = {pool.sign(b"")[-32:] for _ in range(capacity)}
        assert len(pool) == 0
    assert salts == {salt_of_token(bytes(32), number) for number in range(capacity)}


@pytest.mark.parametrize("size", [63, 64, 65, 255, 256, 257, 65536, 65537])
def test_a_large_batch(size):
    """The one invalid item is the last, so that a count which is cut short hides it."""
    (native, pk, sk), lib = opened("toy-mqsign-lr"), load()
    texts = [ffi.new("uint8_t[]", [k]) for k in range(7)]
    signatures = [ffi.from_buffer("uint8_t[]", native.sign(sk, bytes(text))) for text in texts]
    rows = [((text, 1), each, len(each)) for text, each in zip(texts, signatures, strict=True)]
    items = ffi.new("oilproof_signed[]", [rows[i % 7] for i in range(size)])
    valid = ffi.new("uint8_t[]", b"\2" * (size + 1))
    for status in (lib.OILPROOF_OK, lib.OILPROOF_INVALID_SIGNATURE):
        assert lib.oilproof_verify_many(native.config(), valid, items, size, pk, len(pk)) == status
        assert bytes(valid)[: size + 1] == b"\1" * (size - 1) + bytes([not status, 2])
        items[size - 1].signature = signatures[size % 7]


@pytest.mark.parametrize("scheme", schemes(), ids=lambda scheme: scheme.name)
def test_every_verify_vector_in_a_batch(scheme):
    path = published.FOLDER / published.name(scheme, "verify")
    (group,) = json.loads(path.read_bytes())["testGroups"]
    pk, _ = Native(scheme).keygen(Drbg(bytes.fromhex(group["key"]["seed"])))
    batches = defaultdict(list)
    for test in group["tests"]:
        batches[document.patched(pk, test.get("pkPatch", ()))].append(test)
    assert {test["result"] for test in batches[pk]} == {"valid", "invalid"}
    for backend in backends() if scheme.level <= 1 else backends()[-1:]:
        for key, tests in batches.items():
            tests = tests if tests[1:] else tests * 2
            signed = [(document.message(test), bytes.fromhex(test["sig"])) for test in tests]
            verdicts = Native(scheme, backend).verify_many(key, signed)
            assert verdicts == [test["result"] == "valid" for test in tests]


@pytest.mark.sweep
@pytest.mark.parametrize("length", [2**31 + 1, 2**32 + 1])
def test_a_message_beyond_32_bits(length):
    """Rainbow's salt follows the vinegar in a generator that the message's digest seeds."""
    (native, pk, sk), lib = opened("rainbow-I-classic"), load()
    message = memoryview(mmap.mmap(-1, length, mmap.MAP_PRIVATE, mmap.PROT_READ))
    seed = hashlib.sha256(sk[:32] + hashlib.sha256(message).digest()).digest()
    generator = Drbg(seed + hashlib.sha256(seed).digest()[:16])
    signature = native.sign(sk, message)
    assert signature[-16:] in [generator(size) for size in (18, *[16] * 8)]
    streamed = ffi.new("oilproof_message *")
    assert lib.oilproof_message_start(streamed, native.config().scheme) == 0
    assert lib.oilproof_message_add(streamed, ffi.from_buffer(message), length) == 0
    assert (
        lib.oilproof_verify(native.config(), streamed, signature, len(signature), pk, len(pk)) == 0
    )
    lib.oilproof_message_end(streamed)
