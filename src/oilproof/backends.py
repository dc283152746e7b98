"""The back ends of the C library, from impl/backends.txt, whose head explains the columns.

This module needs only the standard library: the build of the C library reads it too.

>>> BACKENDS["gfni"].folders, BACKENDS["gfni"].multiplier_bytes
(('gfni', 'avx2'), 8)
"""

import re
from dataclasses import dataclass
from pathlib import Path

from oilproof.errors import BadInput

TABLE = Path(__file__).parent / "native" / "backends.txt"

_MULTIPLIER_BYTES = {"bits": 8, "nibbles": 32, "matrix": 8}
_NAME, _FEATURE = "[a-z][a-z0-9]*", "[a-z0-9][a-z0-9.]*"
_CELLS = (_NAME, "|".join(_MULTIPLIER_BYTES), f"-|{_FEATURE}(?:,{_FEATURE})*", f"-|{_NAME}")
_ROW = re.compile(r"[ \t]+".join(f"({cell})" for cell in _CELLS))

# The other values of `--impl` and of oilproof_backend, and the other folders of impl.
_RESERVED = {"sage", "cryptol", "fastest"}
_RESERVED |= {"build", "circulant", "include", "kernels", "lib", "schemes", "timer", "vaes"}


@dataclass(frozen=True)
class Backend:
    """One row. `folders` hold its code: its own, and then any that it borrows from."""

    name: str
    number: int
    multiplier: str
    features: tuple[str, ...]
    folders: tuple[str, ...]

    @property
    def multiplier_bytes(self) -> int:
        return _MULTIPLIER_BYTES[self.multiplier]

    @property
    def vector_bits(self) -> int:
        """The width of its keystream: 0 if that is libcrypto's on every CPU."""
        return 512 if "avx512bw" in self.features else 256 * ("avx2" in self.features)

    def files(self, sources: Path, pattern: str) -> list[Path]:
        """Its files that match a pattern. Its own hide borrowed ones of the same name."""
        found = (path for folder in self.folders[::-1] for path in (sources / folder).glob(pattern))
        return [path for _, path in sorted({path.name: path for path in found}.items())]


def _row(line: str, earlier: dict[str, Backend]) -> Backend:
    if not (row := _ROW.fullmatch(line)):
        raise BadInput(
            f"a row is a name in lower case, a multiplier ({', '.join(_MULTIPLIER_BYTES)}), "
            "features with commas between them, and a back end to borrow from, with - for none"
        )
    name, multiplier, features, lender = row.groups()
    if name in earlier or name in _RESERVED:
        raise BadInput(f"the name {name} is taken")
    if lender != "-" and (lender not in earlier or earlier[lender].folders != (lender,)):
        raise BadInput(f"{lender} is not an earlier back end with all of its own code")
    needed = () if features == "-" else tuple(features.split(","))
    folders = (name,) if lender == "-" else (name, lender)
    return Backend(name, len(earlier) + 1, multiplier, needed, folders)


def read(table: Path) -> dict[str, Backend]:
    """The rows by name, from the slowest to the fastest."""
    rows: dict[str, Backend] = {}
    text = table.read_text(encoding="utf-8-sig", errors="replace")
    for place, line in enumerate(text.split("\n"), 1):
        if line := line.partition("#")[0].strip(" \t"):
            try:
                row = _row(line, rows)
            except BadInput as error:
                raise BadInput(f"{table.name}, line {place}: {error}") from None
            rows[row.name] = row
    if not rows:
        raise BadInput(f"{table.name} has no row")
    return rows


BACKENDS = read(TABLE)
