"""The key from one leak that lacks a few elements, or has a few wrong. One layer only.

Under an equivalent key, w - (u, 0) is then oil but for those places. So it spans, with their unit
vectors, a small space that holds a zero of P. Places that are wrong are not known, and are guessed.
"""

from contextlib import suppress
from itertools import combinations_with_replacement

import numpy as np

from oilproof.attacks import zeros
from oilproof.attacks.finish import from_oil
from oilproof.attacks.key import EquivalentKey
from oilproof.attacks.reach import linearising_degree
from oilproof.attacks.spaces import NotEnoughData, chooser, rows, span
from oilproof.spec import QuadraticMap, Specification
from oilproof.spec.algebra import Matrix
from oilproof.spec.formats.fields import Integers

# The guesses in all, for each equation, and the records that share them.
GUESSES, MOST_RECORDS = 40, 8


def recover(
    spec: Specification, P: QuadraticMap, almost: Integers, unknown: list[list[int]]
) -> EquivalentKey:
    """`almost` has each signature less its leak, and `unknown` the places that the leak lacks."""
    best = sorted(range(len(almost)), key=lambda index: len(unknown[index]))[:MOST_RECORDS]
    usable = [index for index in best if linearising_degree(P.m, 1 + len(unknown[index]))]
    if not usable:
        raise NotEnoughData("every leak lacks too many elements")
    v, oil = spec.scheme.vinegar, []
    # P on the unit vectors of the vinegar, which is the same for every leak.
    forms = np.array([spec.codec.integers(Q[:v, :v])[np.triu_indices(v)] for Q in P.forms])
    for index in usable:
        x = _zero(spec, P, forms, almost[index], unknown[index], GUESSES * P.m // len(usable))
        if x is not None:
            oil.append(x)
            for vectors in (x, span(*oil)):
                with suppress(NotEnoughData):
                    return from_oil(spec.scheme, P, vectors)
    raise NotEnoughData("no leak is close enough to the whole vinegar")


def _zero(
    spec: Specification,
    P: QuadraticMap,
    forms: Integers,
    almost: Integers,
    unknown: list[int],
    guesses: int,
) -> Matrix | None:
    codec, v, draw = spec.codec, spec.scheme.vinegar, chooser()
    x, others = codec.row(almost), sorted(set(range(v)) - set(unknown))
    room = max(t for t in range(v + 1) if linearising_degree(P.m, t + 1) == 2) - len(unknown)
    # The equations in the coefficients of x and of every unit vector: a row for each monomial.
    pairs = zeros.monomials(v, 2)
    first = codec.integers(rows([P(x)]).stack(P.differential(x)[:, :v].transpose()))
    for _ in range(guesses if room > 0 else 1):
        places = sorted(unknown + draw.permutation(others)[: max(room, 0)].tolist())
        inner = [pairs[pair] for pair in combinations_with_replacement(places, 2)]
        equations = np.hstack([first[[0, *(j + 1 for j in places)]].T, forms[:, inner]])
        found = zeros.lone_zero(codec.matrix(equations), 1 + len(places))
        if found is not None:
            y = found * codec.matrix(np.vstack([almost, np.eye(P.n, dtype=codec.dtype)[places]]))
            if not P(y.row(0)):
                return y
    return None
