"""Kipnis and Shamir's attack on balanced oil and vinegar (v = o), which is why UOV is unbalanced.

A polar form is [A B; B' 0], with B of v rows and o columns. Where B loses rank, the kernel of the
form meets the oil. A pencil M + tM_0 holds q forms, and one of them does so about once in
q^(v - o) pencils. One oil vector gives the rest.

>>> from oilproof.attacks.spaces import span
>>> from oilproof.spec import GF, keygen
>>> key = keygen(GF(31), vinegar=8, oil=8, form="affine")
>>> kipnis_shamir(key.public_map) == span(key.oil_space)
True
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import count, islice
from math import ceil, log2
from typing import Any

from oilproof.attacks.oil import oil_space
from oilproof.attacks.spaces import NotEnoughData, kernel
from oilproof.attacks.zeros import zero_in
from oilproof.spec import QuadraticMap
from oilproof.spec.algebra import Matrix, matrix, random_matrix

# The pencils are sums of so many random forms.
POOL = 24

# So many bits of P sort the candidates, before all of P judges them.
SIEVE_BITS = 16


def kipnis_shamir(P: QuadraticMap, tries: int = 64) -> Matrix:
    """The oil space of a public map with one oil variable for each equation.

    A balanced key falls to more than half of the tries.
    """
    for zeros in islice(pencils(P), tries):
        for x in zeros:
            with suppress(NotEnoughData):
                return oil_space(P, P.m, x)
    raise NotEnoughData(f"no eigenvector was oil in {tries} tries")


def pencils(P: QuadraticMap) -> Iterator[list[Matrix]]:
    """For pencil after pencil, the zeros of P in the kernels of its forms, each as a row."""
    field, forms = P.field, list(P.mix(random_matrix(P.field, POOL, P.m)).polar_forms)
    # In characteristic 2 a polar form has even rank, so an odd n leaves a last column over.
    side = P.n - P.n % 2 * (field.characteristic() == 2)
    lead = next((M for M in forms if M[:side, :side].rank() == side), None)
    if lead is None:
        # With more oil than vinegar, every form has oil for its kernel.
        yield from ([x] * (not P(x.row(0))) for x in (kernel(M)[:1] for M in forms))
        return
    inverse = lead[:side, :side].inverse()
    border, pool = (inverse * lead[:side])[:, -1:], [inverse * M[:side] for M in forms]
    few = QuadraticMap(P.forms[: 4 + ceil(SIEVE_BITS / log2(field.order()))])
    powers = matrix(field, [[t**i for i in range(side + 1)] for t in field])
    X = 0 * pool[0]
    for number in count(1):
        # As in a Gray code, one addition gives a sum that has not come before.
        X += pool[(number & -number).bit_length() % POOL]
        spaces = _eigenspaces(X, powers) if side == P.n else _kernels(X, border, few, powers)
        found = (x for space in spaces for x in (space[:1], zero_in(few, space)) if x is not None)
        yield [x for x in found if not few(x.row(0)) and not P(x.row(0))]


def _eigenspaces(X: Matrix, powers: Matrix) -> list[Matrix]:
    """The kernels of the singular forms X - t."""
    field, side = X.base_ring(), X.nrows()
    polynomial, _ = _krylov(X, random_matrix(field, side, 1))
    roots = (powers[i, 1] for i in _roots(polynomial, powers))
    return [kernel(X - matrix(field, side, side, t)) for t in roots]


def _kernels(bordered: Matrix, y0: Matrix, few: QuadraticMap, powers: Matrix) -> list[Matrix]:
    """Each form (X + t, y1 + t*y0) has a kernel k(t). Those on which a form of P is zero.

    With y = y1 + X y0 and its minimal polynomial f, k(t) = (f(t)y0 + f(t)(X + t)^-1 y, f(t)) is a
    polynomial in t. So is the value of the form at it, and all q kernels cost as much as one.
    """
    field, X = bordered.base_ring(), bordered[:, :-1]
    f, orbit = _krylov(X, bordered[:, -1:] + X * y0)
    size, column = len(f), matrix(field, len(f), 1, f)
    if size == 1:
        return []
    padded = f + [field.zero()] * size
    hankel = matrix(
        field, size, size - 1, [c for j in range(size) for c in padded[j + 1 :][: size - 1]]
    )
    k = (hankel * orbit.transpose() + column * y0.transpose()).augment(column)
    value = [field.zero()] * (2 * size - 1)
    for place, entry in enumerate((k * few.forms[-1] * k.transpose()).list()):
        value[place // size + place % size] += entry
    found = (powers[i : i + 1, :size] * k for i in _roots(value, powers))
    return [x for x in found if not x.is_zero()]


def _krylov(X: Matrix, y: Matrix) -> tuple[list[Any], Matrix]:
    """The minimal polynomial of y under X, and the independent columns y, Xy, X^2 y, ..."""
    # In characteristic 2, the characteristic polynomial of X is a square.
    most = X.nrows() // 2 if X.base_ring().characteristic() == 2 else X.nrows()
    orbit = y.augment(X * y)
    while orbit.ncols() <= most:
        X = X * X
        orbit = orbit.augment(X * orbit)
    reduced = orbit[:, : most + 1].echelon_form()
    degree = len(reduced.pivots())
    return [-reduced[i, degree] for i in range(degree)] + [X.base_ring().one()], orbit[:, :degree]


def _roots(polynomial: list[Any], powers: Matrix) -> list[int]:
    """The rows of `powers` at whose element a polynomial is zero."""
    size = len(polynomial)
    values = powers[:, :size] * matrix(powers.base_ring(), size, 1, polynomial)
    return [i for i, value in enumerate(values.list()) if not value]
