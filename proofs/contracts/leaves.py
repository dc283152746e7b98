"""The entries of impl/kernels/leaves.h. Leaves.cry has their contracts."""

from dataclasses import replace

from oilproof.backends import BACKENDS
from oilproof.parameters import Scheme
from oilproof.proofs.contracts.entries import Call, kernel
from oilproof.proofs.contracts.layout import (
    Target,
    band,
    elements,
    reads,
    require,
    rows,
    updates,
    width_of,
    writes,
)
from oilproof.proofs.contracts.records import MODULE_MARK, Buffer, Part

_MOST_SPREAD = 64


def _multipliers(t: Target, scalars: Part) -> Buffer:
    buffer = reads("multipliers", scalars)
    length = buffer.length * BACKENDS[t.backend].multiplier_bytes
    return replace(buffer, length=length, multipliers=t.backend)


def _height(s: Scheme) -> int:
    """A column of layer 1's system, in whole vectors."""
    return s.oil[0] + -s.oil[0] % 32


def _require_column(width: int) -> None:
    require(width in (32, 64, 96, 128), "the width is 32, 64, 96 or 128")


@kernel("field count", inner=lambda s: [(s.vinegar,)])
def prepare(t: Target, count: int) -> Call:
    backend = BACKENDS[t.backend]
    out = writes("multipliers", rows("tables", count, backend.multiplier_bytes))
    scalars = reads("scalars", elements("scalars", count, 1))
    return Call((out, scalars), (count,), methods=[f"{MODULE_MARK}multiplier_{backend.multiplier}"])


@kernel("width", inner=lambda s: [(width_of(s),)])
def add(t: Target, width: int) -> Call:
    return Call((updates("out", rows("out", width)), reads("in", rows("row", width))), (8 * width,))


@kernel("count width stride", inner=lambda s: [(s.vinegar, width_of(s), width_of(s))])
def combine(t: Target, count: int, width: int, stride: int) -> Call:
    buffers = (
        updates("out", rows("out", width)),
        _multipliers(t, elements("scalars", count, 1)),
        reads("rows", rows("rows", count, width, stride=stride)),
    )
    return Call(buffers, (count,))


@kernel("field count width spacing", inner=lambda s: [(s.vinegar, width_of(s), s.vinegar)])
def combine4(t: Target, count: int, width: int, spacing: int) -> Call:
    buffers = (
        updates("out", rows("out", 4, width)),
        _multipliers(t, elements("scalars", 4, count, stride=spacing)),
        reads("rows", rows("rows", count, width)),
    )
    return Call(buffers, (count,))


@kernel(
    "columns triangular width",
    inner=lambda s: [(s.vinegar, 1, width_of(s))] if 16 <= width_of(s) <= 64 else [],
)
def combine_band(t: Target, columns: int, triangular: int, width: int) -> Call:
    require(16 <= width <= 64, "the width is 16 to 64")
    buffers = (
        updates("out", rows("out", 4, width)),
        _multipliers(t, elements("scalars", columns, 1)),
        reads("band", band(4, columns, triangular, width)),
    )
    return Call(buffers, (columns,), "triangular" if triangular else "")


@kernel("field count width pivot", inner=lambda s: [(min(s.oil[0], _MOST_SPREAD), _height(s), 1)])
def spread(t: Target, count: int, width: int, pivot: int) -> Call:
    _require_column(width)
    require(count <= _MOST_SPREAD, f"there are at most {_MOST_SPREAD} columns")
    require(pivot < width, "pivot < width")
    buffers = (
        updates("columns", rows("columns", count, width)),
        replace(reads("row", rows("row", count, 1)), length=count + -count % 16),
        reads("c", elements("c", width)),
    )
    return Call(buffers, (count, width, pivot))


@kernel("width high", inner=lambda s: [(_height(s), 1)])
def pair(t: Target, width: int, high: int) -> Call:
    _require_column(width)
    require(high <= 1, "`high` is 0 or 1")
    a, b = (reads(name, rows(name, width)) for name in "ab")
    return Call((writes("out", rows("out", width)), a, b), (width,), "high" if high else "")


@kernel("field width start end", inner=lambda s: [(_height(s), 0, s.oil[0])], flag=True)
def search(t: Target, width: int, start: int, end: int) -> Call:
    _require_column(width)
    require(start < end <= width, "start < end <= width")
    buffers = (
        writes("mask", elements("mask", width)),
        writes("inverse", elements("inverse", 1)),
        reads("column", elements("column", width)),
    )
    return Call(buffers, (width, start, end))


@kernel(
    "field count width stride",
    inner=lambda s: [(s.oil[0] + -s.oil[0] % 16, _height(s), _height(s))],
)
def select(t: Target, count: int, width: int, stride: int) -> Call:
    _require_column(width)
    require(count % 16 == 0, "the count is a multiple of 16")
    buffers = (
        writes("out", elements("out", count, 1)),
        reads("scalar", elements("scalar", 1)),
        reads("mask", elements("mask", width)),
        reads("columns", elements("columns", count, width, stride=stride)),
    )
    return Call(buffers, (count, width))


@kernel("field side lead count", inner=lambda s: [(s.oil[0], s.lead, 1)], flag=True)
def eliminate(t: Target, side: int, lead: int, count: int) -> Call:
    require(lead <= side, "lead <= side")
    buffers = (updates("y", elements("y", count, side)), reads("l", elements("l", side, side)))
    return Call(buffers, (side, lead, count))
