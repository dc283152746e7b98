"""What each known attack on a parameter set costs, beside the published figures.

A computed cost is log2 of gates: a multiplication in GF(q) counts 2 log2(q)^2 + log2(q) of them,
as in the UOV and Rainbow submissions. `cryptographic-estimators` supplies every formula that it
has. No Sage is needed.
"""

import tomllib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache
from math import comb, gcd, inf, log2
from pathlib import Path
from typing import Any

from cryptographic_estimators.MQEstimator import BooleanSolveFXL, MQProblem, degree_of_regularity
from cryptographic_estimators.UOVEstimator import (
    CollisionAttack,
    DirectAttack,
    KipnisShamir,
    UOVProblem,
    WedgeAttack,
)
from flint import fmpz_poly

from oilproof.parameters import Scheme, find

PUBLISHED = Path(__file__).with_name("published.toml")
PACKAGE = "cryptographic-estimators"

# NIST's gate counts for its security levels.
TARGETS = {1: 143, 3: 207, 5: 272}

# Forgeries that ignore the oil. Their counts leave out a vast memory, and set no status.
GENERIC = ("direct", "direct, XL", "collision")


@dataclass(frozen=True)
class Published:
    """A figure that somebody else computed."""

    bits: float
    unit: str
    source: str


@dataclass(frozen=True)
class Estimate:
    """One attack. `bits` is None when we have no formula, and only quote others."""

    attack: str
    bits: float | None
    formula: str | None
    published: tuple[Published, ...]


def estimate(scheme: str | Scheme) -> list[Estimate]:
    """Every attack that applies to this set."""
    scheme = find(scheme)
    quoted: dict[str, list[Published]] = {}
    for row in tomllib.loads(PUBLISHED.read_text(encoding="utf-8"))["figure"]:
        for pattern, bits in row["bits"].items():
            if fnmatchcase(scheme.name, pattern):
                figure = Published(bits, row["unit"], row["source"])
                quoted.setdefault(row["attack"], []).append(figure)
    computed = [
        Estimate(attack, round(bits, 1), formula, tuple(quoted.pop(attack, ())))
        for attack, bits, formula in (*_generic(scheme), *_structural(scheme))
        if bits < inf
    ]
    return computed + [Estimate(attack, None, None, tuple(f)) for attack, f in quoted.items()]


def cheapest(estimates: Iterable[Estimate]) -> tuple[str, float] | None:
    """The attack on the key's structure that costs least, and its cost. A set's status follows.

    Where we have no formula, a published figure counts.
    """
    costs = [
        (row.attack, min(f.bits for f in row.published) if row.bits is None else row.bits)
        for row in estimates
        if row.attack not in GENERIC
    ]
    return min(costs, key=lambda cost: cost[1], default=None)


@cache
def weakened(scheme: Scheme, forms: int) -> tuple[str, float]:
    """As `cheapest`, for whoever knows so many linear forms on the oil: each takes a vinegar."""
    family, left = scheme.family.replace("mqsign", "uov"), max(scheme.vinegar - forms, 1)
    own = "circulant" if family == "circulant" else "plain"
    smaller = replace(
        scheme, family=family, format=own, variant="classic", hash="shake256", vinegar=left
    )
    costs = [(attack, round(bits, 1)) for attack, bits, _ in _structural(smaller)]
    return min([*costs, *([weakened(scheme, 0)] if forms else [])], key=lambda cost: cost[1])


def gates(q: int) -> float:
    """log2 of the gates in one multiplication.

    >>> round(2 ** gates(256))
    136
    """
    return log2(2 * log2(q) ** 2 + log2(q))


def _packaged(attack: Callable[..., Any], scheme: Scheme, size: int) -> float:
    """The package refuses sizes at which its formula does not hold, and trips on tiny ones."""
    try:
        return float(
            attack(UOVProblem(n=scheme.n, m=size, q=scheme.q, theta=None)).time_complexity()
        )
    except (ValueError, TypeError):
        return inf


def _generic(scheme: Scheme) -> Iterator[tuple[str, float, str]]:
    q, m = scheme.q, scheme.m
    # With many more variables than equations, the package searches for minutes, or fails.
    if scheme.n <= 4 * m:
        yield "direct", _packaged(DirectAttack, scheme, m), PACKAGE
    yield "direct, XL", gates(q) + _direct_as_published(q, m), "Rainbow specification 9.2"
    yield "collision", _packaged(CollisionAttack, scheme, m), PACKAGE


