"""The order in which a key stores coefficients: Col, Rect and Tri of docs/formats.md."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from oilproof.spec.algebra import Matrix, Vector
from oilproof.spec.formats.fields import Codec, Integers
from oilproof.spec.maps import QuadraticMap

# take(k) is the next k elements of a key or of a generator.
Take: TypeAlias = Callable[[int], Integers]


@dataclass(frozen=True)
class Block:
    """The same block of several forms: Tri if it lies on the diagonal, and Rect if not."""

    rows: range
    columns: range
    equations: range

    @property
    def stored(self) -> NDArray[np.bool_]:
        """Which places of the block are stored."""
        everywhere = np.ones((len(self.rows), len(self.columns)), dtype=bool)
        return np.triu(everywhere) if self.rows == self.columns else everywhere

    @property
    def count(self) -> int:
        return int(self.stored.sum()) * len(self.equations)

    def read(self, take: Take) -> Integers:
        """The block's integers, indexed by equation, row and column."""
        taken = take(self.count)
        table = np.zeros((len(self.equations), len(self.rows), len(self.columns)), taken.dtype)
        table[:, self.stored] = taken.reshape(-1, len(self.equations)).T
        return table


class Reader:
    """Turns the elements that `take` gives into vectors, matrices and maps, in their order."""

    def __init__(self, codec: Codec, take: Take) -> None:
        self.codec, self.take = codec, take

    @classmethod
    def of(cls, codec: Codec, integers: Integers) -> "Reader":
        """A reader that goes through these elements once."""

        def take(count: int) -> Integers:
            nonlocal integers
            taken, integers = integers[:count], integers[count:]
            return taken

        return cls(codec, take)

    def vector(self, length: int) -> Vector:
        return self.codec.row(self.take(length))

    def col(self, rows: int, columns: int) -> Matrix:
        return self.codec.matrix(self.take(rows * columns).reshape(columns, rows).T)

    def matrices(self, block: Block) -> list[Matrix]:
        return [self.codec.matrix(table) for table in block.read(self.take)]

    def quadratic(self, blocks: Sequence[Block]) -> QuadraticMap:
        """The map that has these blocks, and is zero elsewhere."""
        m = max(block.equations.stop for block in blocks)
        n = max(block.columns.stop for block in blocks)
        tables = np.zeros((m, n, n), self.codec.dtype)
        for block in blocks:
            spans = (block.equations, block.rows, block.columns)
            tables[tuple(slice(span.start, span.stop) for span in spans)] = block.read(self.take)
        return QuadraticMap(map(self.codec.matrix, tables))


def col(codec: Codec, M: Matrix) -> Integers:
    """The elements of a matrix, by columns."""
    return codec.integers(M.transpose()).ravel()


def coefficients(codec: Codec, Q: QuadraticMap, blocks: Sequence[Block]) -> Integers:
    """The elements of these blocks of a map, one block after another."""
    runs = []
    for block in blocks:
        matrices = QuadraticMap(Q.forms[k] for k in block.equations).block(
            block.rows, block.columns
        )
        tables = np.stack([codec.integers(M) for M in matrices.matrices])
        runs.append(tables[:, block.stored].T.ravel())
    return np.concatenate(runs)
