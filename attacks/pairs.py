"""The zeros of P among thousands of vectors, and among the differences of all their pairs.

P_k(w_i - w_j) = P_k(w_i) + P_k(w_j) - w_i' M_k w_j, so one matrix product tests all pairs against
one equation. A few equations leave few pairs, which then meet the rest one by one. The products
are done on integers in numpy: finding the zeros of a Sage matrix takes longer than computing it.
"""

from collections.abc import Callable, Iterator
from functools import cache
from math import ceil, log2

import numpy as np

from oilproof.attacks.arithmetic import arithmetic
from oilproof.spec import QuadraticMap
from oilproof.spec.formats.fields import Codec, Integers

# One honest pair in 2^this survives the products.
SIEVE_BITS = 16

# A tile of pairs whose running sums stay in the processor's cache.
ROWS, COLUMNS = 2048, 256


def tiles(count: int) -> list[tuple[slice, slice]]:
    """Rectangles that cover every pair (i, j) with i < j < count."""
    return [
        (slice(top, min(top + ROWS, left + COLUMNS)), slice(left, left + COLUMNS))
        for left in range(0, count, COLUMNS)
        for top in range(0, min(left + COLUMNS, count), ROWS)
    ]


def _sieve(P: QuadraticMap) -> range:
    return range(min(P.m, ceil(SIEVE_BITS / log2(P.field.order()))))


def zero_rows(codec: Codec, P: QuadraticMap, points: Integers) -> Iterator[int]:
    """Each i with P(points[i]) = 0, but for points that are zero themselves."""
    field, left = arithmetic(codec), np.flatnonzero(points.any(axis=1))
    for k in _sieve(P):
        if len(left):
            some = points[left]
            left = left[field.dot(field.product(some, codec.integers(P.forms[k])), some) == 0]
    return (int(i) for i in left if not P(codec.row(points[i])))


def zero_pairs(
    codec: Codec, P: QuadraticMap, points: Integers, step: Callable[[], None]
) -> Iterator[tuple[int, int]]:
    """Each i < j with P(points[i] - points[j]) = 0. `step` is called after each of the `tiles`."""
    field = arithmetic(codec)

    @cache
    def form(k: int) -> Integers:
        return codec.integers(P.forms[k])

    sieve = [form(k) for k in _sieve(P)]
    values = [field.dot(field.product(points, Q), points) for Q in sieve]
    polars = [field.product(points, field.add(Q, Q.T)) for Q in sieve]
    for rows, columns in tiles(len(points)):
        products = field.product(points[rows], np.hstack([M[columns].T for M in polars]))
        agree = [
            cross == field.add(value[rows, None], value[None, columns])
            for cross, value in zip(np.hsplit(products, len(sieve)), values, strict=True)
        ]
        for i, j in np.argwhere(np.logical_and.reduce(agree)) + (rows.start, columns.start):
            if i < j:
                x = field.subtract(points[i], points[j])
                if not any(field.dot(field.dot(form(k), x), x) for k in range(P.m)):
                    yield int(i), int(j)
        step()
