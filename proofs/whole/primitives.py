"""Cryptol's own functions, and the field's products, on symbols.

A Bit is a bool or a `Flag`. An Integer, or a word that is known, is an int. Any other word is an
array of its elements, or a `Sum`. A sequence of words may be an array with more axes.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from oilproof.proofs.binary.values import Cells, Stop, disjoin
from oilproof.proofs.whole.evaluator import (
    BIT,
    INFINITE,
    Lazy,
    Type,
    Value,
    at,
    comprehension,
    force,
)
from oilproof.proofs.whole.paths import Amount, Number
from oilproof.proofs.whole.symbols import BLOCK, Symbols


@dataclass(frozen=True)
class Flag:
    """A Bit that depends on data: a cell that is 0 or 255."""

    cell: int


@dataclass(frozen=True)
class Text:
    """Bytes with a message among them. They can only be joined to others, and hashed."""

    elements: Cells


class Stream(Lazy):
    """Bytes without end, whose elements are successive cells."""

    def __init__(self, first: int, per_byte: int) -> None:
        super().__init__(INFINITE, lambda index: self.span(index, 1)[0])
        self._first, self._per_byte = first, per_byte

    def span(self, start: int, count: int) -> Cells:
        each = self._per_byte
        return self._first + np.arange(start * each, (start + count) * each).reshape(count, each)


class Sum:
    """A word that is worked out only when it is used, so that a long sum is one step.

    It adds its `parts`, or is the product of a `scalar` and its one part.
    """

    __slots__ = ("parts", "scalar", "value")

    def __init__(self, parts: tuple[Value, ...], scalar: int | None = None) -> None:
        self.parts, self.scalar = parts, scalar
        self.value: Cells | None = None


def cell_of(bit: Value) -> int:
    return bit.cell if isinstance(bit, Flag) else 255 * bit


def bit_of(cell: int) -> Value:
    return Flag(cell) if cell > 255 else cell == 255


def _is_word(kind: Type) -> bool:
    return isinstance(kind, tuple) and kind[1] == BIT


def _is_array(kind: Type) -> bool:
    """Whether a type is a word, or finite sequences of words."""
    return isinstance(kind, tuple) and kind[0] < INFINITE and (kind[1] == BIT or _is_array(kind[1]))


def _fail(kind: Type, length: Type, message: Value) -> None:
    raise Stop(f"the Cryptol fails: {bytes(message[k] for k in range(length)).decode()}")


class Primitives:
    """`bounds` gives the least and the greatest value of an unknown number."""

    def __init__(self, symbols: Symbols, bounds: Callable[[Amount], tuple[int, int]]) -> None:
        self._symbols, self._bounds, self._bits = symbols, bounds, symbols.bits
        store = symbols.store
        self.natives: dict[str, Callable[..., Value]] = {
            "number": lambda value, kind: int(value),
            "True": lambda: True,
            "False": lambda: False,
            "zero": self.zero,
            "error": _fail,
            "fromInteger": lambda kind, value: self._wrapped(kind, value),
            "fromTo": lambda first, last, kind: self._counting(last - first + 1, kind, first),
            "infFrom": partial(self._counting, INFINITE),
            "+": self._add,
            "-": lambda kind, a, b: self._wrapped(kind, a - b),
            "*": lambda kind, a, b: self._wrapped(kind, operator.index(a) * operator.index(b)),
            "/": lambda kind, a, b: operator.index(a) // operator.index(b),
            "<": lambda kind, a, b: self._less(a, b),
            "<=": lambda kind, a, b: self._less(a, b + 1),
            "==": self._equal,
            "!=": lambda kind, a, b: bit_of(store.xor(cell_of(self._equal(kind, a, b)), 255)),
            "||": lambda kind, a, b: bit_of(disjoin(store, *self._flags(kind, a, b))),
            "^": self.xor,
            "#": self._append,
            "@": lambda n, kind, index_kind, sequence, index: at(sequence, index),
            "take": lambda front, back, kind, s: self._section(s, front + back, kind, 0, front),
            "drop": lambda front, back, kind, s: self._section(s, front + back, kind, front, back),
            "splitAt": lambda front, back, kind, s: (
                self._section(s, front + back, kind, 0, front),
                self._section(s, front + back, kind, front, back),
            ),
            "split": self._split,
            "join": self._join,
            "transpose": lambda r, c, kind, s: self.array(s, (r, (c, kind))).swapaxes(0, 1),
            "reverse": lambda n, kind, s: Lazy(n, lambda index: at(s, n - 1 - index)),
            "map": lambda n, a, b, function, s: comprehension(function, s),
            "foldl": lambda n, a, b, function, start, s: reduce(
                lambda so_far, index: function(so_far)(at(s, index)), range(n), start
            ),
            "scanl": self._scan,
            "field_scale": self._scale,
            "products": self.products,
        }

    def array(self, value: Value, kind: Type) -> Cells:
        """The elements of a word, or of sequences of words."""
        if isinstance(value, np.ndarray):
            return value
        length, inner = kind
        if inner == BIT:
            if isinstance(value, Sum):
                return self._worked_out(value)
            return self._symbols.constant(operator.index(value), length)
        if not length:
            return np.asarray(self.zero(kind))
        if value.array is None:
            value.array = np.array([self.array(value[index], inner) for index in range(length)])
        return np.asarray(value.array)

    def zero(self, kind: Type) -> Value:
        if isinstance(kind, list):
            return tuple(map(self.zero, kind))
        if not isinstance(kind, tuple) or _is_word(kind):
            return False if kind == BIT else 0
        if not _is_array(kind):
            return Lazy(kind[0], lambda _: self.zero(kind[1]))
        inner = self.array(self.zero(kind[1]), kind[1])
        return np.broadcast_to(inner, (kind[0], *inner.shape))

    def _counting(self, length: float, kind: Type, first: int) -> Lazy:
        def element(index: Amount) -> Value:
            if isinstance(index, Number) and kind == (8, BIT) and length < 256:
                return self._symbols.unknown(first + index, 1)
            return self._wrapped(kind, first + index)

        return Lazy(length, element)

    @staticmethod
    def _wrapped(kind: Type, value: Value) -> Value:
        if kind:
            return operator.index(value) % (1 << kind[0])
        return value if isinstance(value, Number) else operator.index(value)

    def _add(self, kind: Type, a: Value, b: Value) -> Value:
        if isinstance(a, np.ndarray) and kind == (8 * BLOCK, BIT):
            return self._symbols.successor(a, operator.index(b)) + np.arange(len(a))
        return self._wrapped(kind, a + b)

    def _less(self, a: Amount, b: Amount) -> bool:
        if type(difference := b - a) is int:
            return difference > 0
        low, high = self._bounds(difference)
        if low <= 0 < high:
            raise Stop("the code does not count its tries as the Cryptol does")
        return low > 0

    def _equal(self, kind: Type, a: Value, b: Value) -> Value:
        if isinstance(a, int) and isinstance(b, int):
            return a == b
        return bit_of(self._symbols.equal(self.array(a, kind), self.array(b, kind)))

    @staticmethod
    def _flags(kind: Type, a: Value, b: Value) -> tuple[int, int]:
        if kind != BIT:
            raise Stop("the Cryptol uses || on words, which has no model")
        return cell_of(a), cell_of(b)

    def xor(self, kind: Type, a: Value, b: Value) -> Value:
        if _is_word(kind):
            if type(a) is int:
                a, b = b, a
            if type(b) is not int:
                return Sum((a, b))
            return a ^ b if type(a) is int else Sum((a, self.array(b, kind))) if b else a
        a, b = self.array(a, kind), self.array(b, kind)
        total, both = a + b, (a != 0) & (b != 0)
        if both.any():
            total[both] = self._symbols.polynomials.add([a[both], b[both]])
        return total

    def _scale(self, width: int, scalar: Value, row: Value) -> Sum:
        return Sum((self.array(row, (width, BIT)),), int(self.array(scalar, (8, BIT))[-1]))

    def _worked_out(self, total: Sum) -> Cells:
        if total.value is None:
            plain, scalars, scaled, waiting = [], [], [], [total]
            while waiting:
                part = waiting.pop()
                if type(part) is not Sum or part.value is not None:
                    plain.append(part.value if type(part) is Sum else part)
                elif part.scalar is None:
                    waiting += part.parts
                else:
                    scalars.append(part.scalar)
                    scaled.append(part.parts[0])
            if scaled:
                plain.append(self._symbols.matrix(np.array(scaled)).combine(np.array(scalars)))
            total.value, total.parts = self._symbols.polynomials.add(np.array(plain)), ()
        return total.value

    def products(self, a: int, b: int, c: int, w: int, matrices: Value, vectors: Value) -> Cells:
        """`plain` of Products.cry."""
        scalars = self.low_first(self.array(vectors, (b, (c * self._bits, BIT))))
        columns = self.array(matrices, (a, (c, (w, BIT))))
        ready = map(self._symbols.matrix, columns)
        return np.array([[matrix.combine(each) for each in scalars] for matrix in ready])

    def low_first(self, vectors: Cells) -> Cells:
        """Packed vectors as their elements in order, or the other way round."""
        return vectors.reshape(-1, self._symbols.per_byte)[:, ::-1].reshape(vectors.shape)

    def _append(self, front: int, back: float, kind: Type, a: Value, b: Value) -> Value:
        if isinstance(a, Text) or isinstance(b, Text):
            return Text(np.concatenate([self.hashed(a, front), self.hashed(b, back)]))
        if not front or not back:
            return a if front else b
        if isinstance(a, int) and isinstance(b, int):
            return a << int(back) | b
        if _is_array((back, kind)):
            return np.concatenate([self.array(a, (front, kind)), self.array(b, (back, kind))])
        return Lazy(front + back, lambda index: a[index] if index < front else b[index - front])

    def hashed(self, value: Value, length: float) -> Cells:
        """The elements of the bytes that a hash is given."""
        if isinstance(value, Text):
            return value.elements
        return self.array(value, (length, (8, BIT))).ravel()

    def _section(self, whole: Value, length: float, kind: Type, start: int, count: Type) -> Value:
        if count == length and not start:
            return whole
        if kind == BIT:
            if isinstance(whole, int):
                return whole >> int(length) - start - count & (1 << count) - 1
            if start % self._bits or count % self._bits:
                raise Stop("the Cryptol cuts an element of the field in two")
            return self.array(whole, (length, BIT))[start // self._bits :][: count // self._bits]
        if isinstance(whole, np.ndarray):
            return whole[start : start + count]
        if isinstance(whole, Stream):
            if count < INFINITE:
                return whole.span(start, count)
            return Stream(int(whole[start][0]), self._symbols.per_byte)
        return Lazy(count, lambda index: at(whole, start + index))

    def _split(self, parts: int, each: int, kind: Type, whole: Value) -> Value:
        if kind == BIT and each % self._bits:
            raise Stop("the Cryptol cuts an element of the field in two")
        cells = self.array(whole, (parts * each, kind))
        return cells.reshape(parts, each // self._bits if kind == BIT else each, *cells.shape[1:])

    def _join(self, parts: float, each: int, kind: Type, pieces: Value) -> Value:
        if not _is_array((parts, (each, kind))):
            return Lazy(parts * each, lambda index: at(pieces[index // each], index % each))
        cells = self.array(pieces, (parts, (each, kind)))
        return cells.reshape(cells.shape[0] * cells.shape[1], *cells.shape[2:])

    @staticmethod
    def _scan(n: int, a: Type, b: Type, function: Value, start: Value, sequence: Value) -> Lazy:
        values = [start]
        for index in range(n):
            bit = isinstance(sequence, int) and bool(sequence >> n - 1 - index & 1)
            value = function(values[-1])(bit if isinstance(sequence, int) else at(sequence, index))
            values.append(tuple(map(force, value)) if isinstance(value, tuple) else value)
        return Lazy(n + 1, values.__getitem__)
