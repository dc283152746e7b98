"""From a little oil to all of it, for one layer.

The lemma. Let O lie in a known space J of dimension below 2 dim O. On J, a polar form is
[A B; B' 0] with B wider than it is tall, so it has a kernel, and for almost every form that
kernel is inside O. One oil vector x gives such a J: the kernel of D(x), of dimension n - m.
Compare Aulbach, Campos, Krämer, Samardjiska and Stöttinger (2023), and Pébereau (2023).

>>> from oilproof.spec import GF, keygen
>>> key = keygen(GF(251), vinegar=9, oil=6)
>>> oil_space(key.public_map, 6, known=key.oil_space[:1]) == span(key.oil_space)
True
"""

from collections.abc import Iterator

from oilproof.attacks.spaces import NotEnoughData, at_most, span, vanishes, within
from oilproof.spec import QuadraticMap
from oilproof.spec.algebra import Matrix, identity_matrix, zero_matrix

# Each form serves with chance about 1 - 1/q, and two that serve are enough.
MOST_FORMS = 12


def oil_space(
    P: QuadraticMap, dimension: int, known: Matrix | None = None, around: Matrix | None = None
) -> Matrix:
    """The space of this dimension on which P is zero, from a part of it or a space around it."""
    known = zero_matrix(P.field, 0, P.n) if known is None else span(known)
    J = identity_matrix(P.field, P.n) if around is None else around
    if known.nrows() and not vanishes(P, known):
        raise NotEnoughData("the vectors that should be oil are not")
    for Q in P.forms[:MOST_FORMS]:
        if known.nrows() >= dimension or J.nrows() <= dimension:
            break
        if known.nrows():
            # D(x)y = 0 for any two oil vectors.
            J = within(J, *map(P.differential, at_most(known, P.n // P.m + 2).rows()))
        if J.nrows() > dimension:
            known = span(known, _radical(P, Q, J))
    for space in (known, J):
        if space.nrows() == dimension and vanishes(P, space):
            return span(space)
    raise NotEnoughData(f"no oil space of dimension {dimension} fits the data")


def radicals(P: QuadraticMap, J: Matrix) -> Iterator[Matrix]:
    """The oil that the lemma finds in J, form by form."""
    found = (_radical(P, Q, J) for Q in P.forms[:MOST_FORMS]) if J.nrows() else ()
    return (oil for oil in found if oil.nrows())


def _radical(P: QuadraticMap, Q: Matrix, J: Matrix) -> Matrix:
    """The kernel of a polar form on J if P is zero on it, and else the zero space."""
    radical = J
    # Under a circulant key in characteristic 2, one form can leave a vector too many.
    for form in (Q, P.forms[-1]):
        radical = within(radical, J * (form + form.transpose()))
        if not radical.nrows() or vanishes(P, radical):
            return radical
    return span(0 * J)
