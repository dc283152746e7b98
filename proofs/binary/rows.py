"""Sums and products of whole rows of cells, at the cost of one byte for each run of lanes."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from oilproof.proofs.binary import tables
from oilproof.proofs.binary.terms import OPERAND_AT, Store, term
from oilproof.proofs.binary.values import Cells, Stop


def defined(cells: Cells) -> Cells:
    if cells.size and cells.min() < 0:
        raise Stop("arithmetic on bytes that are not initialised")
    return cells


def runs(rows: Cells) -> list[tuple[int, int]]:
    """The spans of columns in which each row holds one constant, or successive lanes."""
    width = defined(rows).shape[1]
    if width < 2:
        return [(0, 1)] * width
    before = rows[:, :-1]
    differs = rows[:, 1:] - before != (before > 255)
    breaks = (np.flatnonzero(differs.any(axis=0)) + 1).tolist() if differs.any() else []
    return list(pairwise([0, *breaks, width]))


def _fill(out: Cells, span: tuple[int, int], first: int) -> None:
    start, end = span
    out[start:end] = first if first < 256 else np.arange(first, first + end - start)


def add(store: Store, rows: Sequence[Cells]) -> Cells:
    """The sum of one or more rows of equal width."""
    stacked = np.array(rows)
    out = np.empty(stacked.shape[1], np.int64)
    for span in runs(stacked):
        cells = stacked[:, span[0]].tolist()
        _fill(out, span, store.xor(*cells) if len(cells) == 2 else store.total(cells))
    return out


class Product:
    """A product of a scalar and a byte, whose table is 0 where either factor is."""

    def __init__(self, store: Store, table: int) -> None:
        assert tables.row(table, 0) == tables.column(table, 0) == tables.ZERO
        self.store, self.table = store, table
        self._sums: dict[tuple[int, bytes, bytes], int] = {}
        self._factors: dict[int, int] = {}

    def _factors_of(self, scalars: list[int]) -> list[int]:
        """For each scalar, its term less the operand. A constant has none, and gives 0."""
        known = self._factors
        for scalar in set(scalars).difference(known):
            inner, atom = self.store.view(scalar)
            table = tables.substituted(self.table, inner, tables.IDENTITY) if atom else 0
            known[scalar] = term(0, atom, table)
        return list(map(known.__getitem__, scalars))

    def sums(self, outs: Cells, lists: Cells, column: Cells) -> Iterator[int]:
        """Each of `outs` plus its scalars times the column, less the products with a constant."""
        name = column.tobytes()
        operands = [cell << OPERAND_AT if cell > 255 else 0 for cell in column.tolist()]
        for out, scalars in zip(outs.tolist(), lists, strict=True):
            if (key := (out, scalars.tobytes(), name)) not in self._sums:
                if len(column) == 2:
                    cells, terms = self._of_two(scalars.tolist(), column.tolist()), []
                else:
                    pairs = zip(operands, self._factors_of(scalars.tolist()), strict=True)
                    cells, terms = [], [a + b for a, b in pairs if a and b]
                self._sums[key] = self.store.total([out, *cells], terms)
                self.store.size += 2 * len(name)
            yield self._sums[key]

    def _of_two(self, scalars: list[int], column: list[int]) -> list[int]:
        """They may be one nibble in both its places, as in `spread`: the store merges those."""
        pairs = zip(scalars, column, strict=True)
        return [self.store.product(self.table, a, b) for a, b in pairs if min(a, b) > 255]


class Matrix:
    """Rows that are to be scaled and summed."""

    def __init__(self, product: Product, rows: Cells) -> None:
        self._product, self._rows, self._runs = product, rows, runs(rows)
        self._has_constants = _has_constants(rows[:, [start for start, _ in self._runs]])

    def combine(self, outs: Cells, scalars: Cells) -> Cells:
        """Each row of `outs`, plus the sum of each of its scalars times a row of the matrix."""
        store, table, rows = self._product.store, self._product.table, self._rows
        lists = defined(scalars).reshape(len(outs), len(rows))
        if rows.shape == (1, 1):
            cells = [[store.product(table, scalar, rows.item())] for (scalar,) in lists.tolist()]
            return add(store, [outs.ravel(), np.ravel(cells)])[:, None]
        if len(rows) <= 2 and len(self._runs) > 1:
            # Elimination would make a sum for each entry at each step. A name for the whole row is
            # as exact, and loses nothing where the code and the Cryptol take the same step.
            step, pairs = (table, rows.tobytes()), zip(defined(outs), lists.tolist(), strict=True)
            names = [store.atom((step, out.tobytes(), *own)) for out, own in pairs]
            return np.add.outer(names, np.arange(rows.shape[1]))
        ends = {end for span in self._runs + runs(outs) for end in span}
        results = np.empty_like(outs)
        for span in pairwise(sorted(ends)):
            firsts = self._product.sums(outs[:, span[0]], lists, rows[:, span[0]])
            for result, first in zip(results, firsts, strict=True):
                _fill(result, span, first)
        self._add_constants(results, lists)
        return results

    def _add_constants(self, results: Cells, scalars: Cells) -> None:
        """A constant factor makes a term of one atom, which need not move with the lanes."""
        store, rows = self._product.store, self._rows
        if self._has_constants or _has_constants(scalars):
            for r, k in np.argwhere(scalars).tolist():
                scalar = int(scalars[r, k])
                for j, cell in enumerate(rows[k].tolist()):
                    if scalar < 256 or cell < 256:
                        more = store.product(self._product.table, scalar, cell)
                        results[r, j] = store.xor(int(results[r, j]), more)


def _has_constants(cells: Cells) -> bool:
    return bool(cells[cells < 256].any())


class Mask:
    """A row that chooses bytes of columns."""

    def __init__(self, store: Store, mask: Cells) -> None:
        self._store, self._chosen = store, np.flatnonzero(defined(mask))
        self._mask = mask[self._chosen].tolist()
        self._factors = [
            term(0, cell, tables.AND) if cell > 255 and store.is_flag(cell) else 0
            for cell in self._mask
        ]

    def sum(self, column: Cells) -> int:
        """The sum of the bytes of a column, each ANDed with that of the mask."""
        terms, others = [], []
        cells = column[self._chosen].tolist()
        for mask, factor, cell in zip(self._mask, self._factors, cells, strict=True):
            if factor and cell > 255:
                terms.append((cell << OPERAND_AT) + factor)
            else:
                others.append(self._store.conjoin(mask, cell))
        return self._store.total(others, terms)
