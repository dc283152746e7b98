"""Subspaces, each held as the matrix whose rows are its basis.

Sage can crash on a matrix over GF(2^e) with no rows, so the zero space never reaches its solvers.

>>> from oilproof.spec.algebra import GF
>>> kernel(matrix(GF(7), [[1, 2, 3]]))
[1 0 2]
[0 1 4]
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from math import ceil, log2
from typing import cast

import numpy as np

from oilproof.errors import OilproofError
from oilproof.spec import QuadraticMap
from oilproof.spec.algebra import Matrix, Vector, matrix, random_matrix, stack, zero_matrix

# `vanishes` mistakes a map for zero less than once in 2^this.
CONFIDENCE_BITS = 40


class NotEnoughData(OilproofError):
    """The attack ran, and what it was given does not determine the key."""


def repeatable() -> AbstractContextManager[object]:
    """A context in which an attack's random choices are always the same. They are no secret."""
    from sage.misc.randstate import seed

    return cast(AbstractContextManager[object], seed(0))


def chooser() -> np.random.Generator:
    """Random indices, which follow Sage's generator and so are `repeatable` too."""
    from sage.misc.prandom import getrandbits

    return np.random.default_rng(int(getrandbits(64)))


def rows(vectors: Sequence[Vector]) -> Matrix:
    """The matrix with these rows."""
    entries = [entry for each in vectors for entry in each]
    return matrix(vectors[0].base_ring(), len(vectors), len(vectors[0]), entries)


def differences(points: Matrix) -> Matrix:
    """Each row but the last, minus the last."""
    last = points.nrows() - 1
    if last < 1:
        raise NotEnoughData("a difference needs two signatures")
    return points[:last] - points.matrix_from_rows([last] * last)


def span(*parts: Matrix) -> Matrix:
    """The sum of the row spaces, in reduced echelon form."""
    filled = [part for part in parts if part.nrows()]
    reduced = stack(filled).echelon_form() if filled else None
    if reduced is None or reduced.is_zero():
        return zero_matrix(parts[0].base_ring(), 0, parts[0].ncols())
    return reduced[: len(reduced.pivots())]


def kernel(*parts: Matrix) -> Matrix:
    """The vectors that every part sends to zero, in reduced echelon form."""
    equations = span(*parts)
    field, n = equations.base_ring(), equations.ncols()
    if equations.nrows() == n:
        return zero_matrix(field, 0, n)
    if not equations.nrows():
        return matrix(field, n, n, 1)
    return span(equations.right_kernel_matrix(basis="computed"))


def dependent(M: Matrix) -> list[int]:
    """The rows that are combinations of the others. Leaving out any other lowers the rank."""
    relations = kernel(M.transpose())
    if not relations.nrows():
        return []
    some = at_most(relations, ceil(CONFIDENCE_BITS / log2(M.base_ring().order())))
    return [index for index, column in enumerate(some.transpose().rows()) if column]


def within(space: Matrix, *parts: Matrix) -> Matrix:
    """The vectors of a space that every part sends to zero."""
    coordinates = kernel(stack(parts) * space.transpose())
    return coordinates * space if coordinates.nrows() else span(0 * space)


def sample(space: Matrix, count: int) -> Matrix:
    """So many random vectors of a space."""
    return random_matrix(space.base_ring(), count, space.nrows()) * space


def at_most(space: Matrix, count: int) -> Matrix:
    """The basis of a small space, or so many random vectors of a larger one."""
    return space if space.nrows() <= count else sample(space, count)


def values(P: QuadraticMap, points: Matrix) -> Matrix:
    """P at each row."""
    return rows([P(x) for x in points.rows()])


def vanishes(P: QuadraticMap, space: Matrix) -> bool:
    """Whether P is zero on a space: any other form has at most 2 zeros in q random points."""
    q = P.field.order()
    trials = ceil(CONFIDENCE_BITS / log2(q * q / (2 * q - 1)))
    return not any(P(x) for x in sample(space, trials).rows())
