"""Polynomials over a field of characteristic 2, in a form that does not depend on their brackets.

A *cell* is one element: a constant below 256, or `family << 32 | lane`. The lanes of an *atom's*
family are unknown elements. Any other family is a sum, in Horner's form,

    a_1 + a_2 + ... + s_1 * p_1 + s_2 * p_2 + ...

with atoms a, scalars s_1 < s_2 < ..., and cells p_k whose own scalars are at least s_k. So each
monomial is some scalars, in order, times one atom. Moving to the next lane moves those atoms, and
no scalar. Equal sums are stored once, so equal cells are equal for all inputs.

A scalar that is a polynomial in the inputs is multiplied out. Once a solver's answer takes part, a
sum that scales is kept whole, as if it were an atom, and so is a sum of multiples of such an answer
when it is scaled. Both sides of a link take the same steps there.
"""

from collections.abc import Hashable, Sequence
from itertools import pairwise

import numpy as np

from oilproof.proofs.binary.terms import LANE, LANE_BITS
from oilproof.proofs.binary.values import Cells, Stop

# In the place of a scalar, it marks a term that is an atom alone.
_ALONE = 0

_PLAIN, _SHALLOW, _DEEP = range(3)


def _runs(rows: Cells) -> tuple[Cells, Cells, Cells]:
    """The columns that differ by more than a move of lanes, each moved to lane 0; and for each
    column of `rows`, which of those it is and how far it is moved."""
    moving = rows > 255
    lanes = rows[moving.argmax(axis=0), np.arange(rows.shape[1])] & LANE
    lanes *= moving.any(axis=0)
    moved = rows - moving * lanes
    starts = np.concatenate([[True], (moved[:, 1:] != moved[:, :-1]).any(axis=0)])
    return rows[:, starts], np.cumsum(starts) - 1, lanes


