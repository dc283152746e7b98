"""Proves what a solver or an inverter gives, with no specification of its steps.

Its flag must be a product of tests [p != 0], and the p its *pivots*. Then two things are shown:

- The pivots are those of some elimination of L by steps that can be undone, and each is 0 only if
  all that remains of its column is. So the flag says whether L is invertible.
- Where no pivot is 0, the result is linear in y, and each column of L gives its unit vector.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

from oilproof.proofs.binary.values import Stop
from oilproof.proofs.foreign.expressions import FUNCTION, PRODUCT, SUM, Expressions

# A matrix of nodes, by rows.
Square = list[list[int]]


class Overlooked(Stop):
    """The search for a pivot may give up with no look at a row. That is the only fault."""

    def __init__(self, step: int, row: int) -> None:
        fault = f"the search for pivot {step} does not look at row {row}"
        super().__init__(f"{fault}; where it reports success, its result is proved")
        self.step, self.row = step, row


def transposed(square: Square) -> Square:
    return list(map(list, zip(*square, strict=True)))


def pivots_of(ring: Expressions, flag: int) -> list[int]:
    tests = ring.factors(flag)
    if ring.coefficients[flag] != 1 or not tests or not all(test in ring.tested for test in tests):
        raise Stop("the returned value does not say just that some pivots are not 0")
    return sorted({ring.tested[test] for test in tests})


def check_flag(ring: Expressions, matrix: Square, pivots: list[int]) -> Overlooked | None:
    """That no pivot is 0 if the matrix is invertible. The steps may be on rows or on columns."""
    for rows in (matrix, transposed(matrix)) if len(pivots) == len(matrix) else ():
        try:
            if _eliminates(ring, rows, pivots):
                return None
        except Overlooked as overlooked:
            return overlooked
    raise Stop("the pivots are not those of an elimination that adds rows under masks")


def _eliminates(ring: Expressions, rows: Square, pivots: list[int]) -> bool:
    """Follows the steps that the pivots show. `rows` is what is left to eliminate."""
    for step, pivot in enumerate(pivots):
        column = [row[0] for row in rows]
        if (masks := _masks(ring, column, pivot)) is None:
            return False
        if missed := set(range(len(rows))) - _searched(ring, column, masks):
            raise Overlooked(step, step + min(missed))
        inverse = ring.apply(ring.inverses, pivot)
        columns = zip(*(rows[j][1:] for j in (0, *masks)), strict=True)
        top = [ring.times([inverse, ring.dot([1, *masks.values()], own)]) for own in columns]
        rows = [
            [ring.add([a, ring.times([row[0], b])]) for a, b in zip(row[1:], top, strict=True)]
            for row in rows[1:]
        ]
    return True


def _masks(ring: Expressions, column: list[int], pivot: int) -> dict[int, int] | None:
    """The multiple of each later entry of a column that the pivot adds to the first."""
    masks, places = dict[int, int](), {entry: j for j, entry in enumerate(column) if j}
    for summand in ring.summands[ring.add([pivot, column[0]])]:
        factors = list(ring.factors(summand))
        entry = next((factor for factor in factors if factor in places), None)
        if entry is None or places[entry] in masks:
            return None
        factors.remove(entry)
        masks[places[entry]] = ring.times([ring.coefficients[summand], *factors])
    return masks


def _tested_for_zero(ring: Expressions, node: int) -> int | None:
    """The x of a node [x == 0], which is 1 + [x != 0]."""
    summands = ring.summands[node]
    return ring.tested.get(summands[1]) if len(summands) == 2 and summands[0] == 1 else None


def _searched(ring: Expressions, column: list[int], masks: dict[int, int]) -> set[int]:
    """Rows whose entries are all 0 if the pivot is: q + [q == 0] m is 0 just if q and m are."""
    zeros = {entry: {j} for j, entry in enumerate(column)}
    total, searched, waiting = column[0], {0}, dict(masks)

    def is_next(mask: int) -> bool:
        sets = [zeros.get(_tested_for_zero(ring, f) or -1, {-1}) for f in ring.factors(mask)]
        return set().union(*sets) == searched

    while waiting:
        if (j := next((j for j, mask in waiting.items() if is_next(mask)), None)) is None:
            raise Stop("a row is added under a mask that does not say that the pivot is still 0")
        total = ring.add([total, ring.times([waiting.pop(j), column[j]])])
        zeros[total] = searched = searched | {j}
    return searched


def check_solution(ring: Expressions, matrix: Square, x: list[int], y: list[int]) -> None:
    """That L x = y, where the ring takes the pivots not to be 0."""
    if (inverse := _coefficients(ring, x, y, _steps(ring, x, y))) is not None:
        check_inverse(ring, matrix, inverse)
    elif wrong := _wrong_entry(ring, matrix, x, y):
        raise Stop(
            "with column {1} as the right side, element {0} is not shown to be {2}".format(*wrong)
        )


def check_inverse(ring: Expressions, matrix: Square, inverse: Square) -> None:
    y = [ring.variable(("y", j)) for j in range(len(matrix))]
    for a, b in ((matrix, inverse), (transposed(matrix), transposed(inverse))):
        if not _wrong_entry(ring, a, _forms(ring, b, y), y):
            return
    raise Stop("its inverse times the matrix is not shown to be the identity")


def _steps(ring: Expressions, x: list[int], y: list[int]) -> list[int]:
    """The nodes that lead from y to x, in order. Each must be linear in y."""
    reached = set(y)
    for node, operands in enumerate(ring.operands):
        if not reached.isdisjoint(operands):
            reached.add(node)
    needed, steps = set(x), []
    for node in sorted(reached.difference(y), reverse=True):
        if node in needed:
            operands = ring.operands[node]
            count = sum(map(reached.__contains__, operands))
            if ring.kinds[node] == FUNCTION or count != (
                len(operands) if ring.kinds[node] == SUM else 1
            ):
                raise Stop("the result is not linear in the right side")
            needed.update(operands)
            steps.append(node)
    if not reached.issuperset(x):
        raise Stop("an element of the result does not depend on the right side")
    return steps[::-1]


def _wrong_entry(
    ring: Expressions, matrix: Square, x: list[int], y: list[int]
) -> tuple[int, int, int] | None:
    """An element of x, the column of the matrix that was put for y, and what it should be."""
    steps = _steps(ring, x, y)
    for c, column in enumerate(transposed(matrix)):
        values = dict(zip(y, column, strict=True))
        for node in steps:
            operands = map(values.get, ring.operands[node], ring.operands[node])
            if ring.kinds[node] == PRODUCT:
                values[node] = ring.times([ring.coefficients[node], *operands])
            else:
                values[node] = ring.add(operands)
        for k, node in enumerate(x):
            if values[node] != (k == c):
                return k, c, int(k == c)
    return None


def _coefficients(ring: Expressions, x: list[int], y: list[int], steps: list[int]) -> Square | None:
    """The matrix M, if the code has worked out x as M y."""
    if any(ring.kinds[node] == SUM for node in set(steps).difference(x)):
        return None
    rows = []
    for node in x:
        parts: dict[int, list[int]] = {each: [] for each in y}
        for summand in ring.summands[node]:
            factors = ring.factors(summand)
            if (own := next((factor for factor in factors if factor in parts), None)) is None:
                return None
            others = (factor for factor in factors if factor != own)
            parts[own].append(ring.times([ring.coefficients[summand], *others]))
        rows.append(list(map(ring.add, parts.values())))
    return rows


def _forms(ring: Expressions, rows: Square, y: list[int]) -> list[int]:
    """Each row times y, bracketed as it would be had y been eliminated beside the matrix.

    A factor that the entries of a row share is taken out of them. Any choice of it is right.
    """

    def is_mask(node: int) -> bool:
        return all(_tested_for_zero(ring, factor) for factor in ring.factors(node))

    @cache
    def form(row: Sequence[int]) -> int:
        summands = [(j, each) for j, entry in enumerate(row) for each in ring.summands[entry]]
        counts = Counter(f for _, f in {(j, f) for j, each in summands for f in ring.factors(each)})
        if all(map(is_mask, row)) or max(counts.values()) == 1:
            return ring.dot(row, y)
        shared: dict[int, list[list[int]]] = defaultdict(lambda: [[] for _ in row])
        parts = []
        for j, each in summands:
            factors = sorted(ring.factors(each), key=lambda f: (counts[f], f))
            if factors and counts[factors[-1]] > 1:
                shared[factors[-1]][j].append(ring.times([ring.coefficients[each], *factors[:-1]]))
            else:
                parts.append(ring.times([each, y[j]]))
        for factor, rest in shared.items():
            parts.append(ring.times([factor, form(tuple(map(ring.add, rest)))]))
        return ring.add(parts)

    return [form(tuple(row)) for row in rows]
