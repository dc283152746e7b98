"""A field of characteristic 2 as tables, and the elements of a byte."""

from functools import cache

import numpy as np

from oilproof.parameters import FIELD_BITS
from oilproof.proofs import model
from oilproof.proofs.binary import tables
from oilproof.proofs.binary.values import Octets, unary
from oilproof.proofs.model import ring


class Field:
    """`product` is the table of a scalar times each element of a byte.

    Element k of a byte is its k-th from the bottom, and `places` has the table of each.
    """

    def __init__(self, bits: int, product: int) -> None:
        self.bits, self.order, self.product = bits, 1 << bits, product
        self.times = tables.array(product).reshape(256, 256)[: self.order, : self.order]
        self.rows: list[list[int]] = self.times.tolist()
        self.inverses = bytes([0, *(row.index(1) for row in self.rows[1:])])
        shifts = range(0, 8, bits)
        self.places = [tables.number(unary(lambda a, k=k: a >> k & self.order - 1)) for k in shifts]  # type: ignore[misc]

    def elements(self, data: Octets) -> Octets:
        """The elements of rows of bytes, in order."""
        each = [tables.array(place)[data] for place in self.places]
        return np.stack(each, axis=-1).reshape(*data.shape[:-1], -1)

    def packed(self, elements: Octets) -> Octets:
        count = len(self.places)
        parts = [elements[..., k::count] << self.bits * k for k in range(count)]
        return np.asarray(np.bitwise_or.reduce(parts))

    def combination(self, scalars: Octets, rows: Octets) -> Octets:
        """The sum of each scalar times its row, of bytes or of elements."""
        return tables.combination(self.product, scalars, rows)


@cache
def field(name: str) -> Field:
    """The field as the specification's own Cryptol multiplies."""
    return Field(FIELD_BITS[name], ring.product(name, model.ROOT))