class Store:
    """Every polynomial of one proof."""

    def __init__(self) -> None:
        self._families: dict[Hashable, int] = {}
        # By family: a sum's scalars and cells at lane 0, and how deep it is.
        self._sums: list[Cells | None] = [None]
        self._depths, self._is_atom = np.zeros(1024, np.int8), np.zeros(1024, bool)
        self._totals: dict[bytes, Cells] = {}
        self._matrices: dict[tuple[int, bytes], Matrix] = {}

    def _family(self, key: Hashable, terms: Cells | None, depth: int) -> int:
        family = self._families[key] = len(self._sums)
        self._sums.append(terms)
        if family == len(self._depths):
            self._depths = np.resize(self._depths, 2 * family)
            self._is_atom = np.resize(self._is_atom, 2 * family)
        self._depths[family], self._is_atom[family] = depth, terms is None
        return family

    def atoms(self, name: Hashable, length: int, is_input: bool = False) -> Cells:
        """Elements of which nothing is known, but that one name gives the same."""
        depth = _PLAIN if is_input else _SHALLOW
        family = self._families.get((name,)) or self._family((name,), None, depth)
        return (family << LANE_BITS) + np.arange(length)

    def plain(self, cells: Cells) -> Cells:
        """Whether each cell is made of inputs alone."""
        return np.asarray(self._depths[cells >> LANE_BITS] == _PLAIN)

    def are_atoms(self, cells: Cells) -> bool:
        return bool(self._is_atom[cells >> LANE_BITS].all())

    def shallow(self, cells: Cells) -> Cells:
        """Whether each cell is an atom, or multiplies only what is made of inputs alone."""
        return np.asarray(self._depths[cells >> LANE_BITS] != _DEEP)

    def terms(self, cells: Cells) -> tuple[Cells, Cells, Cells]:
        """For each term of some cells that are 0 or no constant: its cell's place, its scalar, and
        what that multiplies."""
        sums = [self._sums[family] for family in (cells >> LANE_BITS).tolist()]
        opened = np.array([terms is not None for terms in sums], bool)
        alone, found = np.flatnonzero(~opened & (cells != 0)), [t for t in sums if t is not None]
        if not found:
            return alone, np.zeros_like(alone), cells[alone]
        places = np.repeat(np.flatnonzero(opened), [terms.shape[1] for terms in found])
        scalars, factors = np.concatenate(found, axis=1)
        return (
            np.concatenate([alone, places]),
            np.concatenate([np.zeros_like(alone), scalars]),
            np.concatenate([cells[alone], factors + (cells[places] & LANE)]),
        )

    def cell(self, scalars: Cells, factors: Cells) -> int:
        """The sum of some terms. No factor has a scalar that is less than its own."""
        order = np.lexsort((factors, scalars))
        order = order[factors[order] != 0]
        scalars, factors = self._merged(scalars[order], factors[order])
        if not len(factors):
            return 0
        if len(factors) == 1 and scalars[0] == _ALONE:
            return int(factors[0])
        lane = int(factors[0]) & LANE
        key = scalars.tobytes() + (factors - lane).tobytes()
        if (family := self._families.get(key)) is None:
            depth = _PLAIN if self.plain(scalars).all() else _SHALLOW
            depth = depth if self.plain(factors).all() else _DEEP
            family = self._family(key, np.frombuffer(key, np.int64).reshape(2, -1), depth)
        return (family << LANE_BITS) + lane

    def _merged(self, scalars: Cells, factors: Cells) -> tuple[Cells, Cells]:
        """Sorted terms, with one for each scalar, and with no atom twice."""
        alone = int(np.searchsorted(scalars, _ALONE, "right"))
        atoms, scalars, factors = factors[:alone], scalars[alone:], factors[alone:]
        if alone > 1 and (atoms[1:] == atoms[:-1]).any():
            atoms, counts = np.unique(atoms, return_counts=True)
            atoms = atoms[counts % 2 == 1]
        if (repeats := scalars[1:] == scalars[:-1]).any():
            starts = np.flatnonzero(np.concatenate([[True], ~repeats]))
            group = np.concatenate([[0], np.cumsum(~repeats)])
            depth = np.arange(len(group)) - starts[group]
            table = np.zeros((depth.max() + 1, len(starts)), np.int64)
            table[depth, group] = factors
            shared = table[1] != 0
            if (key := table[:, shared].tobytes() + bytes([len(table) % 256])) not in self._totals:
                self._totals[key] = self.add(table[:, shared])
            factors = table[0]
            factors[shared] = self._totals[key]
            scalars, factors = scalars[starts][factors != 0], factors[factors != 0]
        return np.concatenate([np.zeros_like(atoms), scalars]), np.concatenate([atoms, factors])

    def add(self, rows: Sequence[Cells] | Cells) -> Cells:
        """The sum of one or more rows of equal width."""
        table = np.asarray(rows)
        if len(table) == 1:
            return np.asarray(table[0])
        table = table[table.any(axis=1)]
        if len(table) < 2:
            return np.asarray(table.sum(axis=0))
        if table[table < 256].any():
            return self.atoms(("sum", table.shape, table.tobytes()), table.shape[1])
        columns, which, lanes = _runs(table)
        return _spread(
            [self.cell(*self.terms(column)[1:]) for column in columns.T], columns, which, lanes
        )

    def matrix(self, rows: Cells) -> "Matrix":
        """The rows, ready to be scaled and summed."""
        key = (len(rows), rows.tobytes())
        if key not in self._matrices:
            self._matrices[key] = Matrix(self, np.frombuffer(key[1], np.int64).reshape(rows.shape))
        return self._matrices[key]


def _spread(results: list[int], columns: Cells, which: Cells, lanes: Cells) -> Cells:
    """The result of each column, from that of the first of its run."""
    if len(results) == 1:
        return np.asarray(results[0] + bool(results[0]) * (lanes - lanes[0]))
    firsts = np.searchsorted(which, np.arange(columns.shape[1]))
    cells = np.array(results)[which]
    return np.asarray(cells + (cells != 0) * (lanes - lanes[firsts][which]))


