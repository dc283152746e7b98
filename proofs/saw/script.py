"""The SAWScript that proves some steps about one field and back end, and what each rests on."""

import hashlib
import re
import shutil
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from oilproof.backends import BACKENDS
from oilproof.proofs import model
from oilproof.proofs.contracts import Contract
from oilproof.proofs.saw import composites, derivation, elimination, leaves, routes, sums
from oilproof.proofs.saw.bitcode import FOLDER, SOURCES, Bitcode
from oilproof.proofs.saw.meaning import uncommented
from oilproof.proofs.saw.modules import Meanings, qualifiers
from oilproof.proofs.saw.steps import Step

SCRIPT = "proofs.saw"
# A step that only serves another ends with READ.
BEGUN, ENDED, READ, FINISHED = "@begun", "@ended", "@read", "@finished"

_LEMMAS = leaves.LEMMAS | sums.LEMMAS | elimination.LEMMAS | derivation.LEMMAS
_ON_WORDS = (leaves.LEMMAS | sums.LEMMAS).keys() | {"search", "select", "spread"}

_HEADER = """\
// Proofs about some {backend} kernels. To run them here: saw {script}
// A tactic sees only the names that were imported before it was defined.
include "gate.saw";
include "memory.saw";
include "lemmas.saw";
include "intrinsics.saw";

code <- llvm_load_module "kernels.bc";
(models : [LLVMSpec]) <- for [{models}] (\\model -> model code);

include "chain.saw";
"""

_MODELS = "<models>"

# SAW's type checker takes seconds to halve a number of five digits, as each triangle asks of it.
# So its copy of the model halves a factor. A claim gives each length as a numeral, which must fit.
_TRIANGLE = "[n * (n + 1) / 2]a", "[(n + 1) / 2 * (n / 2 * 2 + 1)]a"

_BACKEND = """\
module Backend where

import Tables as Tables

type TableBits = {bits}
type Table = [TableBits]
backend_times = Tables::times_{multiplier}
"""


def _digest(*texts: str) -> str:
    return hashlib.sha256(repr(texts).encode()).hexdigest()


