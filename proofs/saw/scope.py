"""What `make saw` proves. Reading this needs no SAW."""

from functools import cache

from oilproof.proofs.contracts import Contract, contracts
from oilproof.proofs.saw.gf31 import has_script

# AVX2 is proved at every set, and each other back end at these.
SAMPLED_SETS = ("uov-r2-Ip-classic", "rainbow-I-classic", "mqsign-lr-1", "toy-uov")


@cache
def _sampled(backend: str) -> frozenset[str]:
    return frozenset(each.name for each in contracts(SAMPLED_SETS, [backend]))


def gap(contract: Contract) -> str:
    """Why SAW does not try this contract, or nothing if it does."""
    if contract.field == "gf31":
        return "" if has_script(contract) else "SAW has no lemma for sums over GF(31)"
    if contract.backend == "avx2" or contract.name in _sampled(contract.backend):
        return ""
    return f"SAW proves this back end at {', '.join(SAMPLED_SETS)}"