class Matrix:
    """Rows of cells. A constant among them is 0 or 1."""

    def __init__(self, store: Store, rows: Cells) -> None:
        if ((rows > 1) & (rows < 256)).any():
            raise Stop("the Cryptol multiplies a constant other than 0 and 1")
        self._store, self._rows, self._plain = store, rows, bool(store.plain(rows).all())
        self.shape = rows.shape
        self._ones = np.argwhere(rows == 1)
        self._runs = _runs(rows * (rows != 1))
        self._columns = [_Column(store, column) for column in self._runs[0].T]
        self._known: dict[bytes, Cells] = {}
        self._inner: dict[bytes, Matrix] = {}

    def combine(self, scalars: Cells) -> Cells:
        """The sum of each scalar times its row."""
        if not len(self._ones) and self._store.are_atoms(scalars):
            return self._by_atoms(scalars)
        if ((scalars > 1) & (scalars < 256)).any():
            raise Stop("the Cryptol multiplies by a constant other than 0 and 1")
        parts = [*self._rows[scalars == 1], self._by_variables(scalars * (scalars != 1))]
        if len(self._ones):
            places, lanes = self._ones[scalars[self._ones[:, 0]] > 1].T
            depth = np.arange(len(lanes)) * (len(set(lanes.tolist())) < len(lanes))
            picked = np.zeros((depth.max(initial=0) + 1, self._rows.shape[1]), np.int64)
            picked[depth, lanes] = scalars[places]
            parts += list(picked)
        return self._store.add(parts)

    def remembered(self, scalars: Cells) -> Cells:
        """The same, with each constant 1 of the rows read as 0."""
        if (key := scalars.tobytes()) not in self._known:
            self._known[key] = self._by_variables(scalars)
        return self._known[key]

    def _by_atoms(self, scalars: Cells) -> Cells:
        return _spread([column.dot(scalars) for column in self._columns], *self._runs)

    def _by_variables(self, scalars: Cells) -> Cells:
        store = self._store
        places, outer, factors = store.terms(scalars * (store.plain(scalars) & self._plain))
        if len(places) == np.count_nonzero(scalars[np.unique(places)]) and not outer.any():
            return self._by_atoms(scalars)
        whole = np.flatnonzero((scalars != 0) & ~store.plain(scalars))
        atoms = np.concatenate([scalars[whole], factors[outer == _ALONE]])
        rows = self._rows[np.concatenate([whole, places[outer == _ALONE]])]
        parts = [store.matrix(rows * (rows != 1)).remembered(atoms)] if len(atoms) else []
        variables, table = _table(len(scalars), places, outer, factors)
        if len(variables):
            if (key := table.tobytes()) not in self._inner:
                self._inner[key] = store.matrix(np.array(list(map(self.remembered, table.T))))
            parts.append(self._inner[key].remembered(variables))
        return store.add(parts)


def _table(count: int, places: Cells, scalars: Cells, factors: Cells) -> tuple[Cells, Cells]:
    """The scalars of some cells' terms, and what each of them multiplies in each cell."""
    scaled = scalars != _ALONE
    variables, index = np.unique(scalars[scaled], return_inverse=True)
    table = np.zeros((count, len(variables)), np.int64)
    table[places[scaled], index] = factors[scaled]
    return variables, table


class _Column:
    """One cell of each row of a matrix."""

    def __init__(self, store: Store, cells: Cells) -> None:
        self._store, self._cells, self._open = store, cells, cells * store.shallow(cells)
        self._variables = np.unique(store.terms(self._open)[1])
        self._variables = self._variables[self._variables != _ALONE]
        self._splits: dict[bytes, tuple[Cells, Matrix]] = {}

    def dot(self, scalars: Cells) -> int:
        """Each scalar is 0, or is kept whole. It goes inside the terms whose scalars are less."""
        cuts = np.searchsorted(self._variables, scalars) * (self._open != 0)
        if not cuts.any():
            return self._store.cell(scalars, self._cells * (scalars != 0))
        if (key := cuts.tobytes()) not in self._splits:
            self._splits[key] = self._split(cuts)
        later, earlier = self._splits[key]
        inside = earlier.remembered(scalars)
        return self._store.cell(
            np.concatenate([scalars, self._variables[: len(inside)]]),
            np.concatenate([later * (scalars != 0), inside]),
        )

    def _split(self, cuts: Cells) -> tuple[Cells, Matrix]:
        """Each cell without the terms of its first `cuts` variables, and the factors of those."""
        store, later = self._store, self._cells.copy()
        places, scalars, factors = store.terms(self._open)
        table = _table(len(cuts), places, scalars, factors)[1][:, : cuts.max()]
        stays = (scalars == _ALONE) | (np.searchsorted(self._variables, scalars) >= cuts[places])
        cut = np.zeros(len(cuts), bool)
        cut[places[~stays]] = True
        later[cut] = 0
        kept = np.flatnonzero(stays & cut[places])
        kept = kept[np.argsort(places[kept], kind="stable")]
        ends = np.flatnonzero(np.diff(places[kept], prepend=-1, append=-1)).tolist()
        for start, end in pairwise(ends):
            own = kept[start:end]
            later[places[own[0]]] = store.cell(scalars[own], factors[own])
        return later, store.matrix(table * (np.arange(cuts.max()) < cuts[:, None]))
