"""No two different signatures share vinegar, and no generator repeats a draw."""

import copy
import os
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest

from oilproof.drbg import Drbg
from oilproof.errors import BadInput
from oilproof.native import Native
from oilproof.native.binding import ffi, load
from oilproof.parameters import SEED_BYTES
from oilproof.secret_keys import CraftedKey

SETS = {"rainbow-I-classic": 150, "uov-slk-I": 1000, "uov-r2-Is-classic": 100, "mqsign-lr-3": 300}


@pytest.mark.parametrize(("name", "messages"), SETS.items())
def test_no_solver_or_phase_shares_vinegar_with_another(name, messages):
    """With zeros for its maps, a key tries the same vinegars, and its signatures show them."""
    native = Native(name)
    scheme, (_, sk) = native.scheme, native.keygen(Drbg(bytes(48)))
    maps = scheme.packed(scheme.map_elements)
    bare = CraftedKey(sk[:SEED_BYTES] + bytes(maps) + sk[SEED_BYTES + maps :])
    signatures, rng = set(), Drbg(bytes(range(48)))
    for _ in range(messages):
        message, r = rng(8), rng(SEED_BYTES)
        for way in product(scheme.solvers, (False, True)):
            signatures.add(native.sign(bare, message, lambda n, r=r: r[:n], *way))
    vinegars = {signature[:16] for signature in signatures}
    assert len(vinegars) == len(signatures) >= messages
    assert vinegars.isdisjoint(signature[-scheme.salt_bytes :][:16] for signature in signatures)


def in_c(seed):
    lib, drbg = load(), ffi.new("oilproof_drbg *")
    assert lib.oilproof_drbg_seed(drbg, seed) == 0

    def draw(length):
        out = ffi.new("uint8_t[]", length)
        assert lib.oilproof_drbg_draw(drbg, out, length) == 0
        return ffi.buffer(out)[:]

    return draw


@pytest.mark.parametrize("generator", [Drbg, in_c])
def test_threads_that_share_a_generator_repeat_no_draw(generator):
    shared, alone, interval = generator(bytes(48)), Drbg(bytes(48)), sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as threads:
            drawn = list(threads.map(lambda _: shared(1 << 16)[:16], range(2000)))
    finally:
        sys.setswitchinterval(interval)
    assert sorted(drawn) == sorted(alone(1 << 16)[:16] for _ in drawn)


def test_a_generator_is_copied_on_request_and_never_sent_to_another_process():
    rng = Drbg(bytes(48))
    assert copy.copy(rng)(16) == copy.deepcopy(rng)(16) == rng(16)
    with pytest.raises(TypeError, match="cannot be pickled"):
        pickle.dumps(rng)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_must_seed_its_own_generator():
    rng, first = Drbg(bytes(48)), Drbg(bytes(48))(16)
    if not (child := os.fork()):
        status = 1
        try:
            with pytest.raises(BadInput, match="forked"):
                Native("toy-uov").keygen(rng)
            status = int(Drbg(bytes(48))(16) != first)
        finally:
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0
    assert rng(16) == first
