"""Hypothesis strategies for calls of the kernels of characteristic 2, aimed at the hard cases."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

from oilproof.equivalence.kernel_calls import KernelCall
from oilproof.equivalence.kernel_native import Placement
from oilproof.errors import BadInput
from oilproof.parameters import BINARY_FIELDS, FIELD_ORDERS, find
from oilproof.proofs.contracts import KERNELS, Contract, contract, contracts

Draw = Callable[[st.SearchStrategy[Any]], Any]
Table = NDArray[np.uint8]

# On each side of a word, a half vector and whole vectors, and the widths of real rows.
_WIDTHS = (1, 2, 3, 7, 8, 9, 15, 16, 17, 31, 32, 33, 44, 45, 46, 63, 64, 65, 72, 97, 129, 257, 289)

_PLACES: list[Placement] = ["end", *range(32)]
placements = st.lists(st.just(_PLACES[0]) | st.sampled_from(_PLACES), min_size=1, max_size=5)


def _repeat_column(L: Table, side: int) -> Table:
    """Make the top-left block of this side singular, and its rank most likely one short."""
    L[:side, side - 1] = L[:side, 0] if side > 1 else 0
    return L


def _both_halves(L: Table) -> Table:
    half = len(L) // 2
    return (L | 1) * np.roll(np.eye(len(L), dtype=np.uint8)[::-1], half, axis=0)


# Each turns a random matrix into one of its kind.
MATRICES: dict[str, Callable[[Table], Table]] = {
    "random": lambda L: L,
    "anti-diagonal": lambda L: (L | 1) * np.eye(len(L), dtype=np.uint8)[::-1],
    "every pivot in the last row": lambda L: np.roll(np.triu(L | 1), -1, axis=0),
    "both halves anti-diagonal": _both_halves,
    "rank one short": lambda L: _repeat_column(L, len(L)),
    "singular half": lambda L: _repeat_column(L, max(1, len(L) // 2)),
    "singular quarter": lambda L: _repeat_column(L, max(1, len(L) // 4)),
    "triangular": lambda L: np.tril(L | 1),
    "zero": np.zeros_like,
}


def _last_only(values: Table) -> Table:
    values[:-1] = 0
    return values


# Each turns random elements into others. Most inputs stay random, or every product would be zero.
_FILLS: tuple[Callable[[Table], Table], ...] = (
    *[lambda values: values] * 8,
    np.zeros_like,
    _last_only,
    lambda values: np.full_like(values, values.max(initial=0)),
    lambda values: values * (values % 4 == 1),
)


def _plant(claim: Contract, values: dict[str, Table], shape: Callable[[Table], Table]) -> None:
    """Give this shape to each matrix that the kernel inverts."""
    size = dict(claim.sizes)

    def by_columns(name: str, side: int) -> None:
        columns = values[name][: side * side].reshape(side, side)
        columns[:] = shape(columns.T.copy()).T

    if claim.kernel == "search":
        values["column"][:] = shape(np.tile(values["column"], (size["width"], 1)))[:, 0]
    elif claim.kernel == "offline":
        # The first unit vector, as vinegar, picks out the first row of F2 as the matrix.
        values["u"][:] = np.arange(size["vinegar"]) == 0
        by_columns("f2", size["oil1"])
    elif "l" in values:
        by_columns("l", size.get("side") or size["oil1"])
    if "second_l" in values:
        values["second_f6"][:] = 0
        by_columns("second_l", size["oil2"])


def build(
    claim: Contract,
    seed: int,
    matrix: str = "random",
    fill: Callable[[], Callable[[Table], Table]] = lambda: _FILLS[0],
    stray_bits: bool = False,
) -> KernelCall:
    """A call with pseudorandom inputs. `stray_bits` sets the unused half of unpacked bytes too."""
    generator, order = np.random.default_rng(seed), FIELD_ORDERS[claim.field]
    parts = [part for buffer in claim.inputs for part in buffer.inputs]
    halves = {part.name for part in parts if order == 16 and not part.unpacked}
    values = {}
    for part in parts:
        count = part.count * part.width * (2 if part.name in halves else 1)
        bound = 256 if stray_bits and part.name not in halves else order
        values[part.name] = fill()(generator.integers(bound, size=count, dtype=np.uint8))
    if "mask" in values and not stray_bits:
        values["mask"] = (values["mask"] & 1) * np.uint8(0xFF)
    if matrix != "random":
        _plant(claim, values, MATRICES[matrix])
    inputs = {}
    for buffer in claim.inputs:
        memory = bytearray(generator.bytes(buffer.input_bytes))
        for part in buffer.inputs:
            flat = values[part.name]
            data = (flat[::2] | flat[1::2] << 4 if part.name in halves else flat).tobytes()
            for k, start in enumerate(part.starts()):
                memory[start : start + part.width] = data[k * part.width : (k + 1) * part.width]
        inputs[buffer.name] = bytes(memory)
    return KernelCall(claim, inputs)


def calls(claim: Contract, stray_bits: bool = False) -> st.SearchStrategy[KernelCall]:
    """Inputs for one contract."""

    @st.composite
    def strategy(draw: Draw) -> KernelCall:
        kinds = st.just("random") | st.sampled_from(list(MATRICES))
        matrix = draw(kinds) if claim.flag else "random"
        seed = draw(st.integers(0, 2**32))
        return build(claim, seed, matrix, lambda: draw(st.sampled_from(_FILLS)), stray_bits)

    return strategy()


def _sizes(draw: Draw, kernel: str, field: str) -> dict[str, int]:
    step = 2 if FIELD_ORDERS[field] == 16 else 1
    members = KERNELS[kernel].members

    def number(most: int, unit: int = 1, least: int = 1) -> int:
        return unit * int(draw(st.integers(least, most // unit)))

    def width(most: int) -> int:
        return int(draw(st.sampled_from([each for each in _WIDTHS if each <= most])))

    if "depth" in members:
        depth = number(2, least=0)
        unit = max(step, 2**depth)
        side = number(20 if "side" in members else 8, unit)
        size = dict(side=side, oil1=side, depth=depth, lead=number(1, least=0) * (side // 2))
        size |= dict(vinegar=number(10, step), oil2=0, rotating=0)
        if kernel != "substitute_public" and "oil2" in members:
            kind = draw(st.sampled_from(["plain", "layers", "rotating"][: 4 - step]))
            if kind == "layers":
                size |= dict(oil2=number(8, unit), lead=0)
            elif kind == "rotating":
                size |= dict(rotating=1, vinegar=side + number(5, least=0))
        return size
    if "first" in members:
        first, second = number(8, step), number(6, step, least=int(kernel != "public_map"))
        if kernel == "expand_rotations":
            return dict(first=first, second=0, third=0, width=number(first))
        third = number(6, step) if kernel == "derive_layers" else 0
        return dict(first=first, second=second, third=third, width=width(46))
    if kernel == "evaluate_band":
        columns = number(11)
        size = dict(rows=number(columns), columns=columns, triangular=number(1, least=0))
        return size | dict(width=width(97), points=draw(st.sampled_from([1, 4])))
    if kernel == "combine_band":
        row = draw(st.sampled_from([each for each in _WIDTHS if 16 <= each <= 64]))
        return dict(columns=number(11, least=4), triangular=number(1, least=0), width=row)
    if kernel == "eliminate":
        side = number(12) + draw(st.sampled_from([0, 0, 0, 24]))
        return dict(side=side, lead=number(side, least=0), count=number(3))
    if kernel in ("search", "select", "spread", "pair"):
        row = number(128, 32)
        end, count = row - number(31, least=0), number(32, 16 if kernel == "select" else 1)
        size = dict(
            count=count, width=row, stride=row + number(33, least=0), high=number(1, least=0)
        )
        return size | dict(start=number(end - 1, least=0), end=end, pivot=number(row - 1, least=0))
    count = number(40 if kernel in ("prepare", "unpack") else 19, step if "pack" in kernel else 1)
    if kernel == "product":
        return dict(outputs=number(9), count=number(12, step), width=width(289))
    row = width(289)
    stride = draw(st.sampled_from([row, row + 3, 1]))
    return dict(count=count, width=row, stride=stride, spacing=count + number(3, least=0))


def small_contracts(kernel: str, backend: str = "avx2") -> st.SearchStrategy[Contract]:
    """The contract of a kernel in any field, at small and awkward sizes.

    A kernel whose struct is new to `_sizes`, or which refuses its sizes, gets those of a toy set.
    """

    @st.composite
    def strategy(draw: Draw) -> Contract:
        rotates = kernel == "expand_rotations"
        field = draw(
            st.sampled_from([f for f in BINARY_FIELDS if FIELD_ORDERS[f] == 256 or not rotates])
        )
        sizes, members = _sizes(draw, kernel, field), KERNELS[kernel].members
        with suppress(BadInput):
            return contract(kernel, backend, {k: sizes[k] for k in members if k in sizes}, field)
        listed = [each for each in contracts(backends=[backend]) if each.kernel == kernel]
        toys = [each for each in listed if find(each.scheme).status == "toy"]
        chosen: Contract = draw(st.sampled_from(toys or listed[:1]))
        return chosen

    return strategy()
