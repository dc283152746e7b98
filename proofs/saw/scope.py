"""What `make saw` proves. Reading this needs no SAW."""

from fnmatch import fnmatch

from oilproof.proofs.contracts import Contract
from oilproof.proofs.saw.gf31 import has_script

# Patterns for the sets of each back end. The README claims them, so run `make saw` on a change.
SETS = {
    "portable": ("toy-*", "uov-slk-I", "rainbow-I-classic", "mqsign-rr*-1"),
    "avx2": ("*",),
    "gfni": ("toy-*", "uov-slk-I", "rainbow-I-classic", "mqsign-rr-1"),
    "avx512": ("toy-*", "uov-r2-Ip-classic", "rainbow-I-classic", "mqsign-rr-1"),
}


def _covered(scheme: str, backend: str) -> bool:
    return any(fnmatch(scheme, pattern) for pattern in SETS.get(backend, ()))


def gap(contract: Contract) -> str:
    """Why SAW does not try this contract, or nothing if it does."""
    if contract.field == "gf31":
        return "" if has_script(contract) else "SAW has no lemma for sums over GF(31)"
    if _covered(contract.scheme, contract.backend):
        return ""
    return "with this back end SAW takes the toys, and a level I set of each family"
