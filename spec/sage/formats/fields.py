"""Field elements as integers and as bytes.

Sage computes in one field of each order. The tower fields of Rainbow and MQ-Sign are other
numberings of the same elements.

>>> tower = codec("gf256-tower")
>>> a, b = tower.vector(bytes([0x57, 0x83]), 2)
>>> tower.pack([a * b]).hex()
'3a'
"""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oilproof.drbg import Random
from oilproof.errors import BadInput, Unsupported
from oilproof.rows import field_order, least_prime
from oilproof.spec.algebra import GF, Draw, Field, Matrix, Vector, matrix, vector

Integers: TypeAlias = NDArray[np.unsignedinteger[Any]]

# A codec lists every element.
MOST_ELEMENTS = 2**16

_MODULI = {16: [1, 1, 0, 0, 1], 256: [1, 1, 0, 1, 1, 0, 0, 0, 1]}

# A stream of bytes, such as a hash output: stream(k) is its first k bytes.
Stream: TypeAlias = Callable[[int], bytes]


class Codec:
    """One numbering of a field: the integer i stands for `elements[i]`.

    Elements add as the digits of their integers do, in base p and with no carry.
    """

    def __init__(self, field: Field, elements: list[Any]) -> None:
        self.field, self.elements, self.q = field, tuple(elements), len(elements)
        self.bits = (self.q - 1).bit_length()
        self.dtype = np.dtype("u1" if self.bits <= 8 else "<u2")
        self._elements = np.empty(self.q, dtype=object)
        self._elements[:] = elements
        self._number = int if field.degree() == 1 else type(elements[0]).to_integer
        self._integers = np.argsort([self._number(each) for each in elements]).astype(self.dtype)

    def matrix(self, integers: ArrayLike) -> Matrix:
        """The matrix of a table of integers."""
        table = np.asarray(integers)
        if self.q == 2:
            # Sage copies an array of this one type at once, and any other entry by entry.
            return matrix(self.field, *table.shape, table.astype(np.int8))
        return matrix(self.field, *table.shape, self._elements[table.ravel()].tolist())

    def row(self, integers: ArrayLike) -> Vector:
        """The vector of a list of integers."""
        return vector(self.field, self._elements[np.asarray(integers)].tolist())

    def integers(self, value: Matrix | Vector | Iterable[Any]) -> Integers:
        """The integers of a matrix, or of a vector or list."""
        is_matrix = hasattr(value, "ncols")
        numbers = map(self._number, value.list() if is_matrix else value)  # type: ignore[union-attr]
        flat = self._integers[np.fromiter(numbers, self.dtype)]
        return flat.reshape(value.dimensions()) if is_matrix else flat  # type: ignore[union-attr]

    def size(self, count: int) -> int:
        """The bytes that hold so many elements."""
        return -(-count * self.bits // 8)

    def encode(self, integers: Integers) -> bytes:
        """Bytes of `bits` bits for each integer, from the low end, padded with zeros."""
        whole = np.ascontiguousarray(integers, self.dtype).reshape(-1, 1).view(np.uint8)
        bits = np.unpackbits(whole, axis=1, count=self.bits, bitorder="little")
        return np.packbits(bits.ravel(), bitorder="little").tobytes()

    def decode(self, data: bytes, count: int) -> Integers:
        """The inverse of `encode`. Whatever that cannot give is refused."""
        integers = self.cut(data, count)
        padding = data[-1] >> count * self.bits % 8 if count * self.bits % 8 else 0
        if padding or (count and integers.max() >= self.q):
            raise BadInput(f"the bytes are not the one encoding of elements of GF({self.q})")
        return integers

    def cut(self, data: bytes, count: int) -> Integers:
        """So many integers of `bits` bits, be they elements or not."""
        if len(data) != self.size(count):
            raise BadInput(f"{count} elements take {self.size(count)} bytes, not {len(data)}")
        bits = np.unpackbits(np.frombuffer(data, np.uint8), None, count * self.bits, "little")
        whole = np.packbits(bits.reshape(count, self.bits), axis=1, bitorder="little")
        return whole.view(self.dtype).ravel()

    def vector(self, data: bytes, count: int) -> Vector:
        """The vector of so many packed elements."""
        return self.row(self.decode(data, count))

    def pack(self, x: Vector | Iterable[Any]) -> bytes:
        """The packed elements of a vector."""
        return self.encode(self.integers(x))

    def sample(self, stream: Stream, count: int) -> Integers:
        """So many uniform elements from the start of a stream."""
        if self.q == 2**self.bits:
            return self.cut(stream(self.size(count)), count)
        length, values = count, 256**self.dtype.itemsize
        while True:
            length = 2 * length + 64
            data = np.frombuffer(stream(length * self.dtype.itemsize), self.dtype)
            kept = data[data < values - values % self.q]
            if len(kept) >= count:
                return np.asarray(kept[:count] % self.q)

    def source(self, rng: Random) -> Draw:
        """Random matrices from a generator of bytes."""
        return lambda rows, columns: self.matrix(
            self.sample(rng, rows * columns).reshape(rows, columns)
        )


@cache
def codec(name: str) -> Codec:
    """The numbering of a field named as in the parameter table."""
    if (q := field_order(name)) > MOST_ELEMENTS:
        raise Unsupported(f"this takes fields of up to {MOST_ELEMENTS:,} elements, not {name}")
    if least_prime(q) == q:
        return Codec(GF(q), list(GF(q)))
    # Conway's polynomials are the same in every Sage.
    field = GF(q, "a", modulus=_MODULI.get(q, "conway"))
    elements = [field.from_integer(i) for i in range(q)]
    return Codec(field, _tower(elements) if name.endswith("tower") else elements)


def _tower(field: list[Any]) -> list[Any]:
    """Each step adjoins a root of x^2 + x + (the product of the earlier roots)."""
    elements, product = field[:2], field[1]
    while len(elements) < len(field):
        root = next(x for x in field if x * x + x == product)
        elements = [low + high * root for high in elements for low in elements]
        product *= root
    return elements
