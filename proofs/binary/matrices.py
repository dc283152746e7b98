"""The bytes of a counterexample as blocks of hex, with a line for each row in memory."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from oilproof.proofs.binary.values import Cells

_MOST_ROWS, _MOST_BYTES = 12, 28


def block(label: str, rows: Cells, other: Cells | None = None) -> list[str]:
    """A large block keeps its corners. A * marks each byte that differs from the `other` block.

    >>> print(*block("got `x`", np.eye(2, 40, 20, int), np.zeros((2, 40), int)), sep="\\n")
    got `x`, 2 rows of 40 bytes:
        0: 00 00 00 00 00 00 00 00 00 00 00 00 00 00 .. 01*.. 00 00 00 00 00 00 00 00 00 00 00 00 00
        1: 00 00 00 00 00 00 00 00 00 00 00 00 00 00 .. 00 .. 00 00 00 00 00 00 00 00 00 00 00 00 00
    """
    differs = np.zeros(rows.shape, bool) if other is None else rows != other
    if rows.shape[1] == 1:
        rows, differs = rows.T, differs.T
    count, width = rows.shape
    first_row, first_column = divmod(int(differs.argmax()), width)
    columns = list(_kept(width, _MOST_BYTES, first_column))

    def line(r: int) -> str:
        cells = (".. " if k < 0 else f"{rows[r, k]:02x}{' *'[int(differs[r, k])]}" for k in columns)
        return f"{r:5}: {''.join(cells).rstrip()}"

    size = f"{count} rows of " * (count > 1) + f"{width} byte{'s' * (width > 1)}"
    lines = ("   .." if r < 0 else line(r) for r in _kept(count, _MOST_ROWS, first_row))
    return [f"{label}, {size}:", *lines]


def _kept(count: int, most: int, wanted: int) -> Iterator[int]:
    """The indices at both ends and the wanted one, with -1 for each gap."""
    head = count if count <= most else most // 2
    kept = sorted({*range(head), wanted, *range(count - head + 1, count)})
    for before, index in pairwise([-1, *kept]):
        if index > before + 1:
            yield -1
        yield index
