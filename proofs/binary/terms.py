"""The normal form of bytes in characteristic 2: equal cells are equal for all inputs.

A byte is a constant plus a sum (XOR) of *terms*. A term is an exact truth table of one or two
*atoms*, and an atom is any cell: an input, or a byte that no rule looks into. Terms over the same
atoms merge, so two nibble look-ups become the field's product with no pattern matching.

A cell is `family << LANE_BITS | lane`. The lanes of an input's family are its bytes. Those of a
sum's family are one expression, with each term's second atom (its *operand*) moved along and its
first (its *scalar*) held fixed. So a row that is treated alike in every byte is stored once.
"""

import marshal
from collections.abc import Hashable, Iterable, Sequence
from functools import reduce

import numpy as np

from oilproof.proofs.binary import tables
from oilproof.proofs.binary.tables import AND, IDENTITY, ZERO, ZERO_PAIR
from oilproof.proofs.binary.values import IS_ZERO, UNDEFINED, Cells, Family, Stop

LANE_BITS = 32
LANE = (1 << LANE_BITS) - 1

# A term is one integer: its operand, its scalar and the number of its table, from the top.
_SCALAR_AT, OPERAND_AT = 24, 88
_TABLE, _SCALAR = (1 << _SCALAR_AT) - 1, (1 << OPERAND_AT - _SCALAR_AT) - 1
NO_SCALAR = 0

# A constant, and a sorted list of terms. Marshalled, that takes half the memory, and in this
# version of the format equal lists are equal bytes.
Sum = tuple[int, bytes]
_FORMAT = 2

# No sum of 8 terms takes more bytes. None of one takes more than the second, and all others do.
_SHORT, ONE_TERM_BYTES = 256, 40


def term(operand: int, scalar: int, table: int) -> int:
    return (operand << OPERAND_AT) + (scalar << _SCALAR_AT) + table


def fields(packed: int) -> tuple[int, int, int]:
    """The operand, the scalar and the table of a term."""
    return packed >> OPERAND_AT, packed >> _SCALAR_AT & _SCALAR, packed & _TABLE


def table_of(packed: int) -> int:
    return packed & _TABLE


def _moved(terms: list[int], lanes: int) -> list[int]:
    by = lanes << OPERAND_AT
    return [each + by for each in terms] if by else terms


def _merged(terms: Sequence[int]) -> list[int]:
    """Sorted terms, with one for each pair of atoms."""
    merged: dict[int, int] = {}
    for each in terms:
        atoms, table = divmod(each, 1 << _SCALAR_AT)
        merged[atoms] = tables.xor(merged[atoms], table) if atoms in merged else table
    return [(a << _SCALAR_AT) + t for a, t in merged.items() if t not in (ZERO, ZERO_PAIR)]


