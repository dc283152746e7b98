"""Circulant UOV's claims: how often its system is invertible, its ranks, and its security."""

from fractions import Fraction
from math import prod

from oilproof.attacks.claims.evidence import Observations, Share, control, corrected, stated
from oilproof.attacks.claims.lab import Lab, every_matrix, invertible
from oilproof.attacks.demonstration import attack, demonstrate
from oilproof.attacks.spaces import kernel
from oilproof.attacks.transcript import Transcript
from oilproof.parameters import schemes
from oilproof.spec import Singular, invert_circulant, keygen
from oilproof.spec.algebra import GF, Matrix, PolynomialRing, Vector, matrix, random_matrix
from oilproof.spec.structured import circulant

Q = 31

# The sizes of the paper's figure 2, and what we take for "close to 30/31" = 0.968.
FIGURE_SIZES = range(30, 121)
CLOSE = 0.96


def exact_chance(q: int, o: int) -> Fraction:
    """The share of invertible circulant matrices: the row must avoid each factor of X^o - 1.

    >>> exact_chance(3, 2)
    Fraction(4, 9)
    """
    X = PolynomialRing(GF(q), "X").gen()
    factors = (1 - Fraction(1, q ** int(f.degree())) for f, _ in (X**o - 1).factor())
    return prod(factors, start=Fraction(1))


def sampled_chance(o: int, trials: range) -> Share:
    """The paper's experiment, with the signer's own inversion."""
    return Share.of(map(_inverts, random_matrix(GF(Q), len(trials), o).rows()))


def invertibility(lab: Lab) -> Observations:
    for q, o in ((2, 7), (3, 6), (5, 4)):
        rows = [M[0] for M in every_matrix(GF(q), 1, o)]
        full, inverted = [invertible(circulant(row)) for row in rows], map(_inverts, rows)
        yield control(
            f"every row of GF({q})^{o}: {Share.of(full).count} are invertible, by rank, by "
            "Euclid's algorithm and by the formula",
            full == list(inverted) and Fraction(sum(full), len(full)) == exact_chance(q, o),
            q=q,
            o=o,
        )
    chances = {o: float(exact_chance(Q, o)) for o in FIGURE_SIZES}
    close = Share.of(chance > CLOSE for chance in chances.values())
    yield stated(
        f"o from 30 to 120: the chance is above {CLOSE} for {close.count}",
        2 * close.successes > close.trials,
        close,
    )
    worst = max(chance for o, chance in chances.items() if o % 5 == 0 or o % 6 == 0)
    yield stated(f"multiples of 5 or 6: it is at most {worst:.3f}", worst < 0.9, worst=worst)
    for o in (30, *(scheme.o for scheme in schemes() if scheme.name.startswith("circulant"))):
        share = sampled_chance(o, lab.trials(1000))
        yield corrected(
            f"o = {o}: {share}; the formula: {chances[o]:.4f}", share.allows(chances[o]), share, o=o
        )


def ranks(lab: Lab) -> Observations:
    for q, o in ((3, 4), (2, 6)):
        share = Share.of(
            circulant(M[0]).rank() == o - _shared_degree(M[0]) for M in every_matrix(GF(q), 1, o)
        )
        yield stated(
            f"every row of GF({q})^{o}: rank o - deg gcd in {share.count}",
            share.all,
            share,
            q=q,
            o=o,
        )
    victim = lab.victim("circulant-80")
    key, v, o = victim.key, victim.scheme.vinegar, victim.scheme.o
    X = PolynomialRing(GF(Q), "X").gen()
    # Multiples of each factor in turn, since a random combination has only the small ones.
    factors = [f for f, _ in (X**o - 1).factor()]
    drawn = random_matrix(GF(Q), len(lab.trials(600)), o).rows()
    multiples = [
        (X.parent()(list(row)) * factors[i % len(factors)] % (X**o - 1)).padded_list(o)
        for i, row in enumerate(drawn)
    ]
    weights, cases = matrix(GF(Q), multiples), []
    for row, M in zip(weights.rows(), key.central.quadratic.mix(weights).polar_forms, strict=True):
        if invertible(M[:v, :v]):
            cases.append((M, v + o - _shared_degree(row)))
    equal = Share.of(M.rank() == most for M, most in cases)
    yield stated(
        f"circulant-80, A invertible: rank A + rank B is the rank in {equal}", equal.all, equal
    )
    bound = Share.of(M.rank() <= most for M, most in cases)
    yield corrected(f"it is an upper bound in {bound.count}", bound.all, bound)
    oil = Share.of(_is_oil(kernel(M), v) for M, most in cases[:100] if M.rank() == most)
    yield corrected(f"where it is met, the kernel lies in the oil in {oil.count}", oil.all, oil)


def security(lab: Lab) -> Observations:
    for bits in (80, 100, 128)[: len(lab.levels)]:
        victim = lab.victim(f"circulant-{bits}")
        outcome = demonstrate(victim, "public", "minimal", lab.rng)
        yield stated(
            f"circulant-{bits}: the public key alone gives "
            + ("a forgery" if outcome.signature else "no key"),
            outcome.failure,
        )
    spec = lab.victim("circulant-80").spec
    plain = keygen(spec.field, spec.scheme.vinegar, spec.scheme.o, minus=spec.scheme.minus)
    seen = Transcript(spec.scheme, "public")
    outcome = attack(spec.public_key(plain.public_map), seen, "minimal", lab.rng)
    yield control("plain UOV of the size of circulant-80 withstands it", outcome.failure)


def _inverts(row: Vector) -> bool:
    try:
        invert_circulant(row)
    except Singular:
        return False
    return True


def _shared_degree(row: Vector) -> int:
    ring = PolynomialRing(row.base_ring(), "X")
    return int(ring(list(row)).gcd(ring.gen() ** len(row) - 1).degree())


def _is_oil(space: Matrix, vinegar: int) -> bool:
    return bool(space.nrows() and space[:, :vinegar].is_zero())
