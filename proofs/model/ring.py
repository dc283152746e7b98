"""Checks what a proof by polynomials takes for granted about the field's product."""

from functools import cache
from pathlib import Path

import numpy as np

from oilproof.cryptol import Session
from oilproof.parameters import FIELD_BITS
from oilproof.proofs import model
from oilproof.proofs.binary import export, tables
from oilproof.proofs.binary.numeric import numbers
from oilproof.proofs.binary.values import Stop


@cache
def require(field: str, root: Path) -> None:
    """The markers stand for one product, which has the laws that polynomials.py uses."""
    with Session(model.module(field), folder=root) as session:
        if export.field_product(session) != product(field, root):
            raise Stop("the specification and the model do not multiply alike")


@cache
def product(field: str, root: Path) -> int:
    """The table of the specification's product of a scalar and each element of a byte."""
    bits = FIELD_BITS[field]
    with Session("Fields", folder=root) as session:
        body = f"join [{field.replace('-', '_')} (drop s) e | e <- split`{{{8 // bits}}} b]"
        term = export.term(session, {"s": export.word(1), "b": export.word(1)}, ["[8]"], body)
    table = numbers(term, np.divmod(np.arange(65536), 256))[0].astype(np.uint8).reshape(256, 256)
    a = np.arange(1 << bits, dtype=np.uint8)
    times = table[a][:, a]
    if not (
        np.array_equal(times[1], a)
        and np.array_equal(times, times.T)
        and np.array_equal(times[times], times[:, times])
        and np.array_equal(times[:, a[:, None] ^ a], times[:, :, None] ^ times[:, None, :])
    ):
        raise Stop("the product of the field is not that of a commutative ring")
    return tables.number(table.tobytes())
