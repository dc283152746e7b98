"""The normal form of terms.py, for code that was not written to be proved.

It adds two things. An atom has a *span*, the subspace in which its values lie, and its tables are
only read there. And a table of two atoms stays *open* until it is a product in the field: further
steps on the same two atoms go into the table, so logarithms and carries need no rule of their own.
"""

import marshal
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cache, reduce

import numpy as np

from oilproof.proofs.binary import rows, tables, terms
from oilproof.proofs.binary.tables import AND, IDENTITY, ZERO, ZERO_PAIR
from oilproof.proofs.binary.terms import LANE, LANE_BITS, NO_SCALAR, fields, term
from oilproof.proofs.binary.values import Cells, Stop, unary
from oilproof.proofs.foreign.field import Field

# A table of two atoms: the table, the scalar and the operand.
Pair = tuple[int, int, int]

_FIRST = tables.number(bytes(np.repeat(np.arange(256, dtype=np.uint8), 256)))
_SECOND = tables.number(bytes(range(256)) * 256)
_MASKS = [tables.row(AND, mask) for mask in range(256)]

# A sum of this many bytes, about 130 terms, becomes one term when it gains another. Otherwise an
# unused lane that is never cleared would cost the square of its length.
_LONG = 3000

# The terms that one proof may rewrite. Wrong code can nest its sums without end.
_MOST_MOVED = 60_000_000


@cache
def _projection(values: frozenset[int]) -> int:
    """A linear table that leaves the span of some values alone, and maps every byte into it."""
    basis: dict[int, int] = {}

    def image(a: int) -> int:
        return reduce(int.__xor__, (vector for bit, vector in basis.items() if a & bit), 0)

    for value in values:
        if new := value ^ image(value):
            bit = new & -new
            basis = {b: vector ^ new if vector & bit else vector for b, vector in basis.items()}
            basis[bit] = new
    return tables.number(unary(image))


@cache
def _span(numbers: frozenset[int], constant: int) -> int:
    """The projection onto the span of a constant and of the entries of some tables."""
    return _projection(frozenset([constant]).union(*map(_entries, numbers)))


@cache
def _entries(table: int) -> frozenset[int]:
    return frozenset(tables.entries(table))


@cache
def _both(table: int, first: int, second: int) -> int:
    """The table of table(first(a, b), second(a, b))."""
    square = tables.array(table).reshape(256, 256)
    return tables.number(square[tables.array(first), tables.array(second)].tobytes())


@cache
def _is_product(field: Field, table: int) -> bool:
    """Whether each element of the table is a function of the scalar times one of the operand's."""
    places = [tables.array(place) for place in field.places]
    squares = (place[tables.array(table)].reshape(256, 256) for place in places)
    return all(
        any(
            np.array_equal(square, field.times[square[:, 1 << field.bits * k, None], place])
            for k, place in enumerate(places)
        )
        for square in squares
    )


@cache
def _support(table: int) -> int:
    """The table of the flag that a table of two bytes is not all 0 at this first byte."""
    rows = tables.array(table).reshape(256, 256).any(axis=1)
    return tables.number((255 * rows).astype(np.uint8).tobytes())


