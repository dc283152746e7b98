"""A token is spent exactly once: under racing threads, a fork, and a failure in mid-signature."""

import copy
import gc
import os
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from oilproof.drbg import Drbg
from oilproof.errors import BadInput, SigningFailed, Unsupported
from oilproof.native import Native, NativeError
from oilproof.secret_keys import CraftedKey

SETS = ["uov-r2-Ip-pkc-skc", "rainbow-I-classic", "mqsign-lr-1"]


def seeded():
    return Drbg(bytes(48))


def opened(name):
    native = Native(name)
    return native, *native.keygen(seeded())


def vaults():
    """The bytes of this process's mappings that are wiped on fork.

    One that the kernel may drop is not ours: glibc 2.41 keeps the state of getrandom there.
    """
    found = []
    with open("/proc/self/smaps") as maps, open("/proc/self/mem", "rb", 0) as memory:
        for line in maps:
            word = line.split()[0]
            if not word.endswith(":"):
                start, end = (int(each, 16) for each in word.split("-"))
            elif word == "VmFlags:" and {"wf", "dp"} & set(line.split()) == {"wf"}:
                found.append(os.pread(memory.fileno(), end - start, start))
    return b"".join(found)


# One token on one message always gives one signature, so a token spent twice shows as a repeat.
@pytest.mark.parametrize("background", [False, True])
@pytest.mark.parametrize("name", SETS)
def test_racing_threads_never_share_a_token(name, background):
    native, pk, sk = opened(name)
    with native.pool(sk, 4, background=background) as pool, ThreadPoolExecutor(16) as threads:
        signatures = list(threads.map(pool.sign, [b"text"] * 1000))
    assert len(set(signatures)) == 1000
    assert all(native.verify_many(pk, [(b"text", each) for each in signatures]))


@pytest.mark.parametrize("name", SETS)
def test_a_stuck_generator_repeats_no_token_in_a_pool(name):
    native, _, sk = opened(name)
    with native.pool(sk, 8, rng=bytes, background=False) as pool:
        assert len({pool.sign(b"text") for _ in range(50)}) == 50


def test_the_pool_fills_ahead_of_need(eventually):
    native, _, sk = opened("mqsign-lr-1")
    before = set(threading.enumerate())
    pool = native.pool(sk, 8)
    (filler,) = set(threading.enumerate()) - before
    for _ in range(2):
        assert eventually(lambda pool=pool: len(pool) == 8, 300)
        pool.sign(b"")
    del pool
    assert eventually(lambda: not filler.is_alive(), 300)


def test_a_pool_keeps_its_own_key():
    native, pk, sk = opened("mqsign-lr-1")
    changing = bytearray(sk)
    with native.pool(changing, 1, background=False) as pool:
        changing[:] = native.keygen()[1]
        assert native.verify(pk, b"text", pool.sign(b"text"))


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_no_copies(duplicate):
    native, _, sk = opened("toy-uov")
    with native.pool(sk) as pool, pytest.raises(TypeError, match="cannot be copied"):
        duplicate(pool)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("name", SETS)
def test_a_forked_child_has_nothing(name):
    native, pk, sk = opened(name)
    seed = native.prepare_secret_key(sk)[:32]
    with native.pool(sk, 3, background=False) as pool:
        pool.fill()
        assert seed in vaults()
        if not (child := os.fork()):
            status = 1
            try:
                for call in (lambda: pool.sign(b"text"), pool.fill):
                    with pytest.raises(NativeError, match="forked"):
                        call()
                status = int(len(pool) > 0 or any(vaults()))
                pool.close()
            finally:
                os._exit(status)
        assert os.waitpid(child, 0)[1] == 0
        assert len(pool) == 3
        assert native.verify(pk, b"text", pool.sign(b"text"))


def test_a_token_is_wiped_when_spent_and_the_key_when_closed():
    native, _, sk = opened("mqsign-lr-1")
    salt = native.sign(sk, b"", seeded())[-32:]
    gc.collect()
    with native.pool(sk, 1, seeded(), background=False) as pool:
        pool.fill()
        token = vaults().split(salt)[1][: native.token_bytes - len(salt)]
        assert pool.sign(b"").endswith(salt)
        assert not any(token[i : i + 16] in vaults() for i in range(0, len(token) - 16, 16))
    assert sk[:32] not in vaults()
    with pytest.raises(BadInput, match="closed"):
        pool.sign(b"")


def test_a_failure_in_mid_signature_spends_the_token():
    native, _, sk = opened("rainbow-I-classic")
    v, o1, _ = native.scheme.vinegar, *native.scheme.oil
    layer_one = 32 + native.scheme.packed(
        native.scheme.map_elements + o1 * (v * (v + 1) // 2 + v * o1)
    )
    # Layer 1 is sound, so tokens are made. Layer 2 is zero, so no online try can succeed.
    crafted = CraftedKey(sk[:layer_one].ljust(len(sk), b"\0"))
    with native.pool(crafted, 3, background=False) as pool:
        pool.fill()
        with pytest.raises(SigningFailed):
            pool.sign(b"text")
        assert len(pool) == 2


def test_a_message_that_cannot_be_read_spends_none():
    class Broken:
        def read(self, _length):
            raise OSError("the disk is gone")

    native, _, sk = opened("toy-uov")
    with native.pool(sk, 2, background=False) as pool:
        pool.fill()
        with pytest.raises(OSError, match="disk"):
            pool.sign(Broken())
        assert len(pool) == 2


def test_refusals():
    native, _, sk = opened("toy-uov")
    for capacity in (0, 2**20 + 1):
        with pytest.raises(BadInput, match="1 to 1048576"):
            native.pool(sk, capacity)
    native, _, sk = opened("toy-circulant")
    with pytest.raises(Unsupported, match="no precomputation"):
        native.pool(sk)
