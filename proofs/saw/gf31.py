"""The SAWScript for GF(31): the portable leaves in which no reduction is delayed.

There is none for `gf31_combine`, nor so for the kernels that are built on it. That needs the lemma
(x % 31 + y) % 31 = (x + y) % 31, which is hard for a solver that works on bits.
"""

import hashlib
from pathlib import Path

from oilproof.proofs import model
from oilproof.proofs.contracts import Contract
from oilproof.proofs.saw.bitcode import SOURCES, _run, clang, generated
from oilproof.proofs.saw.meaning import as_listed
from oilproof.proofs.saw.script import Script
from oilproof.proofs.saw.steps import STRUCTURE, Step, Tactic

_KERNELS = ("gf31_unpack", "gf31_vanishes", "gf31_spread")

_LANE = Step(
    "one_lane",
    "multiply_add",
    "proved_function",
    '"multiply_add" lane',
    "[] (by_structure [])",
    "granted_function",
    symbol="multiply_add",
)


def has_script(contract: Contract) -> bool:
    return contract.backend == "portable" and contract.kernel in _KERNELS


class Gf31Script(Script):
    """Fills `folder` like its base class, with the bitcode of impl/circulant/portable.c."""

    def __init__(self, folder: Path, sources: Path = SOURCES) -> None:
        sources = sources.absolute()
        self._furnish(folder, model.module("gf31"), "portable")
        self.header += 'include "gf31.saw";\n'
        self.libraries["F"] = "model::Field31"
        headers = (sources, sources / "include", generated(folder, sources))
        flags = ["-std=c11", "-DOP_BACKEND=portable", *(f"-I{each}" for each in headers)]
        flags += ["-O1", "-fno-inline-functions", "-emit-llvm", "-c", "-o", "kernels.bc"]
        _run(clang(), *flags, sources / "circulant" / "portable.c", cwd=folder)

    def _code_digest(self, step: Step) -> str:
        return hashlib.sha256((self.folder / "kernels.bc").read_bytes()).hexdigest()

    def _write_code(self, proved: set[str], granted: set[str]) -> list[str]:
        """The one small module serves every proof, and calls no intrinsic."""
        return []

    def claim(self, contract: Contract) -> Step:
        if contract.kernel == "gf31_spread":
            return as_listed(contract).verified({contract: _LANE}, Tactic(STRUCTURE, ["F::lane"]))
        return as_listed(contract).verified({}, Tactic(STRUCTURE))


def script_for(backend: str, field: str, folder: Path, sources: Path = SOURCES) -> Script:
    """The script of any field."""
    return (
        Gf31Script(folder, sources) if field == "gf31" else Script(backend, field, folder, sources)
    )
