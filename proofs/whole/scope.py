"""What the proof of an operation declares, assumes and leaves out, as its report says it."""

from collections.abc import Iterator

from oilproof.parameters import Scheme
from oilproof.proofs.whole.nist import LENGTHS
from oilproof.proofs.whole.pools import CAPACITY
from oilproof.proofs.whole.signing import checks_blank_keys
from oilproof.proofs.whole.verifying import BATCHES


def lines(scheme: Scheme, operation: str) -> Iterator[str]:
    signs = operation in ("sign", "pool_fill", "pool_sign")
    yield "covered: each call that can fail, on the first path to it and at its first two turns"
    if operation not in ("keygen", "pool_fill"):
        yield "covered: messages of any length"
    if operation in ("sign", "verify"):
        yield f"covered: NIST's interface for messages of {', '.join(map(str, LENGTHS))} bytes only"
    if operation == "verify_many":
        yield f"covered: batches of {', '.join(map(str, BATCHES))} items only"
    if operation.startswith("pool"):
        yield f"covered: pools of capacity {CAPACITY} only, with any token number, on one thread"
    if signs:
        yield "covered: every number of tries"
        yield "declared: whether a linear system is solvable steers a branch"
        yield "assumed, by Coq: the solvers' success depends on the matrix alone, and they agree"
    if operation == "sign":
        yield "declared: whether a key's seed is blank, and if so the key damaged, steers a branch"
        if not checks_blank_keys(scheme):
            yield "covered: a stored Rainbow key only if its seed is not blank"
    if len(scheme.oil) == 2 and (operation == "keygen" or (signs and scheme.seeded_secret_key)):
        yield "assumed, by --prover model or Coq: the kernels derive Rainbow's keys as specified"
