"""One real kernel for a reader to edit, compile, test and prove: the AVX2 pivot search.

Edits go to a private copy of the C sources, and their code runs only in a child process.
"""

import json
import shutil
import subprocess
import sys
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from oilproof import tools
from oilproof.errors import BadInput
from oilproof.native import backends, is_built, library_path
from oilproof.proofs import binary, contracts, model
from oilproof.proofs.binary import replay
from oilproof.proofs.binary.image import Image
from oilproof.proofs.report import Result

SOURCES = Path(str(files("oilproof.native")))
FILE = "avx2/pivot.c"
OBJECT = "build/avx2/avx2/pivot.o"
SCHEME = "uov-r3-Ip-classic"

# An edit may leave a loop without an end.
MOST_SECONDS = 120


class Workbench:
    """`contract` is the search in the first column of SCHEME's system; `shipped` is the library."""

    def __init__(self) -> None:
        listed = contracts.contracts([SCHEME], ["avx2"])
        searches = [c for c in listed if c.kernel == "search"]
        self.contract = min(searches, key=lambda c: dict(c.sizes)["start"])
        self.shipped = library_path()
        self._scratch = TemporaryDirectory(prefix="oilproof-")
        self._copy = Path(self._scratch.name, "impl")
        shutil.copytree(SOURCES, self._copy, ignore=shutil.ignore_patterns("build", "lib"))
        self._text = (self._copy / FILE).read_text(encoding="utf-8")
        self._builds = 0

    @classmethod
    def if_possible(cls) -> Self | None:
        """A workbench, or None and a line that says what this machine lacks."""
        if not (is_built() and shutil.which("cc") and shutil.which("make")):
            print("Skipped: this needs the C library, a C compiler and make.")
        elif "avx2" not in backends():
            print("Skipped: this needs an x86-64 processor with AVX2.")
        else:
            return cls()
        return None

    def cryptol(self) -> str:
        """The kernel's specification."""
        text = (model.ROOT / "model" / "parts" / "Leaves.cry").read_text(encoding="utf-8")
        return next(part for part in text.split("\n\n") if "\nsearch :" in part)

    def c(self) -> str:
        """The kernel's source."""
        start = self._text.index("OP_CALLED uint8_t OP_KERNEL(search)")
        return self._text[start : self._text.index("\n}\n", start) + 2]

    def instructions(self, count: int) -> list[str]:
        """The kernel's first instructions, as shipped."""
        image = Image(self.shipped)
        lines, address = [], image.address(self.contract.symbol)
        for _ in range(count):
            instruction = image.decode(address)
            lines.append(str(instruction))
            address += instruction.len
        return lines

    def build(self, old: str, new: str) -> Path:
        """A library of this kernel, in whose source `old` is replaced by `new`."""
        if (count := self.c().count(old)) != 1:
            raise BadInput(f"{old!r} must occur once in the kernel, not {count} times")
        edited = self._text.replace(self.c(), self.c().replace(old, new))
        (self._copy / FILE).write_text(edited, encoding="utf-8")
        (self._copy / OBJECT).unlink(missing_ok=True)
        self._builds += 1
        library = self._copy / f"edit-{self._builds}.so"
        make, cc = (tools.require(name, "install gcc and make") for name in ("make", "cc"))
        self._run(make, "-s", f"PYTHON={sys.executable}", "BUILD=build", "CFLAGS=-O2 -w", OBJECT)
        self._run(cc, "-shared", OBJECT, "-o", library)
        return library

    def run(self, library: Path, columns: Sequence[bytes]) -> list[tuple[bytes, int, bool]]:
        """The mask, the inverse and the flag that a library's kernel gives for each column."""
        width = dict(self.contract.sizes)["width"]
        if any(len(column) > width for column in columns):
            raise BadInput(f"a column has at most {width} bytes")
        request = {
            "library": str(library),
            "symbol": self.contract.symbol,
            "sizes": [size for _, size in self.contract.sizes],
            "trials": [["00" * width, "00", c.ljust(width, b"\0").hex()] for c in columns],
        }
        answers = json.loads(self._run(sys.executable, "-I", replay.__file__, request=request))
        return [(bytes.fromhex(out[0]), int(out[1], 16), bool(flag)) for flag, out in answers]

    def prove(self, library: Path) -> Result:
        """The binary prover's verdict on a library's kernel."""
        (task,) = binary.plan([self.contract], library).tasks
        (result,) = task.run()
        return result

    def _run(self, *command: str | Path, request: object = None) -> str:
        done = subprocess.run(
            command,
            cwd=self._copy,
            input=json.dumps(request),
            capture_output=True,
            text=True,
            timeout=None if request is None else MOST_SECONDS,
        )
        if done.returncode:
            cause = [line for line in done.stderr.splitlines() if "error" in line.lower()]
            raise BadInput(cause[0] if cause else f"the code ended with status {done.returncode}")
        return done.stdout
