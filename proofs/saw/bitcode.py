"""LLVM bitcode of one back end, from the sources that ship, and the calls between its kernels."""

import hashlib
import re
import subprocess
import sys
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

import oilproof.native
from oilproof import files, tools
from oilproof.backends import BACKENDS
from oilproof.errors import OilproofError
from oilproof.proofs.contracts import KERNELS, Contract, contract
from oilproof.proofs.saw import routes
from oilproof.proofs.saw.parts import MEMBERS, part

FOLDER = Path(__file__).parent
SOURCES = Path(oilproof.native.__file__).parent

_FOR_SAW = ("-emit-llvm", "-c", "-include", FOLDER / "intrinsics.h")

# The optimiser keeps a leaf's vectors out of memory. Elsewhere it would only hide undefined
# behaviour, or compute addresses ahead of the branches that guard them, which SAW rejects.
_OPTIMISED = ("-O1", "-fno-inline-functions")
_PLAIN = ("-O0", "-Xclang", "-disable-O0-optnone")
_CALLS = ("-DOP_STEP=__attribute__((noinline, weak))", "-DOP_OWN_FRAME=OP_STEP")
_NO_BARRIER = ("-include", FOLDER / "barrier.h")
_SECONDS = 600
_FUNCTION = re.compile(r"^define [^@]*@([\w.]+)\(.*?^}", re.MULTILINE | re.DOTALL)
# Hints for the optimiser, whose numbers shift with every edit. SAW runs the code without them.
_METADATA = re.compile(r", ![\w.]+ !\d+|^!.*\n", re.MULTILINE)


class BuildError(OilproofError):
    """The sources did not compile, or a kernel did not run."""


def clang() -> Path:
    return tools.require("clang", "SAW reads its bitcode, so install Debian's clang and llvm")


def composites(sources: Path) -> list[Path]:
    return sorted((sources / "kernels").glob("*.c"))


def leaves(sources: Path, backend: str) -> list[Path]:
    return BACKENDS[backend].files(sources, "*.c")


def _run(*command: str | Path, cwd: Path) -> str:
    try:
        done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise BuildError(f"{Path(command[0]).name} failed: {error}") from error
    if done.returncode:
        cause = re.search(r".*error.*", done.stderr)
        said = files.printable(cause[0] if cause else f"exit status {done.returncode}", 300)
        raise BuildError(f"{Path(command[0]).name} failed: {said}")
    return done.stdout


def generated(folder: Path, sources: Path) -> Path:
    """A new folder within this one, with the headers that the build writes."""
    (build := folder.absolute() / "build").mkdir(parents=True, exist_ok=True)
    _run(sys.executable, "-B", sources / "generate.py", build, cwd=build)
    return build