def _structural(scheme: Scheme) -> Iterator[tuple[str, float, str]]:
    q, n, m, last = scheme.q, scheme.n, scheme.m, scheme.oil[-1]
    if n <= 2 * last:
        yield "Kipnis-Shamir", gates(q) + 2.8 * log2(n), "the package's formula, with one try"
        return
    yield "Kipnis-Shamir", _packaged(KipnisShamir, scheme, last), PACKAGE
    if scheme.family == "rainbow":
        yield "HighRank", gates(q) + last * log2(q) + log2(n**3 / 6), "Rainbow specification 9.4"
        # Some combination of o2 + 1 forms is in the first layer, and so has rank v + o1.
        min_rank = _min_rank(n, n, last + 1, n - last)
        yield "MinRank", gates(q) + min_rank, "Rainbow specification 9.3"
        yield "band separation", gates(q) + _band_separation(scheme), "Rainbow specification 9.6"
        yield "simple", gates(q) + _simple(scheme), "ours, with the package's XL"
        # The simple attack's guess, and then a y in the kernel for which D(y) has rank o2.
        combined = log2(q) + _min_rank(n - 1, m, scheme.vinegar - 1, last)
        yield "simple with MinRank", gates(q) + combined, "ours, with support minors"
        return
    yield "intersection", gates(q) + _intersection(scheme), "the package's system and XL"
    if q % 2 == 0:
        yield "truncated ring", gates(q) + _truncated_ring(n, m), "ePrint 2026/298, second-hand"
    if q % 2 == 0 and 2 * scheme.vinegar // m + 2 <= m:
        yield "wedge", _packaged(WedgeAttack, scheme, m), PACKAGE
    if scheme.family == "circulant":
        yield "HighRank", gates(q) + _circulant_high_rank(scheme), "Circulant UOV paper 4.6"
        # One inversion, eight products and one kernel, each of at most n^3 multiplications.
        yield "commutators", gates(q) + log2(10 * n**3), "ours: `oilproof attack public`"


def _solving(q: int, variables: int, equations: int) -> float:
    """log2 of the multiplications of Wiedemann XL, after guessing some of the variables.

    The package would try every number of guesses, which takes minutes at level V. Each guess
    costs a factor q and only some lower the degree, so we stop after six in a row bring nothing.
    """
    if variables < 2:
        return 3 * log2(max(equations, 1))
    solver = BooleanSolveFXL(MQProblem(n=variables, m=equations, q=q), bit_complexities=0)
    costs: list[float] = []
    for guesses in range(variables == equations, variables):
        costs.append(solver.time_complexity(k=guesses, variant="las_vegas"))
        if min(costs) not in costs[-6:]:
            break
    return min(costs, default=inf)


def _intersection(scheme: Scheme) -> float:
    """The package's `IntersectionAttack`, but with the shorter search of `_solving`."""
    costs = []
    for k in (2, 3):
        variables = k * scheme.n - (2 * k - 1) * scheme.o
        equations = comb(k + 1, 2) * scheme.m - 2 * comb(k, 2)
        spare = scheme.n - variables
        if spare >= 0 and 0 < variables <= equations:
            retries = 0 if spare else log2(scheme.q - 1)
            costs.append(retries + _solving(scheme.q, variables, equations))
    return min(costs, default=inf)