class Script:
    """Fills `folder` with the bitcode and the libraries, and plans the steps of proofs."""

    def __init__(self, backend: str, field: str, folder: Path, sources: Path = SOURCES) -> None:
        self.bitcode = Bitcode(backend, folder, sources)
        self._steps: dict[str, Step] = {}
        row, module = BACKENDS[backend], model.module(field)
        self._furnish(folder, module, backend)
        bits, form = 8 * row.multiplier_bytes, row.multiplier
        (folder / "Backend.cry").write_text(_BACKEND.format(bits=bits, multiplier=form))
        rows = folder / "model" / "parts" / "Rows.cry"
        rows.write_text(rows.read_text().replace(*_TRIANGLE))
        for name in ("Multipliers", "Elimination", "Derivation"):
            text = (folder / f"{name}.cry").read_text().replace("model::GF256", module)
            (folder / f"{name}.cry").write_text(text.replace("_nibbles", f"_{form}"))

    def _furnish(self, folder: Path, module: str, backend: str) -> None:
        self.folder = folder
        model.copy(folder)
        for path in (*FOLDER.glob("*.cry"), *FOLDER.glob("*.saw")):
            shutil.copy(path, folder)
        self.header = _HEADER.format(backend=backend, script=SCRIPT, models=_MODELS)
        self.libraries = {path.stem: path.stem for path in folder.glob("*.cry")} | {"K": module}
        self._file_digest = cache(self._read_file)
        self._claimed = cache(self._claimed_by)

    def _file_of(self, module: str) -> Path:
        return self.folder / f"{module.replace('::', '/')}.cry"

    def _read_file(self, path: Path) -> str:
        """A digest of a file of Cryptol or SAWScript, and of all that it imports or includes."""
        text = uncommented(path)
        modules = re.findall(r"^(?:import|module \S+ =) ([\w:]+)", text, re.MULTILINE)
        files = re.findall(r'^(?:import|include) "(.*?)"', text, re.MULTILINE)
        others = [*map(self._file_of, modules), *(path.parent / name for name in files)]
        return _digest(text, *map(self._file_digest, others))

    def _with_libraries(self, *texts: str) -> str:
        files = (self._file_of(self.libraries[each]) for each in sorted(qualifiers(texts)))
        return _digest(*texts, *map(self._file_digest, files))

    def _claimed_by(self, step: Step) -> str:
        """A digest of what a process learns from this step, proved or granted."""
        if not step.granted:
            return self.key(step)
        stated = self._with_libraries(step.name, step.grant, *map(" = ".join, step.defines))
        return _digest(stated, *map(self._claimed, step.mentions))

    def _code_digest(self, step: Step) -> str:
        return self.bitcode.digest(step.symbol, {each.symbol for each in step.needs})

    def _write_code(self, proved: set[str], granted: set[str]) -> list[str]:
        return self.bitcode.write(proved, granted)

    def key(self, step: Step) -> str:
        """A digest of all that SAW reads for one step: the same key is the same proof."""
        scripts = re.findall(r'^include "(.*?)"', self.header, re.MULTILINE)
        return _digest(
            self.header,
            *(self._file_digest(self.folder / name) for name in scripts),
            self._with_libraries(step.name, step.statement, *map(" = ".join, step.defines)),
            self._code_digest(step) if step.symbol else "",
            *map(self._claimed, (*step.mentions, *step.needs)),
        )

    def write(self, proved: Sequence[Step]) -> None:
        """The script that proves these steps in order, and is granted the others that they need."""
        statements: dict[str, tuple[Step, str]] = {}

        def bind(step: Step, prove: bool) -> None:
            if step.name not in statements:
                for each in (*step.mentions, *(step.needs if prove else ())):
                    bind(each, not each.granted)
                statements[step.name] = step, step.statement if prove else step.grant

        for step in proved:
            bind(step, True)
        run = {step.symbol for step, text in statements.values() if text == step.statement}
        models = self._write_code(run, {step.symbol for step, _ in statements.values()})
        header = self.header.replace(_MODELS, ", ".join(models))
        modules = Meanings((step for step, _ in statements.values()), self.libraries)
        modules.write(self.folder)
        named = qualifiers(text for _, text in statements.values())
        paths = {q: self._file_of(self.libraries[q]).relative_to(self.folder) for q in named}
        lines = [*(f'import "{paths[q]}" as {q};' for q in sorted(named)), "", header]
        lines.append(modules.loading)
        for step, text in statements.values():
            binding = f"{step.name} <- {modules.resolved(step, text)};"
            if text == step.statement:
                end = ENDED if step in proved else READ
                binding = f'print "{BEGUN} {step.name}";\n{binding}\nprint "{end} {step.name}";'
            lines.append(f"// {step.title}\n{binding}\n")
        (self.folder / SCRIPT).write_text("\n".join([*lines, f'print "{FINISHED} all";\n']))

    def claim(self, contract: Contract) -> Step:
        """The step that proves the contract just as it is listed."""
        lemma = self._lemma(contract)
        return leaves.listed(contract, lemma) if self._on_words(contract) else lemma

    def _on_words(self, call: Contract) -> bool:
        return call.kernel in _ON_WORDS and self.bitcode.has_lemma(call.symbol)

    def _lemma(self, call: Contract) -> Step:
        """The step that proves a kernel or a part in the form that its callers use."""
        if call.name not in self._steps:
            calls = self.bitcode.calls(call)
            callees = {each: routes.routed(each, self._lemma(each)) for each in calls}
            plain = call.kernel in _ON_WORDS and not self._on_words(call)
            lemma = composites.lemma if plain else _LEMMAS.get(call.kernel, composites.lemma)
            self._steps[call.name] = lemma(call, callees)
        return self._steps[call.name]
