"""What the machine computes with.

A *cell* is an integer that names the value of one byte:

    0 to 255     that constant
    256 and up   a function of the inputs, which only the `Domain` understands
    UNDEFINED    any value at all, such as uninitialised memory
    below that   a byte of an address, which can be moved but not computed with

A run of cells, in memory or in a vector register, is `bytes` with 8 for each cell.
"""

from array import array
from collections.abc import Callable, Iterable, Sequence
from functools import cache, reduce
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

CELL = 8
UNDEFINED = -1

Cells = NDArray[np.int64]
Octets = NDArray[np.uint8]

# From the values of some bytes (axis 1) in 256 cases (axis 0), a table for each case.
Family = Callable[[Octets], Octets]


class Stop(Exception):
    """The proof cannot go on. The message says why."""


class Domain(Protocol):
    """The values of data. Each method is exact, or else gives UNDEFINED."""

    def xor(self, a: int, b: int) -> int: ...

    def conjoin(self, a: int, b: int) -> int:
        """a AND b."""

    def apply(self, table: bytes, a: int) -> int:
        """table[a]."""

    def pair(self, table: bytes, a: int, b: int) -> int:
        """table[256 * a + b]."""

    def lookup(self, family: Family, key: Sequence[int], cells: Sequence[int]) -> list[int]:
        """Each of the cells, looked up in the table that `family` makes of the bytes `key`.

        The table of a sum of keys must be the sum of their tables.
        """


def pack(cells: Iterable[int]) -> bytes:
    return array("q", cells).tobytes()


def unpack(run: bytes) -> list[int]:
    return array("q", run).tolist()


def unary(function: Callable[[int], int]) -> bytes:
    """The table for `Domain.apply`."""
    return bytes(function(a) & 255 for a in range(256))


def binary(function: Callable[[Cells, Cells], NDArray[np.generic]]) -> bytes:
    """The table for `Domain.pair`, from a function that numpy can broadcast."""
    every = np.arange(256)
    return function(every[:, None], every[None, :]).astype(np.uint8).tobytes()


@cache
def shifted(left: int) -> bytes:
    """The table of a shift to the left, or to the right if `left` is negative."""
    return unary(lambda a: a << left if left >= 0 else a >> -left)


def shift(domain: Domain, word: Sequence[int], left: int) -> list[int]:
    """A logical shift of a word whose low byte is first."""
    whole, bits = divmod(left, 8)
    size, apply, own, carried = len(word), domain.apply, shifted(bits), shifted(bits - 8)
    cells = []
    for k in range(-whole, size - whole):
        cell = apply(own, word[k]) if 0 <= k < size else 0
        cells.append(
            domain.xor(cell, apply(carried, word[k - 1])) if bits and 0 < k <= size else cell
        )
    return cells


def disjoin(domain: Domain, a: int, b: int) -> int:
    """a OR b."""
    if domain.conjoin(a, b) == 0:
        return domain.xor(a, b)
    return domain.xor(domain.conjoin(domain.xor(a, 255), domain.xor(b, 255)), 255)


SUM = binary(np.add)
_CARRY = binary(lambda a, b: 255 * (a + b > 255))
_PLUS_CARRY = binary(lambda carry, a: a + (carry & 1))
_IS_FULL = unary(lambda a: -(a == 255))
SIGN = unary(lambda a: -(a >> 7))
IS_ZERO = unary(lambda a: -(a == 0))


def add_words(
    domain: Domain, x: Sequence[int], y: Sequence[int], carry: int = 0
) -> tuple[list[int], int]:
    """x + y + carry, and the carry out. The low byte is first, and a carry is 0 or 255.

    A byte's cell depends only on the bytes up to it, so a sum may be made in pieces of any size.
    """
    cells = []
    for a, b in map(sorted, zip(x, y, strict=True)):
        if a == b:
            cells.append(domain.xor(domain.apply(shifted(1), a), domain.conjoin(carry, 1)))
            carry = domain.apply(SIGN, a)
            continue
        if domain.conjoin(a, b) == 0:
            total, made = domain.xor(a, b), 0
        else:
            total, made = domain.pair(SUM, a, b), domain.pair(_CARRY, a, b)
        cells.append(domain.pair(_PLUS_CARRY, carry, total) if carry else total)
        # A sum that has wrapped is not 255, so a byte never both makes a carry and passes one on.
        passed = domain.conjoin(carry, domain.apply(_IS_FULL, total)) if carry else 0
        carry = domain.xor(made, passed)
    return cells, carry


def subtract_words(
    domain: Domain, x: Sequence[int], y: Sequence[int], borrow: int = 0
) -> tuple[list[int], int]:
    """x - y - borrow, which is x + NOT y + NOT borrow, and the borrow out."""
    *inverted, carry = (domain.xor(cell, 255) for cell in (*y, borrow))
    cells, carry = add_words(domain, x, inverted, carry)
    return cells, domain.xor(carry, 255)


def choose(domain: Domain, condition: int, a: int, b: int) -> int:
    """a where the condition is 255, and b where it is 0."""
    return domain.xor(b, domain.conjoin(condition, domain.xor(a, b)))


def all_zero(domain: Domain, cells: Iterable[int]) -> int:
    """255 if every cell is 0, and else 0."""
    return reduce(domain.conjoin, (domain.apply(IS_ZERO, cell) for cell in cells))


def constant(cells: Iterable[int], what: str) -> bytes:
    """The values of cells that must not depend on data."""
    try:
        return bytes(cells)
    except ValueError:
        raise Stop(f"{what} depends on data") from None
