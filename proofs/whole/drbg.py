"""The case of key generation that proves the library's own generator for known answers."""

import numpy as np

from oilproof.drbg import DRBG_SEED_BYTES
from oilproof.proofs.binary.values import Cells
from oilproof.proofs.whole.caller import Caller
from oilproof.proofs.whole.process import Status
from oilproof.proofs.whole.symbols import BLOCK

# None, part of a block, whole blocks, and more than the C encrypts at once.
DRAWS = (0, 1, 32, 8209)


def known_answer_generator(caller: Caller) -> None:
    """It is NIST's generator from any seed. It serves tests, so it need wipe nothing."""
    symbols, each = caller.symbols, caller.symbols.per_byte
    caller.system.keeps_secrets = False

    def draw(state: Cells, length: int) -> tuple[Cells, Cells]:
        key, counter = np.split(state, [-BLOCK * each])
        first = symbols.keystream(key, symbols.successor(counter, 1) + np.arange(BLOCK * each))
        after = first + (length + -length % BLOCK) * each
        return first + np.arange(length * each), after + np.arange(DRBG_SEED_BYTES * each)

    seed = caller.process.region("`seed`", symbols.fresh("a generator", DRBG_SEED_BYTES))
    drbg = caller.output("drbg", DRBG_SEED_BYTES)
    caller.require_status(caller.call("oilproof_drbg_seed", drbg.base, seed.base), Status.OK)
    first = caller.zero_keystream() + BLOCK * each + np.arange(DRBG_SEED_BYTES * each)
    state = symbols.polynomials.add([first, symbols.to_elements(seed.cells)])
    for length in DRAWS:
        caller.require(drbg, state, "the state of NIST's generator")
        out = caller.output("out", length)
        status = caller.call("oilproof_drbg_draw", drbg.base, out.base, length)
        caller.require_status(status, Status.OK)
        due, state = draw(state, length)
        caller.require(out, due, "the output of NIST's generator")
    caller.require(drbg, state, "the state of NIST's generator")