class Store(terms.Store):
    def __init__(self, field: Field) -> None:
        super().__init__()
        self.field, self._multiplication = field, rows.Product(self, field.product)
        self._spans: dict[int, int] = {}
        self._narrow: dict[int, tuple[int, int]] = {}
        self._singles: dict[int, tuple[int, int, int, int]] = {}
        self._pairs: dict[int, Pair | None] = {}
        self._images: dict[tuple[int, int], tuple[int, int]] = {}
        self._products: dict[tuple[int, int, int], tuple[int, int]] = {}
        self._spread: dict[int, int] = {}
        self._moved = 0
        self._sources: dict[int, frozenset[int]] = {}

    def is_input(self, cell: int) -> bool:
        return self._sums[cell >> LANE_BITS] is None

    def span(self, atom: int) -> int:
        """The projection onto an atom's span."""
        if (found := self._spans.get(family := atom >> LANE_BITS)) is None:
            found = IDENTITY
            if total := self._sums[family]:
                found = _span(frozenset(map(terms.table_of, marshal.loads(total[1]))), total[0])
            self._spans[family] = found
        return found

    def view(self, cell: int) -> tuple[int, int]:
        if cell < 256:
            return super().view(cell)
        lane = cell & LANE
        if (found := self._narrow.get(cell - lane)) is None:
            table, atom = super().view(cell - lane)
            found = self._narrow[cell - lane] = tables.after(table, self.span(atom)), atom
        return found[0], found[1] + lane

    def _length(self, cell: int) -> int:
        """The bytes that the terms of a sum take."""
        total = self._sums[cell >> LANE_BITS]
        return len(total[1]) if total else 0

    def _single(self, cell: int) -> tuple[int, int, int, int] | None:
        """The constant, the operand, the scalar and the table of a sum of one term."""
        if not 0 < self._length(cell) <= terms.ONE_TERM_BYTES:
            return None
        lane = cell & LANE
        if (found := self._singles.get(cell - lane)) is None:
            constant, (only,) = self.parts(cell - lane)
            found = self._singles[cell - lane] = constant, *fields(only)
        return found[0], found[1] + lane, found[2], found[3]

    def _open(self, cell: int) -> Pair | None:
        """A cell as a table of two atoms, if it is an open one or a table of that."""
        if (family := cell >> LANE_BITS) not in self._pairs:
            self._pairs[family] = None
            if single := self._single(family << LANE_BITS):
                constant, operand, scalar, table = single
                if scalar == NO_SCALAR and (inner := self._open(operand)):
                    table, scalar, operand = tables.after(table, inner[0]), *inner[1:]
                    self._pairs[family] = tables.plus(table, constant), scalar, operand
                elif scalar != NO_SCALAR and not _is_product(self.field, table):
                    self._pairs[family] = tables.plus(table, constant), scalar, operand
        found = self._pairs[family]
        return found and (found[0], found[1], found[2] + (cell & LANE))

    def _over(self, cell: int, scalar: int, operand: int) -> int | None:
        """The table of a cell over two atoms, if it is made of no others."""
        if (pair := self._open(cell)) and pair[1:] == (scalar, operand):
            return pair[0]
        table, atom = self.view(cell)
        side = _FIRST if atom == scalar else _SECOND if atom == operand else None
        return None if side is None else tables.after(table, side)

    def _of_pair(self, table: int, scalar: int, operand: int) -> int:
        constant = tables.entries(table)[0]
        table = tables.plus(table, constant)
        return constant if table == ZERO_PAIR else self._term(constant, operand, scalar, table)

    def _unary(self, table: int, atom: int) -> int:
        return atom if table == self.span(atom) else super()._unary(table, atom)

    def total(self, cells: Iterable[int], more: Iterable[int] = ()) -> int:
        cells = tuple(cells)
        if len(cells) != 2 or more or min(cells) < 256:
            return super().total(cells, more)
        if not any(map(self._of_sum, cells)):
            short, long = sorted(cells, key=self._length)
            if self._length(short) <= terms.ONE_TERM_BYTES and self._length(long) > _LONG:
                return super().total([short], [term(long, NO_SCALAR, self.span(long))])
            return super().total(cells)
        (first, atom), (second, other) = map(self.view, cells)
        if atom == other:
            return self._unary(tables.xor(first, second), atom)
        pairs = list(map(self._open, cells))
        one_pair = pairs[0] and pairs[1] and pairs[0][1:] == pairs[1][1:]
        # The two parts of a shifted word stay as they are, to be taken apart again.
        if not one_pair and not tables.bits(first) & tables.bits(second):
            return super().total(cells)
        return super().total(
            self._of_pair(*p) if p else c for c, p in zip(cells, pairs, strict=True)
        )

    def _of_sum(self, cell: int) -> bool:
        """Whether a cell is a table of a sum, which is not to be opened for the sake of another."""
        single = self._single(cell)
        return bool(single and single[2] == NO_SCALAR and not self.is_input(single[1]))

    def image(self, table: int, a: int) -> int:
        if a < 256:
            return super().image(table, a)
        lane = a & LANE
        if (found := self._images.get(key := (table, a - lane))) is None:
            cell = super().image(table, a)
            found = self._images[key] = (cell - lane, 1) if cell > 255 else (cell, 0)
        return found[0] + lane * found[1]

    def product(self, table: int, a: int, b: int) -> int:
        if a < 256 or b < 256:
            return super().product(table, a, b)
        lane = b & LANE
        if (found := self._products.get(key := (table, a, b - lane))) and lane != found[1]:
            return found[0] + lane
        scalar, operand = self.view(a)[1], self.view(b)[1]
        if pair := scalar != operand and (self._open(a) or self._open(b)):
            first, second = self._over(a, *pair[1:]), self._over(b, *pair[1:])
            if first is not None and second is not None:
                return self._of_pair(_both(table, first, second), *pair[1:])
        cell = super().product(table, a, b)
        single = self._single(cell) if cell > 255 and not pair else None
        if single and single[1:3] == (operand, scalar) and operand != scalar:
            # It is a term of both atoms. So it is at every other lane, but where they are one.
            self._products[key] = cell - lane, scalar - operand + lane
        return cell

    def conjoin(self, a: int, b: int) -> int:
        if min(a, b) < 256:
            if a == 0 or b == 0:
                return 0
            if 0 < b < 256:
                return self.image(_MASKS[b], a)
        else:
            first, second = self.view(a)[0], self.view(b)[0]
            if not tables.bits(first) & tables.bits(second):
                return 0
            # AND commutes, so the roles are fixed here: the scalar is the flag, or the older cell.
            if (not tables.is_flag(second), b) < (not tables.is_flag(first), a):
                a, b = b, a
        return self.product(AND, a, b)

    def implies(self, flag: int, other: int) -> bool:
        """Whether one flag is seen to be 255 wherever a flag of at most two atoms is."""
        (table, atom), (wanted, source) = self.view(flag), self.view(other)
        if atom != source:
            single = self._single(atom) if atom else None
            if not single or single[2] == NO_SCALAR:
                return False
            if (over := self._over(other, single[2], single[1])) is None:
                return False
            table = tables.after(table, tables.plus(single[3], single[0]))
            return _both(AND, table, over) == table
        return tables.diagonal(AND, table, wanted) == table

    def choose(self, condition: int, a: int, b: int) -> int:
        """`values.choose`, which is just a if each term that differs is 0 without the condition."""
        if (change := self.xor(a, b)) > 255:
            constant, own = self.parts(self.spread(change))
            flags = (s and self.image(_support(t), s) for _, s, t in map(fields, own))
            if not constant and all(flag and self.implies(flag, condition) for flag in flags):
                return a
        return self.xor(b, self.conjoin(condition, change))

    def spread(self, cell: int) -> int:
        """The same value, with its linear tables of sums and tables of open ones moved inside."""
        if cell not in self._spread:
            self._spread[cell] = self._moved_inside(cell)
        return self._spread[cell]

    def _moved_inside(self, cell: int) -> int:
        constant, own = self.parts(cell)
        cells, kept = [constant], []
        for each in own:
            operand, scalar, table = fields(each)
            if scalar != NO_SCALAR or not self.spreads(table, operand):
                kept.append(each)
                continue
            if pair := self._open(operand):
                cells.append(self._of_pair(tables.after(table, pair[0]), *pair[1:]))
                continue
            offset, inner = self.parts(self.spread(operand))
            cells.append(tables.entries(table)[offset])
            moved = ((o, s, tables.after(table, t)) for o, s, t in map(fields, inner))
            kept += [term(o, s, t) for o, s, t in moved if t not in (ZERO, ZERO_PAIR)]
        self._moved += len(kept)
        if self._moved > _MOST_MOVED:
            raise Stop("its sums grow too long to compare")
        return terms.Store.total(self, cells, kept)

    def spreads(self, table: int, operand: int) -> bool:
        return not self.is_input(operand) and bool(tables.is_linear(table) or self._open(operand))

    def elements(self, cells: Cells) -> Cells:
        """Each element of some bytes, in order, in a cell of its own."""
        if len(self.field.places) == 1:
            return cells
        return np.array([self.image(p, cell) for cell in cells.tolist() for p in self.field.places])

    def apart(self, name: Hashable, length: int) -> Cells:
        """Unknown bytes in which each element is of an atom of its own, named (name, k)."""
        masks = enumerate(self.field.order - 1 << k for k in range(0, 8, self.field.bits))
        parts = [
            [self.conjoin(cell, mask) for cell in self.atoms((name, k), length).tolist()]
            for k, mask in masks
        ]
        return np.array(list(map(self.total, zip(*parts, strict=True))))

    def matrix(self, cells: Cells) -> "Matrix":
        return Matrix(self._multiplication, cells)

    def sources(self, cell: int) -> frozenset[int]:
        """The first cells of the families of inputs of which a cell is made."""
        if (first := cell & ~LANE) not in self._sources:
            own = () if self.is_input(cell) else self.parts(cell)[1]
            atoms = {atom & ~LANE: atom for each in own for atom in fields(each)[:2] if atom}
            inner = [self.sources(atom) for atom in atoms.values()]
            self._sources[first] = frozenset().union(*inner) if own else frozenset([first])
        return self._sources[first]

    def value(self, cell: int, inputs: Mapping[int, Sequence[int]], known: dict[int, int]) -> int:
        """A cell's byte, given those of each of its sources. `known` grows with what is found."""
        if cell > 255 and self.is_input(cell):
            return inputs[cell & ~LANE][cell & LANE]
        if cell not in known:
            total, own = self.parts(cell)
            for operand, scalar, table in map(fields, own):
                high, low = self.value(scalar, inputs, known), self.value(operand, inputs, known)
                total ^= tables.entries(table)[256 * high + low]
            known[cell] = total
        return known[cell]


class Matrix:
    """Rows of cells that are to be scaled and summed. No result is a mere name."""

    def __init__(self, product: rows.Product, cells: Cells) -> None:
        self._product, self._cells, self.shape = product, rows.defined(cells), cells.shape
        self._constant = cells.max() < 256
        self._rows = None if self._constant or len(cells) == 1 else rows.Matrix(product, cells)

    def combine(self, scalars: Cells) -> Cells:
        store, table, cells = self._product.store, self._product.table, self._cells
        if self._rows:
            return np.asarray(self._rows.combine(np.zeros_like(cells[:1]), scalars)[0])
        if self._constant and rows.defined(scalars).max() < 256:
            return tables.combination(table, scalars, cells).astype(np.int64)
        pairs = zip(scalars.tolist(), cells.tolist(), strict=True)
        return rows.add(
            store, [np.array([store.product(table, s, c) for c in r]) for s, r in pairs]
        )