def _truncated_ring(n: int, m: int) -> float:
    """The intersection attack, solved by XL in a ring where each x^s is zero, for s = 2, 4 or 8.

    Two oil spaces meet in a = 3m - n dimensions, and k of the variables are set to zero. With
    T(n) = ((1 - t^s) / (1 - t))^n, the 3m - 2 equations leave the series
    H = T(n - k) ((1 - t^2) / (1 - t^2s))^(3m - 2). XL works at the least degree at which H has
    fallen to the part that the intersection accounts for, T(a - k).

    >>> round(gates(256) + _truncated_ring(118, 46), 1)
    136.8
    """
    a, equations, costs = 3 * m - n, 3 * m - 2, []
    for s in (2, 4, 8) if a > 0 else ():
        terms, monomials = a * (s - 1) + 1, fmpz_poly([1] * s)
        spread = [
            0 if d % (2 * s) else comb(equations + d // (2 * s) - 1, equations - 1)
            for d in range(terms)
        ]
        ideal = (fmpz_poly([1, 0, -1]) ** equations).mul_low(fmpz_poly(spread), terms)
        for k in range(a):
            whole, inside = monomials.pow_trunc(n - k, terms), monomials ** (a - k)
            left = whole.mul_low(ideal, terms)
            if degree := next(
                (d for d in range(2, inside.degree() + 1) if left[d] <= inside[d]), 0
            ):
                columns = int(whole[degree] - inside[degree]) + 1
                costs.append(log2(3 * comb(n - k + 1, 2) * columns**2))
    return min(costs, default=inf)


def _direct_as_published(q: int, m: int) -> float:
    """Wiedemann XL at the degree of regularity, where the package takes the witness degree."""
    costs = []
    for variables in range(max(2, 3 * m // 4), m):
        degree = degree_of_regularity.quadratic_system(variables, m)
        monomials = comb(variables + degree, degree)
        costs.append(log2(q ** (m - variables) * 3 * monomials**2 * comb(variables, 2)))
    return min(costs, default=inf)


def _min_rank(rows: int, columns: int, matrices: int, rank: int) -> float:
    """Support minors: the combination of the matrices that has this rank.

    Multiply the equations up to degree b in the combination, and use as few columns as leave
    enough equations to linearise.
    """

    if matrices < 1:
        return inf

    def equations(used: int, b: int) -> int:
        terms = (
            comb(used, rank + i) * comb(rows + i - 1, i) * comb(matrices + b - i - 1, b - i)
            for i in range(1, b + 1)
        )
        return sum(-term if i % 2 else term for i, term in enumerate(terms))

    costs = (
        log2(3 * unknowns**2 * (rank + 1) * matrices)
        for b in range(1, min(rank + 2, 12))
        for used in range(rank + 1, columns + 1)
        if equations(used, b) + 1 >= (unknowns := comb(used, rank) * comb(matrices + b - 1, b))
    )
    return min(costs, default=inf)


def _band_separation(scheme: Scheme) -> float:
    """Bipartite XL on m equations quadratic in X and n - 1 bilinear in X and Y.

    A bidegree (a, b) works when its coefficient is negative in the series
    (1 - t^2)^m (1 - ts)^(n-1) / ((1 - t)^(|X|+1) (1 - s)^(|Y|+1)).
    """
    y, x = scheme.oil[1], scheme.n - scheme.oil[1]
    degrees = range(40)
    in_t = [
        sum((-1) ** i * comb(scheme.m, i) * comb(x + a - 2 * i, x) for i in range(a // 2 + 1))
        for a in degrees
    ]

    def coefficient(a: int, b: int) -> int:
        terms = (
            (-1) ** j * comb(scheme.n - 1, j) * in_t[a - j] * comb(y + b - j, y)
            for j in range(min(a, b) + 1)
        )
        return int(sum(terms))

    costs = (
        log2(3 * (comb(x + a, a) * comb(y + b, b)) ** 2 * (x + 1) * (y + 1))
        for a in degrees[1:]
        for b in degrees[1:]
        if coefficient(a, b) < 0
    )
    return min(costs, default=inf)


def _simple(scheme: Scheme) -> float:
    """The kernel of D(x) meets O2 once in q tries; then solve P = 0 on that kernel.

    In characteristic 2, x is in the kernel too, and removing it costs one equation and two
    variables. The system is homogeneous, which spares one more variable.
    """
    variables = min(scheme.vinegar - 3, scheme.m - 1)
    return log2(scheme.q) + _solving(scheme.q, variables, scheme.m - 1)


def _circulant_high_rank(scheme: Scheme) -> float:
    """A factor of x^o - 1 of degree d gives d dimensions of oil for q^d rank tests.

    The attacker collects the smallest factors, and guesses the equations that remain.
    """
    # The roots of a factor are the powers of one under x -> x^q.
    o = scheme.o // gcd(scheme.o, scheme.p**scheme.o)
    orbits = {frozenset(i * pow(scheme.q, j, o) % o for j in range(o)) for i in range(o)}
    degrees = sorted(map(len, orbits))
    tries = min(
        sum(scheme.q**d for d in degrees[:taken]) + scheme.q ** (scheme.o - sum(degrees[:taken]))
        for taken in range(1, len(degrees) + 1)
    )
    return log2(tries * scheme.n**3 // 6)
