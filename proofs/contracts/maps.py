"""The entries of the kernels that evaluate and compose quadratic maps. Maps.cry has the contracts.

The sizes follow how the scheme code cuts up long work. A test compares them with its real calls.
"""

from collections.abc import Iterator
from itertools import combinations_with_replacement

from oilproof.parameters import FIELD_ORDERS, Scheme, triangle
from oilproof.proofs.contracts.entries import Call, Sizes, kernel
from oilproof.proofs.contracts.layout import (
    Target,
    band,
    elements,
    reads,
    require,
    rows,
    scratch,
    updates,
    width_of,
    writes,
)

_GROWN_BAND_BYTES = 49152
_STORED_BAND_BYTES = 262144
_MIXED_AT_ONCE = 32

_MAP = "field first second third width"


@kernel("field count", calls=lambda s: [(s.n,)])
def unpack(t: Target, count: int) -> Call:
    buffers = (writes("out", elements("out", count, 1)), reads("in", t.vector("row", count)))
    return Call(buffers, (count,))


def _products(s: Scheme) -> Iterator[Sizes]:
    """Rainbow's T4, and its S on runs of coefficients."""
    if len(s.oil) == 2:
        v, (o1, o2) = s.vinegar, s.oil
        yield o2, o1, s.packed(v)
        first, whole = triangle(v) + v * o1, triangle(s.n)
        for run in (first, whole - first) if s.seeded_public_key else (whole - triangle(o2),):
            for outputs in sorted({min(run, _MIXED_AT_ONCE), run % _MIXED_AT_ONCE} - {0}):
                yield outputs, o2, width_of(s)


@kernel(
    "field outputs count width",
    calls=_products,
    inner=lambda s: [(s.oil[0], s.vinegar, width_of(s))],
)
def product(t: Target, outputs: int, count: int, width: int) -> Call:
    buffers = (
        updates("out", rows("out", outputs, width)),
        reads("scalars", t.col("scalars", count, outputs)),
        reads("rows", rows("rows", count, width)),
    )
    return Call(buffers, (outputs, count))


def _groups(s: Scheme) -> tuple[tuple[int, ...], list[int]]:
    """The groups of variables that a public key is stored by, and the width of each layer."""
    if s.format == "uov" or s.seeded_public_key:
        return (s.vinegar, *s.oil), [s.packed(oil) for oil in s.oil]
    return (s.n,), [s.packed(s.m)]


def _bands(s: Scheme) -> Iterator[Sizes]:
    """Several signatures, or a key from a seed, meet each block in bands that fit the cache."""
    groups, widths = _groups(s)
    for layer, width in enumerate(widths):
        for i, j in combinations_with_replacement(range(len(groups)), 2):
            grown = s.seeded_public_key and i <= layer and j <= layer + 1
            room = _GROWN_BAND_BYTES if grown else _STORED_BAND_BYTES
            left, columns, triangular = groups[i], groups[j], int(i == j)
            while left:
                taken = min(left, max(1, room // (columns * width)))
                for points in (1, 4) if s.seeded_public_key else (4,):
                    yield taken, columns, triangular, width, points
                left -= taken
                columns -= triangular * taken


@kernel("field rows columns triangular width points", calls=_bands)
def evaluate_band(t: Target, r: int, c: int, triangular: int, width: int, points: int) -> Call:
    require(points in (1, 4), "a band is evaluated at 1 or 4 points")
    buffers = (
        updates("out", rows("out", points, width)),
        reads("band", band(r, c, triangular, width)),
        reads("x", elements("x", points, r, 1)),
        reads("y", elements("y", points, c, 1)),
    )
    return Call(buffers, (r, c), "triangular" if triangular else "")


def _stored_keys(s: Scheme) -> Iterator[Sizes]:
    """One signature meets a stored key whole."""
    if not s.seeded_public_key:
        (first, *_), (width,) = _groups(s)
        yield first, s.n - first, 0, width


@kernel(_MAP, calls=_stored_keys)
def public_map(t: Target, first: int, second: int, third: int, width: int) -> Call:
    require(third == 0, "public_map has two groups")
    blocks = (
        rows("p1", triangle(first), width),
        rows("p2", first, second, width),
        rows("p3", triangle(second), width),
    )
    buffers = (
        writes("out", rows("out", width)),
        reads("map", *blocks),
        reads("x", t.vector("x", first + second)),
    )
    return Call(buffers, (first, second))


def _derive_scratch(first: int, second: int, width: int) -> int:
    return 33 * first * second + 4 * (first + second) * width + 64


def _first_layers(s: Scheme) -> Iterator[Sizes]:
    if len(s.oil) == 1 or s.seeded_public_key:
        yield s.vinegar, s.oil[0], 0, width_of(s)


@kernel(_MAP, calls=_first_layers)
def derive(t: Target, first: int, second: int, third: int, width: int) -> Call:
    require(third == 0, "derive has two groups")
    buffers = (
        updates("cross", rows("cross", first, second, width)),
        updates("corner", rows("corner", triangle(second), width)),
        reads("square", rows("square", triangle(first), width)),
        reads("o", t.col("o", first, second)),
        scratch(_derive_scratch(first, second, width)),
    )
    return Call(buffers, (first, second))


@kernel(_MAP, calls=lambda s: [(s.vinegar, *s.oil, s.packed(o)) for o in s.oil if len(s.oil) == 2])
def derive_layers(t: Target, first: int, second: int, third: int, width: int) -> Call:
    blocks = (
        rows("q1", triangle(first), width),
        rows("q2", first, second, width),
        rows("q5", triangle(second), width),
        rows("q3", first, third, width),
        rows("q6", second, third, width),
        rows("q9", triangle(third), width),
    )
    joined = first + second
    room = triangle(joined) * width + joined * third
    maps = t.col("t1", first, second), t.col("x", first, third), t.col("t3", second, third)
    buffers = (
        updates("blocks", *blocks),
        reads("t", *maps),
        scratch(room + _derive_scratch(joined, second + third, width)),
    )
    return Call(buffers, (first, second, third))


@kernel(_MAP, calls=lambda s: [(s.vinegar, 0, 0, s.o)] if s.variant == "lr" else [])
def expand_rotations(t: Target, first: int, second: int, third: int, width: int) -> Call:
    require(FIELD_ORDERS[t.field] == 256 and width <= first, "GF(256), and width <= first")
    buffers = (
        writes("square", rows("square", triangle(first), width)),
        reads("lambda", rows("lambda", first, first)),
    )
    return Call(buffers, (first, width))
