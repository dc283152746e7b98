"""The end of every attack: the key from some oil vectors, or from a space that holds the oil.

A linear form that vanishes on the oil takes one vinegar variable away. With few enough left, a
polar form has oil for its kernel; with a few more, a search finds oil. `reach` says how few. A
wrong form costs one dimension of oil, which the first oil vectors bring back.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, islice
from math import comb

from oilproof.attacks import rainbow, reach
from oilproof.attacks.counts import MOST_GROUPS
from oilproof.attacks.key import EquivalentKey
from oilproof.attacks.kipnis_shamir import pencils
from oilproof.attacks.oil import oil_space, radicals
from oilproof.attacks.progress import Progress, silent
from oilproof.attacks.spaces import NotEnoughData, chooser, kernel, span, vanishes
from oilproof.parameters import Scheme
from oilproof.spec import QuadraticMap
from oilproof.spec.algebra import Matrix

# A search ends after so many times its mean number of tries, and so fails once in e^this.
PATIENCE, LEAST_TRIES = 10, 32


def from_oil(scheme: Scheme, P: QuadraticMap, oil: Matrix) -> EquivalentKey:
    """The key, from oil vectors."""
    if oil.is_zero():
        raise NotEnoughData("the data gives no oil vector but zero")
    if scheme.family == "rainbow":
        return rainbow.from_oil(scheme, P, oil)
    return EquivalentKey(scheme, oil_space(P, scheme.o, oil))


def groups(total: int, size: int) -> Iterator[Sequence[int]]:
    """Groups of records to try when some are wrong: all of them, or else random ones."""
    if comb(total, size) <= MOST_GROUPS:
        return combinations(range(total), size)
    draw = chooser()
    return (draw.choice(total, size, replace=False).tolist() for _ in range(MOST_GROUPS))


def from_forms(
    scheme: Scheme, P: QuadraticMap, forms: Matrix, progress: Progress = silent
) -> EquivalentKey:
    """The key, from independent linear forms that vanish on the oil."""
    way = reach.way(scheme, forms.nrows()) if forms.nrows() else None
    if way is None:
        raise NotEnoughData(
            f"{forms.nrows()} linear forms on the oil are known, and the key falls to "
            f"{reach.enough(scheme)}"
        )
    J = kernel(forms)
    if way.name == reach.RADICAL:
        return from_space(scheme, P, J)
    tries = max(PATIENCE * way.tries, LEAST_TRIES)
    search = rainbow.simple(P, J) if way.name == reach.SIMPLE else _pencils_in(P, J)
    oil = J[:0]
    with progress(f"{way.name} attack", tries) as step:
        for zeros in islice(search, tries):
            # One vector can be too few, and in a toy a zero of P need not be oil.
            for x in zeros:
                if (wider := span(oil, x)).nrows() == oil.nrows():
                    continue
                oil = wider if vanishes(P, wider) else x
                with suppress(NotEnoughData):
                    return _from_zeros(scheme, P, oil, J)
            step()
    raise NotEnoughData(f"the {way.name} attack found no oil in {tries:,} tries")


def from_space(scheme: Scheme, P: QuadraticMap, J: Matrix) -> EquivalentKey:
    """The key, from a space of which more than half is oil."""
    if J.nrows() <= scheme.o:
        with suppress(NotEnoughData):
            return from_oil(scheme, P, J)
    for oil in radicals(P, J):
        with suppress(NotEnoughData):
            return _from_zeros(scheme, P, oil, J)
    raise NotEnoughData("the space that should hold the oil does not")


def _pencils_in(P: QuadraticMap, J: Matrix) -> Iterator[list[Matrix]]:
    return ([x * J for x in zeros] for zeros in pencils(P.compose(J.transpose())))


def _from_zeros(scheme: Scheme, P: QuadraticMap, oil: Matrix, J: Matrix) -> EquivalentKey:
    """The key, from vectors of J in the space on which P is zero: O, or Rainbow's O2."""
    if scheme.family != "rainbow":
        return EquivalentKey(scheme, _grown(P, scheme.o, oil, J))
    A, first, O2 = rainbow.from_inner_oil(scheme, P, oil)
    for more in radicals(first, J):
        with suppress(NotEnoughData):
            return EquivalentKey(scheme, _grown(first, scheme.o, span(more, O2), J), O2, A)
    raise NotEnoughData("the first layer has too much vinegar left")


def _grown(P: QuadraticMap, dimension: int, oil: Matrix, J: Matrix) -> Matrix:
    """Within J if that holds all the oil, since then one vector is always enough."""
    with suppress(NotEnoughData):
        return oil_space(P, dimension, oil, J)
    return oil_space(P, dimension, oil)
