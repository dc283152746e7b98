"""The binary prover: the library's machine code equals the Cryptol, for all inputs.

docs/proving.md explains the method, and docs/soundness.md what it trusts.
"""

from collections.abc import Sequence
from pathlib import Path

from oilproof.backends import BACKENDS
from oilproof.proofs.contracts import Contract
from oilproof.proofs.report import Plan


def claims(contract: Contract) -> bool:
    """It reads all but the plain leaves of GF(31), whose vector code is left to the compiler."""
    return contract.field != "gf31" or bool(BACKENDS[contract.backend].features)


def plan(contracts: Sequence[Contract], library: Path) -> Plan:
    """The tasks that prove what this prover claims of these contracts."""
    # The decoder and numpy load only when there is something to prove.
    from oilproof.proofs.binary import tasks

    return tasks.plan(contracts, library)