class Store:
    """Every value of some proofs, each kept once. It is a `Domain`."""

    def __init__(self) -> None:
        # By family: a sum's constant and its terms at lane 0, or None for an atom's.
        self._sums: list[Sum | None] = [None]
        self._families: dict[Hashable, int] = {}
        self._conjunctions: dict[int, frozenset[int]] = {}
        self._views: dict[int, tuple[int, int]] = {}
        self._distributions: dict[tuple[int, int], int] = {}
        self._xors: dict[tuple[int, int, int], int] = {}
        self.size = 0

    def _family(self, key: Hashable, total: Sum | None) -> int:
        """The cell of lane 0."""
        if (cell := self._families.get(key)) is None:
            cell = self._families[key] = len(self._sums) << LANE_BITS
            self._sums.append(total)
            self.size += 500 + (len(total[1]) if total else 0)
        return cell

    def atom(self, name: Hashable) -> int:
        """The first of some bytes of which nothing is known, but that one name gives the same."""
        return self._family(("atoms", name), None)

    def atoms(self, name: Hashable, length: int) -> Cells:
        return self.atom(name) + np.arange(length)

    def parts(self, cell: int) -> tuple[int, Sequence[int]]:
        """The constant and the terms of a cell that is not negative."""
        if cell < 256:
            return cell, ()
        if (total := self._sums[cell >> LANE_BITS]) is None:
            return 0, (term(cell, NO_SCALAR, IDENTITY),)
        return total[0], _moved(marshal.loads(total[1]), cell & LANE)

    def conjuncts(self, cell: int) -> frozenset[int]:
        """The flags whose AND is this flag."""
        return self._conjunctions.get(cell) or frozenset([cell])

    def total(self, cells: Iterable[int], more: Iterable[int] = ()) -> int:
        """The sum of some cells, and of some terms whose tables are 0 at 0."""
        constant, terms = 0, list(more)
        for cell in cells:
            if cell < 0:
                return UNDEFINED
            offset, own = self.parts(cell)
            constant ^= offset
            terms += own
        terms.sort()
        if len({each >> _SCALAR_AT for each in terms}) < len(terms):
            terms = _merged(terms)
        if len(terms) < 2:
            return self._term(constant, *fields(terms[0])) if terms else constant
        lane = terms[0] >> OPERAND_AT & LANE
        return self._sum(constant, _moved(terms, -lane)) + lane

    def _sum(self, constant: int, terms: list[int]) -> int:
        total = (constant, marshal.dumps(terms, _FORMAT))
        return self._family(total, total)

    def _term(self, constant: int, operand: int, scalar: int, table: int) -> int:
        if table == IDENTITY and not constant:
            return operand
        return self._sum(constant, [term(operand & ~LANE, scalar, table)]) + (operand & LANE)

    def view(self, cell: int) -> tuple[int, int]:
        """A table and an atom, of which a cell that is not negative is table(atom)."""
        if cell < 256:
            return tables.plus(ZERO, cell), 0
        lane = cell & LANE
        if (found := self._views.get(cell - lane)) is None:
            found = (IDENTITY, cell - lane)
            if total := self._sums[cell >> LANE_BITS]:
                constant, terms = total[0], marshal.loads(total[1])
                operand, scalar, table = fields(terms[0])
                if len(terms) > 1 or scalar != NO_SCALAR:
                    table, operand = IDENTITY, self._sum(0, terms) if constant else found[1]
                found = (tables.plus(table, constant), operand)
            self._views[cell - lane] = found
        return found[0], found[1] + lane

    def xor(self, a: int, b: int) -> int:
        if a > b:
            a, b = b, a
        if a <= 0:
            return UNDEFINED if a else b
        if b < 256 or a == b:
            return a ^ b
        # A sum moves along with its summands, so it is worked out once for all lanes.
        lane = b & LANE
        key = (a >> LANE_BITS, a - lane if a > 255 else a, b - lane)
        if (found := self._xors.get(key)) is not None:
            return found + lane
        result = self.total((a, b))
        if result > 255:
            self._xors[key] = result - lane
        return result

    def apply(self, table: bytes, a: int) -> int:
        return self.image(tables.number(table), a)

    def image(self, table: int, a: int) -> int:
        """`apply`, for a table that is given by its number."""
        if a < 256:
            return tables.entries(table)[a] if a >= 0 else UNDEFINED
        inner, atom = self.view(a)
        if atom in self._conjunctions:
            return self._unary(tables.on_flags(tables.after(table, inner)), atom)
        if tables.is_linear(table) and (pieces := self._pieces(a)):
            return reduce(self.xor, (self.image(table, piece) for piece in pieces))
        if tables.is_linear(table) and (image := self._distributed(table, a)) != UNDEFINED:
            return image
        return self._unary(tables.after(table, inner), atom)

    def _distributed(self, table: int, cell: int) -> int:
        """A linear map on each term of a sum of products, if some product lies in one nibble.

        That is how two sums that have shared their bytes come apart. Elsewhere it gives UNDEFINED.
        """
        if self._sums[cell >> LANE_BITS] is None:
            return UNDEFINED
        lane = cell & LANE
        if (found := self._distributions.get(key := (table, cell - lane))) is None:
            (constant, terms), found = self.parts(cell), UNDEFINED
            own = set(map(table_of, terms))
            products = len(terms) > 1 and all(map(tables.is_pair, own))
            if products and any(tables.bits(each) in (0x0F, 0xF0) for each in own):
                images = {each: tables.after(table, each) for each in own}
                mapped = [each - table_of(each) + images[table_of(each)] for each in terms]
                kept = [each for each in mapped if table_of(each) != ZERO_PAIR]
                found = self.total([tables.entries(table)[constant]], kept)
            found = self._distributions[key] = found - lane * (found > 255)
        return found + lane * (found > 255)

    def _unary(self, table: int, atom: int) -> int:
        constant = tables.entries(table)[0]
        table = tables.plus(table, constant)
        return constant if table == ZERO else self._term(constant, atom, NO_SCALAR, table)

    def _pieces(self, cell: int) -> list[int]:
        """The summands of a byte that is put together from separate bits, or else nothing."""
        total = self._sums[cell >> LANE_BITS]
        if total is None or len(total[1]) > _SHORT or len(terms := marshal.loads(total[1])) < 2:
            return []
        pieces, used = [total[0]], 0
        for operand, scalar, table in map(fields, terms):
            if scalar != NO_SCALAR or used & tables.bits(table):
                return []
            used |= tables.bits(table)
            pieces.append(self._term(0, operand + (cell & LANE), NO_SCALAR, table))
        return pieces

    def pair(self, table: bytes, a: int, b: int) -> int:
        return self.product(tables.number(table), a, b)

    def product(self, table: int, a: int, b: int) -> int:
        """`pair`, for a table that is given by its number."""
        if a < 0 or b < 0:
            return UNDEFINED
        if a < 256:
            return self.image(tables.row(table, a), b)
        if b < 256:
            return self.image(tables.column(table, b), a)
        (first, scalar), (second, operand) = self.view(a), self.view(b)
        if scalar == operand:
            return self.image(tables.diagonal(table, first, second), scalar)
        table = tables.substituted(table, first, second)
        reads_scalar, reads_operand = tables.reads(table)
        if not reads_scalar:
            return self.image(tables.row(table, 0), operand)
        if not reads_operand:
            return self.image(tables.column(table, 0), scalar)
        constant = tables.entries(table)[0]
        return self._term(constant, operand, scalar, tables.plus(table, constant))

    def is_flag(self, cell: int) -> bool:
        """Whether a cell is known to be 0 or 255."""
        table, atom = self.view(cell)
        if atom in self._conjunctions:
            return {tables.entries(table)[0], tables.entries(table)[255]} <= {0, 255}
        return tables.is_flag(table)

    def _bits(self, cell: int) -> int:
        if self._sums[cell >> LANE_BITS] is None:
            return 255
        pieces = self._pieces(cell) or [cell]
        return reduce(int.__or__, (tables.bits(self.view(piece)[0]) for piece in pieces))

    def _excludes(self, masked: int, other: int) -> bool:
        """Whether one byte is under a mask that asks for each byte in the other's sum to be 0."""
        total = self._sums[masked >> LANE_BITS]
        if total is None or total[0] or len(total[1]) > _SHORT:
            return False
        (_, mask, table), *more = map(fields, self.parts(masked)[1])
        if more or table != AND:
            return False
        flags, (constant, terms) = self.conjuncts(mask), self.parts(other)
        return not constant and all(
            table in (AND, IDENTITY) and self.apply(IS_ZERO, operand) in flags
            for operand, _, table in map(fields, terms)
        )

    def conjoin(self, a: int, b: int) -> int:
        if a == 0 or b == 0:
            return 0
        if a < 256 or b < 256 or self.view(a)[1] == self.view(b)[1]:
            return self.product(AND, a, b)
        flags = self.is_flag(a), self.is_flag(b)
        if all(flags):
            members = self.conjuncts(a) | self.conjuncts(b)
            cell = self._family(members, None)
            self._conjunctions[cell] = members
            return cell
        if not self._bits(a) & self._bits(b) or self._excludes(a, b) or self._excludes(b, a):
            return 0
        # Bits of a byte choose among the images of a scalar. Over one pair of atoms they add up.
        mask, other = (a, b) if flags[0] else (b, a)
        if tables.is_bit_mask(self.view(mask)[0]):
            return self.product(AND, other, mask)
        # AND commutes, so the roles are fixed here: the scalar is the flag, or the older cell.
        if flags[1] or not flags[0] and b < a:
            a, b = b, a
        return self._term(0, b, a, AND)

    def _two_keys(self, key: Sequence[int]) -> list[list[int]]:
        """Two keys of one atom each, whose sum is this one."""
        halves: dict[int, list[int]] = {}
        constants, sums = zip(*map(self.parts, key), strict=True)
        for place, terms in enumerate(sums):
            for operand, scalar, table in map(fields, terms):
                half = halves.setdefault(operand, [0] * len(key))
                if scalar != NO_SCALAR or len(halves) > 2 or self.view(operand)[1] != operand:
                    raise Stop("a look-up in a table that is made of several unknown bytes")
                half[place] = self._term(0, operand, NO_SCALAR, table)
        first, second = halves.values()
        return [list(map(self.xor, first, constants)), second]

    def lookup(self, family: Family, key: Sequence[int], cells: Sequence[int]) -> list[int]:
        if min(key) < 0:
            return [UNDEFINED] * len(cells)
        views = [self.view(cell) for cell in key]
        scalars = {atom for _, atom in views} - {0}
        if len(scalars) > 1:
            halves = (self.lookup(family, half, cells) for half in self._two_keys(key))
            return list(map(self.xor, *halves))
        table = tables.of_family(family, tuple(table for table, _ in views))
        scalar = scalars.pop() if scalars else 0
        return [self.product(table, scalar, cell) for cell in cells]
