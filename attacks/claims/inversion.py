"""The claims on block matrix inversion (BMI). L = [A B; C D], and Z = D - C A^-1 B."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import product

from oilproof.attacks.claims.counting import measure
from oilproof.attacks.claims.evidence import Observations, Share, control, corrected, stated
from oilproof.attacks.claims.lab import Lab, every_matrix, invertible
from oilproof.attacks.forgery import accepted, judge
from oilproof.attacks.ranks import invertible_chance
from oilproof.attacks.victim import Victim
from oilproof.drbg import DRBG_SEED_BYTES, Drbg
from oilproof.spec import Singular, Token, block_inverse, factor, offline, online, solve
from oilproof.spec.algebra import GF, Matrix, quarters, random_matrix, times
from oilproof.spec.solvers import BlockFactors

# The sides of the paper's systems at levels I, III and V.
SIDES = (46, 72, 96)


def theorem_1(lab: Lab) -> Observations:
    for corner, place in (("A", 0), ("D", 3)):
        for where, matrices, shown in _cases(lab):
            share = Share.of(_inverts(L, corner) for L in matrices if invertible(_halves(L)[place]))
            yield stated(f"{where}, {corner} invertible: right in {shown(share)}", share.all, share)


def theorem_2(lab: Lab) -> Observations:
    served = Share.of(_solves(L) for L in every_matrix(GF(5), 2, 2) if invertible(L))
    yield stated(
        f"every invertible 2 by 2 matrix over GF(5): solves {served.count}", served.all, served
    )
    for where, matrices, shown in _cases(lab):
        share = Share.of(_solves(L) for L in matrices if _suits(L))
        yield corrected(f"{where}, L and A invertible: solves {shown(share)}", share.all, share)
    counts = measure("blocks", SIDES[0])
    claimed = {"inversions": 2, "products": 2, "matrix-vector products": 4}
    yield corrected(
        "counted: " + ", ".join(f"{counts[name]} {name}" for name in claimed),
        counts["solved"] and all(counts[name] == claimed[name] for name in claimed),
    )


def cost(lab: Lab) -> Observations:
    for side in SIDES:
        runs = [measure(solver, side) for solver in ("blocks", "inversion", "elimination")]
        block, whole, plain = (counts["multiplications"] for counts in runs)
        yield control(
            f"side {side}: each solver is right", all(run["solved"] for run in runs), side=side
        )
        yield stated(
            f"side {side}: {block:,} multiplications are fewer than inversion's {whole:,}",
            block < whole,
            side=side,
            block=block,
            whole=whole,
        )
        yield stated(
            f"side {side}: they are {block / whole:.2f} of them; (k/2)^3 is 0.125 of k^3",
            block / whole < 0.25,
            side=side,
        )
        yield corrected(
            f"side {side}: about half of inversion, and {block / plain:.2f} times "
            f"elimination's {plain:,}",
            0.5 <= block / whole < 0.52 and block > plain,
            side=side,
            plain=plain,
        )


def probability(lab: Lab) -> Observations:
    quarter = list(every_matrix(GF(2), 2, 2))
    inverses = [A.inverse() for A in quarter if invertible(A)]
    taken = [C * inverse * B for inverse, B, C in product(inverses, quarter, quarter)]
    toy = Share(sum(invertible(D - W) for W in taken for D in quarter), len(quarter) ** 4)
    yield control(
        f"every 4 by 4 matrix over GF(2): A and Z are invertible in {toy.count}, exactly p^2",
        Fraction(toy.successes, toy.trials) == invertible_chance(2, 2) ** 2,
        toy,
    )
    exact = float(invertible_chance(256, 23) ** 2)
    yield stated(
        f"GF(256), side 46: p^2 is {exact:.3%}, not 99.223%",
        f"{exact:.3%}" == "99.223%",
        exact=exact,
    )
    for q, side, depth, trials in ((256, 46, 1, 1000), (256, 72, 2, 300), (16, 32, 1, 600)):
        chance = float(invertible_chance(q, side >> depth) ** 2**depth)
        field = GF(q)
        share = Share.of(_factors(random_matrix(field, side), depth) for _ in lab.trials(trials))
        yield corrected(
            f"GF({q}), side {side}, depth {depth}: {share}; p^{2**depth} is {chance:.5f}",
            share.allows(chance),
            share,
            q=q,
            side=side,
            depth=depth,
            chance=chance,
        )


def signatures(lab: Lab) -> Observations:
    for name, trials in (("toy-uov", 200), *((f"uov-slk-{level}", 5) for level in lab.levels)):
        victim = lab.victim(name)
        seeds = [lab.rng(DRBG_SEED_BYTES) for _ in lab.trials(trials)]
        pairs = [[_sign(victim, seed, solver) for solver in ("gauss", "bmi1")] for seed in seeds]
        valid = Share.of(accepted(victim.scheme, victim.pk, b"", block) for _, block in pairs)
        yield stated(f"{name}: {judge(victim.scheme)} accepts {valid}", valid.all, valid)
        if name == "toy-uov":
            differ = Share.of(plain != block for plain, block in pairs)
            yield stated(
                f"{name}: from one seed, the solvers differ in {differ}", differ.successes, differ
            )


def precomputation(lab: Lab) -> Observations:
    for level in lab.levels:
        victim = lab.victim(f"uov-slk-{level}")
        spec, key, scheme = victim.spec, victim.key, victim.scheme
        tokens: list[Token] = []
        while len(tokens) < 5:
            with suppress(Singular):
                tokens.append(offline(key, random_matrix(spec.field, 1, scheme.vinegar)[0], "bmi1"))
        valid = []
        for token in tokens:
            message, salt = lab.rng(32), lab.rng(scheme.salt_bytes)
            w = online(key, token, spec.target(victim.pk, message, salt)).signature
            valid.append(accepted(scheme, victim.pk, message, spec.join(w, salt)))
        share = Share.of(valid)
        yield stated(
            f"{scheme.name}: BMI tokens made before the message sign it in {share.count}",
            not share.successes,
            scheme,
            share,
        )
        stored = sum(len(block.list()) for block in vars(tokens[0].factors).values())
        yield control(
            f"{scheme.name}: the four blocks hold {stored:,} elements, as the inverse does",
            isinstance(tokens[0].factors, BlockFactors) and stored == scheme.o**2,
            scheme,
            stored=stored,
        )


def mqsign_products(lab: Lab) -> Observations:
    for where, matrices, shown in _cases(lab):
        suitable = [L for L in matrices if _suits(L)]
        printed, amended = (Share.of(_four_products(L, s) for L in suitable) for s in (1, -1))
        yield stated(f"{where}, with +: right in {shown(printed)}", printed.all, printed)
        yield corrected(f"{where}, with -: right in {shown(amended)}", amended.all, amended)


def _cases(lab: Lab) -> Iterator[tuple[str, Iterable[Matrix], Callable[[Share], str]]]:
    """Toy sizes in full, then real sizes by trial; each with the way to show its count."""
    for q, side in ((4, 2), (5, 2), *([(2, 4)] if lab.thorough else [])):
        where = f"every {side} by {side} matrix over GF({q})"
        yield where, every_matrix(GF(q), side, side), lambda share: share.count
    for q, side in ((31, 34), *((256, side) for side in SIDES[: len(lab.levels)])):
        field = GF(q)
        yield f"GF({q}), side {side}", [random_matrix(field, side) for _ in lab.trials(30)], str


def _halves(L: Matrix) -> tuple[Matrix, Matrix, Matrix, Matrix]:
    return quarters(L, L.nrows() // 2)


def _suits(L: Matrix) -> bool:
    return invertible(L) and invertible(_halves(L)[0])


def _inverts(L: Matrix, corner: str) -> bool:
    """The complement is invertible exactly when L is, and then the formula gives the inverse."""
    A, B, C, D = _halves(L)
    complement = D - C * A.inverse() * B if corner == "A" else A - B * D.inverse() * C
    if not (invertible(complement) and invertible(L)):
        return invertible(complement) == invertible(L)
    return bool((block_inverse(L, corner) * L).is_one())


def _solves(L: Matrix) -> bool:
    x = random_matrix(L.base_ring(), 1, L.nrows())[0]
    try:
        return bool(solve(L, times(L, x), depth=1) == x)
    except Singular:
        return False


def _factors(L: Matrix, depth: int) -> bool:
    try:
        factor(L, depth)
    except Singular:
        return False
    return True


def _four_products(L: Matrix, sign: int) -> bool:
    """Section 2.4 of MQ-Sign, on all right sides at once: the columns of L."""
    (A, B, C, D), half = _halves(L), L.nrows() // 2
    A_inverse, first, second = A.inverse(), L[:half], L[half:]
    taken = C * A_inverse * first
    beta = (D - C * A_inverse * B).inverse() * (second + taken if sign > 0 else second - taken)
    return bool((A_inverse * first - A_inverse * B * beta).stack(beta).is_one())


def _sign(victim: Victim, seed: bytes, solver: str) -> bytes:
    trace = victim.spec.sign_with(victim.key, victim.pk, b"", Drbg(seed), solver=solver)
    return victim.spec.join(trace.signature, trace.salt)
