"""Exact truth tables of one byte (256 entries) or two (65536), each known by a number."""

from collections.abc import Callable
from functools import cache

import numpy as np

from oilproof.proofs.binary.values import Cells, Family, Octets, binary, unary

_BY_NUMBER: list[bytes] = []
_NUMBERS: dict[bytes, int] = {}


def number(table: bytes) -> int:
    if table not in _NUMBERS:
        _NUMBERS[table] = len(_BY_NUMBER)
        _BY_NUMBER.append(table)
    return _NUMBERS[table]


entries: Callable[[int], bytes] = _BY_NUMBER.__getitem__

ZERO = number(bytes(256))
IDENTITY = number(unary(lambda a: a))
ZERO_PAIR = number(bytes(65536))
AND = number(binary(np.bitwise_and))


def array(table: int) -> Octets:
    return np.frombuffer(entries(table), np.uint8)


def combination(table: int, scalars: Octets | Cells, rows: Octets | Cells) -> Octets:
    """The sum of a table of each scalar and each byte of its row, for numbers."""
    return np.asarray(np.bitwise_xor.reduce(array(table).reshape(256, 256)[scalars[:, None], rows]))


@cache
def xor(first: int, second: int) -> int:
    return number((array(first) ^ array(second)).tobytes())


@cache
def plus(table: int, constant: int) -> int:
    return number((array(table) ^ np.uint8(constant)).tobytes())


@cache
def after(outer: int, inner: int) -> int:
    """The table of outer(inner(a))."""
    return number(entries(inner).translate(entries(outer)))


@cache
def substituted(table: int, first: int, second: int) -> int:
    """The table of table(first(a), second(b))."""
    return number(array(table).reshape(256, 256)[array(first)][:, array(second)].tobytes())


@cache
def diagonal(table: int, first: int, second: int) -> int:
    """The table of table(first(a), second(a))."""
    return number(array(table).reshape(256, 256)[array(first), array(second)].tobytes())


@cache
def of_family(family: Family, key: tuple[int, ...]) -> int:
    """The table of (a, b): entry b of the table that `family` makes of key[0](a), key[1](a)..."""
    tables = family(np.stack([array(table) for table in key], axis=1))
    return number(tables.astype(np.uint8).tobytes())


@cache
def row(table: int, a: int) -> int:
    return number(entries(table)[256 * a : 256 * a + 256])


@cache
def column(table: int, b: int) -> int:
    return number(entries(table)[b::256])


@cache
def reads(table: int) -> tuple[bool, bool]:
    """Whether a table of two bytes depends on the first, and on the second."""
    square = array(table).reshape(256, 256)
    return bool((square != square[:1]).any()), bool((square != square[:, :1]).any())


@cache
def bits(table: int) -> int:
    """The bits that are set in some entry."""
    return int(np.bitwise_or.reduce(array(table)))


def is_pair(table: int) -> bool:
    """Whether it is a table of two bytes."""
    return len(entries(table)) > 256


@cache
def is_flag(table: int) -> bool:
    return set(entries(table)) <= {0, 255}


@cache
def on_flags(table: int) -> int:
    """One table for all those that agree at 0 and 255."""
    low, high = entries(table)[0], entries(table)[255]
    return number(unary(lambda a: low ^ a & (low ^ high)))


@cache
def is_linear(table: int) -> bool:
    values = array(table)
    return all((values[np.arange(256) ^ 1 << k] == values ^ values[1 << k]).all() for k in range(8))


@cache
def is_bit_mask(table: int) -> bool:
    """Whether each entry is 0 or 255, by one bit of the byte or by a sum of its bits."""
    return is_flag(table) and is_linear(plus(table, entries(table)[0]))
