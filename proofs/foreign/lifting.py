"""From the tables of a cell to sums and products of field elements. Each step is an identity.

A table of two bytes is factored into a few products f(a) * g(b). A table of one byte becomes a sum
of its elements, their squares and products, or else of functions that the ring is told by table.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cache
from itertools import product
from typing import Generic, Protocol, TypeVar

import numpy as np

from oilproof.proofs.binary import tables
from oilproof.proofs.binary.terms import NO_SCALAR, fields
from oilproof.proofs.binary.values import Octets, Stop
from oilproof.proofs.foreign.field import Field
from oilproof.proofs.foreign.store import Store

_MOST_RANK = 16

T = TypeVar("T")

# A sum of products: each has a coefficient, and for some elements of the byte a function of it.
Shape = tuple[tuple[int, tuple[tuple[int, bytes], ...]], ...]


class Ring(Protocol[T]):
    def constant(self, value: int) -> T: ...

    def variable(self, name: Hashable) -> T: ...

    def apply(self, function: bytes, x: T) -> T:
        """A function of one element. It is 0 at 0, and its first other value is 1."""

    def scaled(self, coefficient: int, x: T) -> T:
        """A multiple, which will only be a factor."""

    def dot(self, lefts: Sequence[T], rights: Sequence[T]) -> T:
        """The sum of the product of each pair."""


def _factored(field: Field, square: Octets) -> Iterator[tuple[Octets, Octets]]:
    """Columns and rows, whose products add up to a matrix. The first entry of a row is 1."""
    while square.any():
        i, j = divmod(int(np.argmax(square != 0)), square.shape[1])
        column, row = square[:, j], field.times[field.inverses[square[i, j]]][square[i]]
        yield column, row
        square = square ^ field.times[column[:, None], row]


@cache
def _products(field: Field, table: int, k: int) -> tuple[int, list[tuple[bytes, bytes]]]:
    """Element k of a table of two bytes, as a constant plus products of a function of each."""
    square = tables.array(field.places[k])[tables.array(table)].reshape(256, 256)
    tries = []
    for constant in {0, int(np.bincount(square.ravel()).argmax())}:
        found = zip(
            range(_MOST_RANK + 1), _factored(field, square ^ np.uint8(constant)), strict=False
        )
        pairs = [(column.tobytes(), row.tobytes()) for _, (column, row) in found]
        tries.append((len(pairs), constant, pairs))
    count, constant, pairs = min(tries)
    if count > _MOST_RANK:
        raise Stop("a function of two bytes is no short sum of products in the field")
    return constant, pairs


def _monic(field: Field, values: Octets) -> tuple[int, bytes]:
    first = int(values[np.argmax(values != 0)])
    return first, field.times[field.inverses[first]][values].tobytes()


def _affine(field: Field, values: Octets, span: int) -> Shape | None:
    points, identity = np.unique(tables.array(span)), bytes(range(field.order))
    elements, wanted = field.elements(points[:, None]).T, values[points] ^ values[0]
    choices = product(range(field.order), repeat=len(elements))
    for scalars in sorted(choices, key=np.count_nonzero):
        if np.array_equal(field.combination(np.array(scalars), elements), wanted):
            return (int(values[0]), ()), *((c, ((k, identity),)) for k, c in enumerate(scalars))
    return None


def _general(field: Field, values: Octets) -> Shape:
    """What is not on the two axes of a byte's elements is a sum of products."""
    square = values.reshape(-1, field.order).T ^ values[0]
    axes = square[:, 0], square[0]
    shape = [
        (int(values[0]), ()),
        *((c, ((k, f),)) for k, (c, f) in enumerate(_monic(field, a) for a in axes)),
    ]
    for column, row in _factored(field, square ^ axes[0][:, None] ^ axes[1]):
        coefficient, low = _monic(field, column)
        shape.append((coefficient, ((0, low), (1, row.tobytes()))))
    return tuple(shape)


@cache
def _shape(field: Field, function: bytes, span: int) -> tuple[int, Shape]:
    """A function of a byte in a span, as a coefficient times a shape that ends in a 1."""
    values = np.frombuffer(function, np.uint8)[tables.array(span)]
    shape = [each for each in _affine(field, values, span) or _general(field, values) if each[0]]
    last = shape[-1][0] if shape else 0
    return last, tuple((field.rows[field.inverses[last]][c], own) for c, own in shape)


class Lifter(Generic[T]):
    """With `moving`, the inputs that move with a cell's lanes are variables of their own. What is
    then equal is equal at every lane."""

    def __init__(self, store: Store, ring: Ring[T]) -> None:
        self._store, self._field, self._ring = store, store.field, ring
        self._identity = bytes(range(self._field.order))
        self._squares = self._field.times.diagonal().tobytes()
        self._one = ring.constant(1)
        self._atoms: dict[tuple[int, int, bool], T] = {}
        self._functions: dict[tuple[bytes, bool], dict[int, T]] = defaultdict(dict)

    def element(self, cell: int, k: int, moving: bool = False) -> T:
        store, ring, place = self._store, self._ring, self._field.places[k]
        if cell < 0:
            raise Stop("it is not followed, or depends on where a buffer lies")
        if cell > 255 and store.is_input(cell):
            return ring.variable((cell, k, moving))
        constant, own = store.parts(cell)
        groups: dict[int, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for operand, scalar, table in map(fields, own):
            scalars, operands = groups[table]
            scalars.append(scalar)
            operands.append(operand)
        constant, lefts, rights = tables.entries(place)[constant], [], []
        for table, (scalars, operands) in groups.items():
            if scalars[0] != NO_SCALAR:
                offset, pairs = _products(self._field, table, k)
                constant ^= offset * (len(operands) % 2)
                for first, second in pairs:
                    lefts += self._of(first, scalars, False)
                    rights += self._of(second, operands, moving)
            elif any(store.spreads(table, operand) for operand in operands):
                return self.element(store.spread(cell), k, moving)
            else:
                lefts += [self._one] * len(operands)
                rights += self._of(tables.entries(tables.after(place, table)), operands, moving)
        return ring.dot([*lefts, self._one], [*rights, ring.constant(constant)])

    def _of(self, function: bytes, atoms: list[int], moving: bool) -> list[T]:
        known = self._functions[function, moving]
        for atom in atoms:
            if atom not in known:
                coefficient, shape = _shape(self._field, function, self._store.span(atom))
                known[atom] = self._ring.scaled(coefficient, self._sum(shape, atom, moving))
        return list(map(known.__getitem__, atoms))

    def _sum(self, shape: Shape, atom: int, moving: bool) -> T:
        ring, lefts, rights = self._ring, [], []
        for coefficient, functions in shape:
            factors = [self._factor(function, atom, k, moving) for k, function in functions]
            if len(shape) == len(factors) == 1:
                return factors[0]
            left, right, *_ = *factors, self._one, self._one
            lefts.append(ring.scaled(coefficient, left))
            rights.append(right)
        return ring.dot(lefts, rights)

    def _factor(self, function: bytes, atom: int, k: int, moving: bool) -> T:
        if (key := (atom, k, moving)) not in self._atoms:
            self._atoms[key] = self.element(*key)
        x = self._atoms[key]
        if function == self._identity:
            return x
        return (
            self._ring.dot([x], [x]) if function == self._squares else self._ring.apply(function, x)
        )
