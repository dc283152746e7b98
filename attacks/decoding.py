"""Linear systems A X = B in which some equations are wrong. Each column of B stands alone.

Wrong records spoil the same rows in every column, and those rows are then in no dependency of
(A B). Noise spoils other rows in each, and Prange's method draws rows until they are all right.
"""

from collections.abc import Sequence
from math import comb, log2

import numpy as np
from numpy.typing import NDArray

from oilproof.attacks.spaces import dependent, span
from oilproof.spec.algebra import Matrix
from oilproof.spec.formats.fields import Codec, Integers

# A wrong solution is taken for right once in 2^this, unless no equation speaks against it.
TRUST_BITS = 30

# With so many bits of spare equations, one solution says more than another system's lack of one.
CHECK_BITS = 12

# So many rows more than the unknowns almost always have full rank.
SPARE_ROWS = 16


class System:
    """`owners` has the record of each equation. `solved` gains each column that is solved.

    If only some unknowns are `shown`, the others are taken to be zero. `contradictory` says that
    some column has no solution as it stands.
    """

    def __init__(
        self,
        codec: Codec,
        A: Integers,
        B: Integers,
        owners: NDArray[np.intp],
        shown: Sequence[int] = (),
    ) -> None:
        self._width, self._shown = A.shape[1], list(shown or range(A.shape[1]))
        self._codec, self._owners, self._unknowns = codec, owners, len(self._shown)
        self._whole = codec.matrix(np.hstack([A[:, self._shown], B]))
        self.solved: dict[int, Integers] = {}
        self.contradictory = False
        self._spare, self._bits = len(A) - self._unknowns, log2(codec.q)

    @property
    def open(self) -> bool:
        """Whether a column is unsolved, and has enough equations to show a wrong one."""
        unsolved = len(self.solved) < self._whole.ncols() - self._unknowns
        return unsolved and self._trusted(1)

    @property
    def checked(self) -> bool:
        """Whether it has so many equations that wrong ones would hardly have a solution."""
        return self._spare * self._bits >= CHECK_BITS

    def solve(self) -> None:
        """Take the columns that hold in every equation, or in all but the stray ones."""
        self._take_exact(self._whole)
        columns = self._whole.ncols() - self._unknowns
        if len(self.solved) < columns and (rows := dependent(self._whole)):
            kept = self._whole.matrix_from_rows(rows)
            if (len(rows) - self._unknowns) * columns * self._bits >= TRUST_BITS:
                self._take_exact(kept)

    def guess(self, draw: np.random.Generator) -> None:
        """One try of Prange's method. Equations come in records, as errors do."""
        ranks = draw.permutation(self._owners.max() + 1)[self._owners]
        first = np.argsort(ranks, kind="stable")[: self._unknowns + SPARE_ROWS]
        drawn = self._whole.matrix_from_rows(first.tolist())
        basis = self._left(drawn).transpose().pivots()
        if len(basis) == self._unknowns:
            X = self._right(drawn.matrix_from_rows(basis).echelon_form())
            errors = self._left(self._whole) * X - self._right(self._whole)
            for column, wrong in enumerate(errors.transpose().rows()):
                if column not in self.solved and self._trusted(wrong.hamming_weight()):
                    self._take(column, self._codec.integers(X.column(column)))

    def _take(self, column: int, X: Integers) -> None:
        self.solved[column] = np.zeros(self._width, X.dtype)
        self.solved[column][self._shown] = X

    def _take_exact(self, equations: Matrix) -> None:
        reduced, unknowns = span(equations), self._unknowns
        if reduced.nrows() >= unknowns and reduced.pivots()[unknowns - 1] == unknowns - 1:
            for column, X in enumerate(self._codec.integers(self._right(reduced)).T):
                if not X[unknowns:].any():
                    self._take(column, X[:unknowns])
                else:
                    self.contradictory = True

    def _trusted(self, wrong: int) -> bool:
        """Whether chance would hardly leave so few of the spare equations wrong."""
        if wrong >= self._spare * (1 - 1 / self._codec.q):
            return False
        ways = log2(comb(self._spare, wrong)) + wrong * log2(self._codec.q - 1)
        return bool(self._spare * self._bits - ways >= TRUST_BITS)

    def _left(self, M: Matrix) -> Matrix:
        return M.submatrix(0, 0, M.nrows(), self._unknowns)

    def _right(self, M: Matrix) -> Matrix:
        return M.submatrix(0, self._unknowns)
