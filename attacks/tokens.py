"""The key from precomputed tokens. A token is as secret as the key, used or not.

A token holds a vinegar s and the inverse of the matrix L of the oil variables. If z has the
vinegar s, then D(z) is L on the oil, in the coordinates of the central map. So each token gives
linear equations that all oil satisfies, and `oil_space` needs only so many.
"""

from collections.abc import Sequence
from contextlib import suppress

from oilproof.attacks import counts, finish, leak
from oilproof.attacks.key import EquivalentKey, Recovered
from oilproof.attacks.oil import oil_space
from oilproof.attacks.rainbow import from_inner_oil
from oilproof.attacks.spaces import NotEnoughData, kernel, span
from oilproof.attacks.transcript import Transcript
from oilproof.spec import QuadraticMap
from oilproof.spec.algebra import Matrix, identity_matrix, zero_matrix

# More tokens than are needed make up for bad luck, which only a toy has.
SPARE_TOKENS = 6


def tokens(P: QuadraticMap, transcript: Transcript) -> Recovered:
    """The key from the tokens alone if it has the equivalent form, or else with the signatures."""
    scheme, one_layer = transcript.scheme, transcript.scheme.family != "rainbow"
    signed = all(record.signature is not None for record in transcript.records)
    uses = (False, True) if signed and one_layer and not scheme.seeded_public_key else (False,)
    total = len(transcript.records)
    sizes = {
        used: counts.needed(scheme, "tokens", "minimal", "affine" if used else "equivalent")
        for used in uses
    }
    for used, size in sizes.items():
        with suppress(NotEnoughData):
            return _from_group(P, transcript, range(min(total, size + SPARE_TOKENS)), used)
    if signed:
        # A dense S hides L from us, but a token with its signature is still a leak.
        with suppress(NotEnoughData):
            return leak.recover(P, transcript)
    for used, size in sizes.items():
        for group in finish.groups(total, size):
            with suppress(NotEnoughData):
                return _from_group(P, transcript, group, used)
    raise NotEnoughData("the tokens are too few, or the key has not the equivalent form")


def _from_group(P: QuadraticMap, seen: Transcript, group: Sequence[int], used: bool) -> Recovered:
    if used and len(group) < 2:
        raise NotEnoughData("it takes two used tokens")
    way = _used if used else _unused_rainbow if seen.scheme.family == "rainbow" else _unused
    key = way(P, seen.only(group))
    return Recovered(key, _misfits(P, seen, key, group[0], used))


def _misfits(
    P: QuadraticMap, seen: Transcript, key: EquivalentKey, right: int, used: bool
) -> tuple[int, ...]:
    """The tokens for which L^-1 D is another map on the oil than for one that is right."""
    Ds = map(P.differential, seen.signatures().rows()) if used else _differentials(P, seen)
    pairs = list(zip(seen.matrices("inverse"), Ds, strict=True))
    A = identity_matrix(P.field, P.m) if key.first_layer is None else key.first_layer
    maps = [inverse * A * D * key.oil.transpose() for inverse, D in pairs]
    wrong = {index for index, each in enumerate(maps) if each != maps[right]}
    if key.inner_oil is not None:
        O2, first = key.inner_oil.transpose(), seen.scheme.oil[0]
        for index, L2 in enumerate(seen.matrices("second_layer")):
            if pairs[index][1][first:] * O2 != L2 * O2[-L2.ncols() :]:
                wrong.add(index)
    return tuple(sorted(wrong))


def _unused(P: QuadraticMap, seen: Transcript) -> EquivalentKey:
    """With z = (s, 0), L^-1 D(z) y is the last o coordinates of each oil vector y."""
    scheme = seen.scheme
    oil_part = identity_matrix(P.field, P.n)[scheme.vinegar :]
    pairs = zip(seen.matrices("inverse"), _differentials(P, seen), strict=True)
    J = kernel(*(inverse * D - oil_part for inverse, D in pairs))
    return EquivalentKey(scheme, oil_space(P, scheme.o, around=J))


def _used(P: QuadraticMap, seen: Transcript) -> EquivalentKey:
    """On the oil, L^-1 D(w) is one map for every token and its signature w, whatever T is."""
    pairs = zip(seen.matrices("inverse"), seen.signatures().rows(), strict=True)
    first, *others = (inverse * P.differential(w) for inverse, w in pairs)
    J = kernel(*(first - other for other in others))
    return EquivalentKey(seen.scheme, oil_space(P, seen.scheme.o, around=J))


def _unused_rainbow(P: QuadraticMap, seen: Transcript) -> EquivalentKey:
    """The equations of `_unused`, for layer 2 and then for layer 1."""
    scheme, Ds = seen.scheme, _differentials(P, seen)
    (o1, o2), v = scheme.oil, scheme.vinegar
    coordinates = identity_matrix(P.field, P.n)
    first_oil, last_oil = coordinates[v : v + o1], coordinates[v + o1 :]

    # An equivalent S leaves the last o2 equations as they are.
    pairs = zip(seen.matrices("second_layer"), Ds, strict=True)
    O2 = oil_space(P, o2, around=kernel(*(D[o1:] - L2 * last_oil for L2, D in pairs)))

    A, first, O2 = from_inner_oil(scheme, P, O2)

    # In echelon form, A is the first rows of S^-1 itself. Modulo O2, the last oil is zero.
    pairs = zip(seen.matrices("inverse"), Ds, strict=True)
    J = kernel(last_oil, *(inverse * A * D - first_oil for inverse, D in pairs))
    return EquivalentKey(scheme, span(oil_space(first, o1, around=J), O2), O2, A)


def _differentials(P: QuadraticMap, seen: Transcript) -> list[Matrix]:
    """D(z) at z = (s, 0), which an equivalent T leaves fixed."""
    s = seen.vinegars()
    return [P.differential(z) for z in s.augment(zero_matrix(P.field, s.nrows(), seen.scheme.o))]
