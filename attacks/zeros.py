"""The common zero of many quadratic equations in a few variables, by linearisation.

Take each monomial for an unknown of its own. If the equations, or their multiples by each
variable, are enough, then one solution is left, and it lists the monomials of the zero.

>>> from oilproof.spec import GF, keygen
>>> key = keygen(GF(31), vinegar=12, oil=8)
>>> space = key.oil_space[:1].stack(matrix(GF(31), 2, 20, range(40)))
>>> not key.public_map(zero_in(key.public_map, space).row(0))
True
"""

from functools import cache
from itertools import combinations_with_replacement

from oilproof.attacks.reach import linearising_degree
from oilproof.attacks.spaces import kernel, rows
from oilproof.spec import QuadraticMap
from oilproof.spec.algebra import Matrix, matrix, side_by_side, stack, zero_matrix


@cache
def monomials(variables: int, degree: int) -> dict[tuple[int, ...], int]:
    """The place of each monomial, which is named by its variables in order."""
    listed = combinations_with_replacement(range(variables), degree)
    return {monomial: place for place, monomial in enumerate(listed)}


def restricted(P: QuadraticMap, space: Matrix) -> Matrix:
    """P in the coordinates of a space: a row for each equation, a column for each monomial."""
    columns = []
    for i, x in enumerate(space.rows(), start=1):
        columns.append(rows([P(x)]).transpose())
        if i < space.nrows():
            columns.append(P.differential(x) * space[i:].transpose())
    return side_by_side(columns)


def lone_zero(equations: Matrix, variables: int) -> Matrix | None:
    """The one line on which these equations can all be zero, as a row. The caller checks it."""
    degree = linearising_degree(equations.nrows(), variables)
    if degree is None:
        return None
    solutions = kernel(equations if degree == 2 else _multiples(equations, variables))
    if solutions.nrows() != 1:
        return None
    value, place = solutions.list(), monomials(variables, degree)
    for i in range(variables):
        if value[place[(i,) * degree]]:
            names = (tuple(sorted((i,) * (degree - 1) + (j,))) for j in range(variables))
            return matrix(equations.base_ring(), [[value[place[name]] for name in names]])
    return None


def zero_in(P: QuadraticMap, space: Matrix) -> Matrix | None:
    """A zero of P in a small space that holds one line of them, as a row."""
    if not space.nrows() or linearising_degree(P.m, space.nrows()) is None:
        return None
    found = lone_zero(restricted(P, space), space.nrows())
    return None if found is None or P((found * space).row(0)) else found * space


def _multiples(equations: Matrix, variables: int) -> Matrix:
    padded = equations.augment(zero_matrix(equations.base_ring(), equations.nrows(), 1))
    squares, cubes, parts = monomials(variables, 2), monomials(variables, 3), []
    for i in range(variables):
        source = [len(squares)] * len(cubes)
        for square, place in squares.items():
            source[cubes[tuple(sorted((i, *square)))]] = place
        parts.append(padded.matrix_from_columns(source))
    return stack(parts)
