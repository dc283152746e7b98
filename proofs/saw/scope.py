"""What `make saw` proves. Reading this needs no SAW."""

from fnmatch import fnmatch

from oilproof.proofs.contracts import Contract
from oilproof.proofs.saw.gf31 import has_script

# Patterns for the sets of each back end. A set joins when `make saw` has been seen to prove it.
SETS = {
    "portable": ("toy-*", "uov-slk-I", "mqsign-rr*-1"),
    "avx2": (
        *("toy-*", "uov-r?-I[sp]-*", "uov-slk-I", "rainbow-I-*", "mqsign-*-1"),
        *("uov-r2-III-*", "uov-r2-V-classic"),
    ),
    "gfni": ("toy-*",),
    "avx512": ("toy-*", "uov-r2-Ip-classic"),
}


def _covered(scheme: str, backend: str) -> bool:
    return any(fnmatch(scheme, pattern) for pattern in SETS.get(backend, ()))


def gap(contract: Contract) -> str:
    """Why SAW does not try this contract, or nothing if it does."""
    if contract.field == "gf31":
        return "" if has_script(contract) else "SAW has no lemma for sums over GF(31)"
    if _covered(contract.scheme, contract.backend):
        return ""
    return "SAW has not been seen to finish this set with this back end"