class Bitcode:
    """Builds `kernels.bc` in `folder`. `sources` is the folder impl, or a changed copy of it."""

    def __init__(self, backend: str, folder: Path, sources: Path = SOURCES) -> None:
        self.backend = backend
        self._sources = sources.absolute()
        self._instructions = [f"-m{feature}" for feature in BACKENDS[backend].features]
        self._build = generated(folder, self._sources)
        self._compile(*_FOR_SAW, *_PLAIN, *composites(self._sources))
        self._compile(*_FOR_SAW, *_PLAIN, *_NO_BARRIER, self._wipe)
        own = leaves(self._sources, backend)
        self._compile(*_FOR_SAW, *_OPTIMISED, *self._instructions, *own)
        self._llvm("llvm-link", *sorted(self._build.glob("*.bc")), "-o", "linked")
        self._text = self._llvm("opt", "-passes=sroa", "-S", "linked")
        # SAW stops at a lane of poison, even one that is dropped. It makes `undef` any value.
        self._text = re.sub(r"(insertelement <\w+ x \w+>) poison", r"\1 undef", self._text)
        self._digests: dict[tuple[str, ...], str] = {}

    def write(self, proved: Collection[str], granted: Collection[str]) -> list[str]:
        """Writes `kernels.bc` with all that SAW runs in the proofs of some functions.

        A function that has a lemma is only declared, unless it is `proved`. Returns the models of
        the intrinsics that are left.
        """

        def declared(found: re.Match[str]) -> str:
            if found[1] in proved or found[1] not in self._members:
                return found[0]
            head = found[0].partition("\n")[0].removesuffix("{")
            return re.sub("^define (weak )?", "declare ", head)

        text = routes.with_routes(_FUNCTION.sub(declared, self._text), self._routed, granted)
        (self._build / "sliced.ll").write_text(text)
        self._llvm("opt", "-passes=globaldce", "sliced.ll", "-o", "../kernels.bc")
        return sorted(set(re.findall(r"\bcall [^@\n]*@model_(\w+)", text)))

    def _llvm(self, tool: str, *arguments: str | Path) -> str:
        """Runs the tool that belongs to this clang."""
        return _run(self._compile(f"-print-prog-name={tool}").strip(), *arguments, cwd=self._build)

    @property
    def _wipe(self) -> Path:
        return self._sources / "schemes" / "secrets.c"

    def _compile(self, *arguments: str | Path) -> str:
        own = (self._sources / folder for folder in BACKENDS[self.backend].folders)
        folders = (self._sources, self._sources / "include", *own, ".")
        flags = ["-std=c11", "-D_DEFAULT_SOURCE", f"-DOP_BACKEND={self.backend}", *_CALLS]
        return _run(clang(), *flags, *(f"-I{f}" for f in folders), *arguments, cwd=self._build)

    @cached_property
    def _bodies(self) -> dict[str, str]:
        return {found[1]: found[0] for found in _FUNCTION.finditer(self._text)}

    @cached_property
    def _outside_functions(self) -> str:
        return _FUNCTION.sub("", self._text)

    @cached_property
    def _callees(self) -> dict[str, list[str]]:
        pattern = re.compile(r"\bcall [^@\n]*@([\w.]+)\(")
        return {name: pattern.findall(body) for name, body in self._bodies.items()}

    def digest(self, symbol: str, overridden: Collection[str]) -> str:
        """Of all that SAW may run for a function, up to the calls that a lemma stands in for."""
        reached = tuple(self.reached(symbol, {*overridden, *self._routed}))
        if reached not in self._digests:
            code = (self._bodies.get(name, name) for name in reached)
            text = _METADATA.sub("", "\n".join([self._outside_functions, *code]))
            self._digests[reached] = hashlib.sha256(text.encode()).hexdigest()
        return self._digests[reached]

    def reached(self, symbol: str, but: Collection[str] = ()) -> list[str]:
        """This function and all that it may call, if it calls none of some."""
        found = [symbol]
        for name in found:
            callees = self._callees.get(name, ())
            found += dict.fromkeys(c for c in callees if c not in found and c not in but)
        return found

    def defines(self, symbol: str) -> bool:
        return symbol in self._callees

    @cached_property
    def _members(self) -> dict[str, int]:
        """The length of the struct of sizes, for each function that has a lemma."""
        kernels = {f"oilproof_{self.backend}_{name}": k.members for name, k in KERNELS.items()}
        # Callers run through these two: the parts that they call have lemmas that serve more sizes.
        del kernels[f"oilproof_{self.backend}_derive"]
        if self.defines("combine_lists"):
            del kernels[f"oilproof_{self.backend}_combine4"]
        return {s: len(members) for s, members in (kernels | MEMBERS).items() if self.defines(s)}

    @cached_property
    def _routed(self) -> dict[str, int]:
        return {s: k for s, k in routes.symbols(self.backend).items() if self.has_lemma(s)}

    def has_lemma(self, symbol: str) -> bool:
        return symbol in self._members

    @cached_property
    def _tracer(self) -> tuple[Path, Path]:
        plain = [*composites(self._sources), *leaves(self._sources, self.backend), self._wipe]
        flags = ("-O0", "-fPIC", "-shared", *self._instructions)
        self._compile(*flags, *plain, "-o", "traced.so")
        listed = " ".join(f"X({symbol}, {count})" for symbol, count in self._members.items())
        self._compile(f"-DKERNELS(X)={listed}", "-rdynamic", FOLDER / "trace.c", "-ldl", "-otrace")
        return self._build / "trace", self._build / "traced.so"

    def calls(self, caller: Contract) -> list[Contract]:
        """Each kernel or part that this one calls directly, at the sizes of the call."""
        if self._members.keys().isdisjoint(self.reached(caller.symbol)[1:]):
            return []
        sizes = (str(size) for _, size in caller.sizes)
        lines = _run(*self._tracer, caller.symbol, *sizes, cwd=self._build).splitlines()
        found = []
        for symbol, *words in map(str.split, dict.fromkeys(lines)):
            name = symbol.removeprefix(f"oilproof_{self.backend}_")
            describe = part if name in MEMBERS else contract
            found.append(describe(name, self.backend, list(map(int, words)), caller.field))
        return found
