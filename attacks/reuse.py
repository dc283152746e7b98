"""The key from signatures of which some share their vinegar: they differ by oil vectors.

A suspect group counts once the key has been recovered from it, so there is no false alarm.
With the key, two signatures share their vinegar exactly when they are equal modulo the oil.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import chain, combinations
from math import comb

import numpy as np

from oilproof.attacks import counts, finish, pairs
from oilproof.attacks.key import EquivalentKey, Recovered
from oilproof.attacks.progress import Progress, silent
from oilproof.attacks.spaces import NotEnoughData, differences
from oilproof.errors import BadInput
from oilproof.parameters import Scheme
from oilproof.spec import QuadraticMap, Specification
from oilproof.spec.formats.fields import Integers

# An audit of Rainbow tries every group if they are no more than this, by the size of a key.
MOST_GROUPS, MOST_LARGE_GROUPS, LARGE = 1200, 100, 100

SPARE_SUSPECTS, CERTAIN_BITS = 32, 64


def recover(spec: Specification, P: QuadraticMap, points: Integers) -> Recovered:
    """The key, and the signatures that share their vinegar with no other."""
    different, copies = np.unique(points, axis=0, return_inverse=True)
    size, everything = counts.needed(spec.scheme, "reuse"), range(len(different))
    if len(different) < 2:
        raise NotEnoughData("a difference needs two signatures")
    key = _first_key(spec, P, different, [everything])
    if key is None and spec.scheme.family == "rainbow":
        key = _first_key(spec, P, different, finish.groups(len(different), size))
    elif key is None:
        key, _ = search_pairs(spec, P, different, silent)
    if key is None:
        raise NotEnoughData("the signatures that share their vinegar are too few")
    shared = list(chain(*classes(key, different)))
    return Recovered(key, tuple(np.flatnonzero(~np.isin(copies, shared)).tolist()))


def search_pairs(
    spec: Specification, P: QuadraticMap, points: Integers, progress: Progress
) -> tuple[EquivalentKey | None, list[tuple[int, int]]]:
    """The key if some signatures give it, and the pairs met whose difference is a zero of P."""
    size, tried = counts.oil_vectors(spec.scheme), list[tuple[int, int]]()
    # A difference is a zero of P by chance once in q^m, which only a toy ever sees.
    most_suspects = SPARE_SUSPECTS + size**2 + 2 * comb(len(points), 2) // spec.scheme.q**P.m
    with progress("blocks of pairs", len(pairs.tiles(len(points)))) as step:
        for pair in pairs.zero_pairs(spec.codec, P, points, step):
            if len(tried) >= most_suspects:
                raise BadInput(
                    "the public key is degenerate: it vanishes on many differences that are not oil"
                )
            tried.append(pair)
            # With much vinegar, one oil vector is too few, and the latest pairs give more.
            ends = np.array(tried[-(size**2) :]).T
            with suppress(NotEnoughData):
                oil = spec.codec.matrix(points[ends[0]]) - spec.codec.matrix(points[ends[1]])
                return finish.from_oil(spec.scheme, P, oil), tried
    return None, tried


def keyless_groups(scheme: Scheme, found: list[tuple[int, int]], total: int) -> list[list[int]]:
    """Where a pair is too few for the key, it counts as reuse if it is beyond chance."""
    if counts.oil_vectors(scheme) == 1 or scheme.q**scheme.m < comb(total, 2) << CERTAIN_BITS:
        return []
    later = {j for _, j in found}
    firsts = sorted({i for i, _ in found} - later)
    return [[first, *sorted(j for i, j in found if i == first)] for first in firsts]


def search_groups(
    spec: Specification, P: QuadraticMap, points: Integers, progress: Progress
) -> tuple[EquivalentKey | None, str]:
    """The key, and the words for what was searched, for Rainbow.

    It has no test for a pair: P sends its difference into W, which is unknown.
    """
    size, total = counts.needed(spec.scheme, "reuse"), len(points)
    blind = f"reuse among fewer than {size} signatures"
    if total < size:
        return None, f"nothing: {blind} cannot be seen"
    groups: list[Sequence[int]] = [range(i, i + size) for i in range(total - size + 1)]
    if comb(total, size) <= (MOST_LARGE_GROUPS if P.n > LARGE else MOST_GROUPS):
        groups += [
            group for group in combinations(range(total), size) if group[-1] - group[0] >= size
        ]
        searched = f"all {len(groups):,} groups of {size} signatures; not {blind}"
    else:
        searched = (
            f"the {len(groups):,} runs of {size} consecutive signatures; "
            f"not scattered reuse, nor {blind}"
        )
    with progress("groups", len(groups)) as step:
        return _first_key(spec, P, points, groups, step), searched


def _first_key(
    spec: Specification,
    P: QuadraticMap,
    points: Integers,
    groups: Iterable[Sequence[int]],
    step: Callable[[], None] = lambda: None,
) -> EquivalentKey | None:
    for group in groups:
        with suppress(NotEnoughData):
            oil = differences(spec.codec.matrix(points[list(group)]))
            return finish.from_oil(spec.scheme, P, oil)
        step()
    return None


def classes(key: EquivalentKey, points: Integers) -> list[list[int]]:
    """The classes modulo the oil that hold more than one point."""
    found: dict[bytes, list[int]] = {}
    for index, vinegar in enumerate(key.modulo_oil(points)):
        found.setdefault(vinegar.tobytes(), []).append(index)
    return [members for members in found.values() if len(members) > 1]
