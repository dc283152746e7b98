"""Rainbow's key from a few vectors of O1, by linear algebra alone.

The values of P on k oil vectors span k(k+1)/2 dimensions of W. While that is not all of W, the
part that is known is traded for more oil vectors. Once W is known, the first layer stands alone.
"""

from collections.abc import Iterator
from math import isqrt

from oilproof.attacks.counts import block_shape
from oilproof.attacks.key import EquivalentKey
from oilproof.attacks.oil import oil_space
from oilproof.attacks.spaces import NotEnoughData, at_most, kernel, sample, span, values, within
from oilproof.attacks.zeros import lone_zero, restricted, zero_in
from oilproof.parameters import Scheme
from oilproof.spec import QuadraticMap
from oilproof.spec.algebra import Matrix, blocks, identity_matrix


def from_oil(scheme: Scheme, P: QuadraticMap, oil: Matrix) -> EquivalentKey:
    """The key, from vectors of O1."""
    last, known = scheme.oil[1], span(oil)
    while known.nrows():
        W = outputs(P, at_most(known, isqrt(2 * last) + 3))
        if W.nrows() > last:
            raise NotEnoughData("the vectors that should be oil are not")
        if W.nrows() == last:
            A, first, O2 = separate(scheme, P, W)
            return EquivalentKey(scheme, oil_space(first, scheme.o, span(known, O2)), O2, A)
        wider = widen(scheme, P, known, W)
        if not known.nrows() < wider.nrows() <= scheme.o:
            break
        known = wider
    raise NotEnoughData("the vectors are too few, or are not oil")


def from_inner_oil(
    scheme: Scheme, P: QuadraticMap, oil: Matrix
) -> tuple[Matrix, QuadraticMap, Matrix]:
    """What `separate` gives, from vectors y of O2: the columns of D(y) span W."""
    W = span(*(P.differential(y).transpose() for y in at_most(oil, 8).rows()))
    if W.nrows() != scheme.oil[1]:
        raise NotEnoughData("the oil found is not that of the second layer")
    return separate(scheme, P, W)


def simple(P: QuadraticMap, J: Matrix) -> Iterator[list[Matrix]]:
    """Beullens' simple attack inside a space around O1: for guess after guess, a vector of O2.

    D(x) sends O2 into W, which is no larger, so its kernel meets O2 once in q. On J that kernel has
    only as many dimensions as vinegar is left, and linearisation finds the zero of P in it.
    """
    while True:
        x = sample(J, 1)
        K = within(J, P.differential(x.row(0)))
        y = _zero_beside(P, K, x) if P.field.characteristic() == 2 else zero_in(P, K)
        yield [] if y is None else [y]


def _zero_beside(P: QuadraticMap, K: Matrix, x: Matrix) -> Matrix | None:
    """In characteristic 2, K holds x, and P(y + cx) = P(y) + c^2 P(x). So solve modulo both."""
    value = values(P, x)
    if value.is_zero():
        return None
    K = within(K, identity_matrix(P.field, P.n).matrix_from_rows(span(x).pivots()))
    y = lone_zero(kernel(value) * restricted(P, K), K.nrows()) if K.nrows() else None
    if y is None:
        return None
    k = span(value).pivots()[0]
    y = y * K + (P((y * K).row(0))[k] / value[0, k]).sqrt() * x
    return None if P(y.row(0)) else y


def outputs(P: QuadraticMap, vectors: Matrix) -> Matrix:
    """The span of the values of P on the span of these vectors."""
    mixed = (vectors * P.differential(x).transpose() for x in vectors.rows())
    return span(values(P, vectors), *mixed)


def widen(scheme: Scheme, P: QuadraticMap, known: Matrix, W0: Matrix) -> Matrix:
    """More of O1, from k dimensions of it and the w dimensions W0 of their outputs.

    Let A0 annihilate W0, and let y be a known vector. A0 D(y) kills the known vectors, and sends
    the other m - k dimensions of O1 into only o2 - w. So an a by b matrix of such blocks has a
    kernel in O1^b if b(m - k) > a(o2 - w). Modulo O1 it is a*o1 equations in b*v unknowns, so it
    has no other kernel if a*o1 >= b*v.
    """
    shape = block_shape(scheme, known.nrows(), W0.nrows())
    if shape is None:
        return known
    (a, b), A0 = shape, kernel(W0)
    # A few random vectors could be dependent, and the basis never is.
    ys = (known[:a] if b == 1 else sample(known, a * b)).rows()
    system = blocks(*([A0 * P.differential(y) for y in ys[i::a]] for i in range(a)))
    solutions = kernel(system)
    return span(known, *(solutions[:, j * P.n : (j + 1) * P.n] for j in range(b)))


def separate(scheme: Scheme, P: QuadraticMap, W: Matrix) -> tuple[Matrix, QuadraticMap, Matrix]:
    """A, the first layer AP, and O2: the variables that the first layer does not use."""
    A = kernel(W)
    first = P.mix(A)
    O2 = kernel(*first.polar_forms)
    if O2.nrows() != scheme.oil[1]:
        raise NotEnoughData("the outputs found do not separate the two layers")
    return A, first, O2
