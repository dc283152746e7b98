"""What each leaf does to cells, in bulk: a caller's proof uses this in place of the leaf's code.

Nothing here is trusted. The leaf's machine code is proved equal to its summary at every size at
which it was called, and the caller's result is compared with the Cryptol as ever.

A summary takes each input part of the leaf's contract as rows of cells, with scalars in place of
multipliers. It gives each result, and then the flag.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from oilproof.parameters import FIELD_BITS
from oilproof.proofs.binary.export import Specification
from oilproof.proofs.binary.rows import Mask, Matrix, Product, add
from oilproof.proofs.binary.terms import Store
from oilproof.proofs.binary.values import IS_ZERO, Cells, shifted, unary

_LOW_NIBBLE = unary(lambda byte: byte & 15)


@dataclass(frozen=True)
class Leaf:
    """One call. `multipliers` gives the bytes that stand for the multipliers of some scalars."""

    store: Store
    product: Product
    specification: Specification
    sizes: dict[str, int]
    multipliers: Callable[[Cells], Cells]


def _prepare(leaf: Leaf, scalars: Cells) -> list[Cells]:
    return [leaf.multipliers(scalars.ravel())]


def _add(leaf: Leaf, out: Cells, row: Cells) -> list[Cells]:
    return [add(leaf.store, [out[0], row[0]])]


def _combine(leaf: Leaf, out: Cells, scalars: Cells, rows: Cells) -> list[Cells]:
    return [Matrix(leaf.product, rows).combine(out, scalars)]


def _combine_band(leaf: Leaf, out: Cells, scalars: Cells, band: Cells) -> list[Cells]:
    sums = []
    for index, row in enumerate(out):
        factors = scalars.ravel()[leaf.sizes["triangular"] * index :]
        sums.append(Matrix(leaf.product, band[: len(factors)]).combine(row[None], factors))
        band = band[len(factors) :]
    return [np.stack(sums)]


def _spread(leaf: Leaf, columns: Cells, row: Cells, c: Cells) -> list[Cells]:
    def each(table: bytes, cells: Cells) -> Cells:
        return np.array([leaf.store.apply(table, cell) for cell in cells.ravel().tolist()])

    scalars = row
    if FIELD_BITS[leaf.specification.field] == 4:
        scalars = np.stack([row.ravel(), each(shifted(-4), row)], axis=1)
        c = np.stack([each(_LOW_NIBBLE, c), each(shifted(4), c)])
    gained = Matrix(leaf.product, c).combine(columns, scalars).copy()
    gained[:, leaf.sizes["pivot"]] = row.ravel()
    return [gained]


def _search(leaf: Leaf, columns: Cells) -> list[Cells]:
    store, column = leaf.store, columns[0]
    mask, all_zero = np.zeros_like(column), 255
    for k in range(leaf.sizes["start"], leaf.sizes["end"]):
        mask[k] = all_zero
        all_zero = store.conjoin(all_zero, store.apply(IS_ZERO, int(column[k])))
    pivot = Mask(store, mask).sum(column)
    (inverse,) = leaf.specification.tables("inverse", 1)
    found = store.xor(store.apply(IS_ZERO, pivot), 255)
    return [mask, np.array([store.image(inverse, pivot)]), np.array([found])]


def _select(leaf: Leaf, scalar: Cells, masks: Cells, columns: Cells) -> list[Cells]:
    mask, product = Mask(leaf.store, masks[0]), leaf.specification.product
    return [np.array([leaf.store.product(product, scalar.item(), mask.sum(c)) for c in columns])]


SUMMARIES: dict[str, Callable[..., list[Cells]]] = {
    "prepare": _prepare,
    "add": _add,
    "combine": _combine,
    "combine4": _combine,
    "combine_band": _combine_band,
    "spread": _spread,
    "search": _search,
    "select": _select,
}
