"""Each kernel of characteristic 2 in terms of the Sage specification.

Sage does not take the kernels' steps: it inverts matrices and composes maps in its own way. So it
has an answer only for field elements, and only where the kernel succeeds.
"""

from collections.abc import Callable, Sequence

import numpy as np

from oilproof import spec
from oilproof.backends import BACKENDS
from oilproof.equivalence.kernel_calls import KernelCall, Results, gather
from oilproof.parameters import SOLVERS
from oilproof.spec.algebra import Matrix, Vector, blocks, join, stack, times, zero_matrix
from oilproof.spec.central import consecutive
from oilproof.spec.formats.fields import codec
from oilproof.spec.formats.layouts import Block, Reader, coefficients, col
from oilproof.spec.keys import unitriangular
from oilproof.spec.solvers import BlockFactors, Factors, Inverse


class _Data:
    """The inputs of a call, as Sage's objects, and the way back to bytes."""

    def __init__(self, call: KernelCall) -> None:
        self.codec, self.size = codec(call.contract.field), dict(call.contract.sizes)
        self.field, self.multiplier = self.codec.field, BACKENDS[call.contract.backend].multiplier
        self.raw = {
            part.name: gather(part, call.inputs[buffer.name])
            for buffer in call.contract.inputs
            for part in buffer.inputs
        }

    def elements(self, length: int) -> int:
        return length * 8 // self.codec.bits

    def reader(self, *names: str) -> Reader:
        data = b"".join(self.raw[name] for name in names)
        return Reader.of(self.codec, self.codec.decode(data, self.elements(len(data))))

    def vector(self, name: str) -> Vector:
        return self.codec.vector(self.raw[name], self.elements(len(self.raw[name])))

    def columns(self, name: str, count: int) -> Matrix:
        return self.reader(name).col(self.elements(len(self.raw[name])) // count, count)

    def unpacked(self, name: str, count: int = 1) -> Matrix:
        return self.codec.matrix(np.frombuffer(self.raw[name], np.uint8).reshape(count, -1).T)

    def pack(self, M: Matrix) -> bytes:
        return self.codec.encode(col(self.codec, M))

    def spell(self, M: Matrix) -> bytes:
        """By columns, unpacked."""
        return col(self.codec, M).tobytes()

    def blocks(self, Q: spec.QuadraticMap, wanted: Sequence[Block]) -> Results:
        return tuple(self.codec.encode(coefficients(self.codec, Q, [block])) for block in wanted)

    def grid(self, sides: Sequence[int], places: Sequence[tuple[int, int]]) -> list[Block]:
        """The blocks at these places, in a map whose batches have `width` bytes."""
        groups, equations = consecutive(sides), range(self.elements(self.size["width"]))
        return [Block(groups[i], groups[j], equations) for i, j in places]


def _prepare(d: _Data) -> Results:
    def times_bytes(s: Vector, values: Sequence[int]) -> bytes:
        return d.codec.pack(s * d.codec.vector(bytes(values), d.elements(len(values))))

    def multiplier(s: Vector) -> bytes:
        if d.multiplier == "nibbles":
            return times_bytes(s, [*range(16), *range(0, 256, 16)])
        images = times_bytes(s, [1 << k for k in range(8)])
        if d.multiplier == "bits":
            return images
        return bytes(sum((images[k] >> r & 1) << k for k in range(8)) for r in range(7, -1, -1))

    return (b"".join(map(multiplier, d.unpacked("scalars").list())),)


def _combine(d: _Data, outputs: int) -> Results:
    product = d.columns("rows", d.size["count"]) * d.unpacked("scalars", outputs)
    return (d.pack(d.columns("out", outputs) + product),)


def _product(d: _Data) -> Results:
    outputs = d.size["outputs"]
    product = d.columns("rows", d.size["count"]) * d.columns("scalars", outputs)
    return (d.pack(d.columns("out", outputs) + product),)


def _spread(d: _Data) -> Results:
    count, width = d.size["count"], d.size["width"]
    d.raw["rows"] = b"".join(d.raw["columns"][k::width] for k in range(width))
    gained = d.pack(d.columns("rows", width) + d.columns("row", 1) * d.unpacked("c").transpose())
    start = d.size["pivot"] * count
    gained = gained[:start] + d.raw["row"] + gained[start + count :]
    return (b"".join(gained[j::count] for j in range(count)),)


def _pair(d: _Data) -> Results:
    a, b = ([divmod(byte, 16)[1 - d.size["high"]] for byte in d.raw[name]] for name in "ab")
    return (bytes(low + 16 * high for low, high in zip(a, b, strict=True)),)


def _search(d: _Data) -> Results:
    start, column = d.size["start"], d.unpacked("column").column(0)
    if not (searched := column[start : d.size["end"]]):
        raise spec.Singular
    first = start + searched.nonzero_positions()[0]
    mask = bytes(0xFF * (start <= k <= first) for k in range(len(column)))
    return mask, d.codec.integers([column[first] ** -1]).tobytes()


def _select(d: _Data) -> Results:
    rows = d.unpacked("columns", d.size["count"]).rows()
    marked = [row for row, mark in zip(rows, d.raw["mask"], strict=True) if mark]
    return (d.codec.integers(d.unpacked("scalar")[0, 0] * sum(marked, 0 * rows[0])).tobytes(),)


def _eliminate(d: _Data) -> Results:
    inverse = spec.invert(d.unpacked("l", d.size["side"]), 0, d.size["lead"])
    return (d.spell(inverse * d.unpacked("y", d.size["count"])),)


def _band(d: _Data, r: int) -> list[Matrix]:
    """For each equation, its r rows of the band."""
    c = d.size["columns"]
    (block,) = d.grid([c], [(0, 0)]) if d.size["triangular"] else d.grid([r, c], [(0, 1)])
    d.raw["band"] = d.raw["band"].ljust(d.codec.size(block.count), b"\0")
    return [M[:r] for M in d.reader("band").matrices(block)]


def _combine_band(d: _Data) -> Results:
    sums = stack([(M * d.unpacked("scalars")).transpose() for M in _band(d, 4)])
    return (d.pack(d.columns("out", 4) + sums),)


def _evaluate_band(d: _Data) -> Results:
    points = d.size["points"]
    x, y = d.unpacked("x", points).transpose(), d.unpacked("y", points)
    products = [x * M * y for M in _band(d, d.size["rows"])]
    values = [product[p, p] for p in range(points) for product in products]
    return (d.codec.pack(a + b for a, b in zip(d.vector("out"), values, strict=True)),)


def _two_groups(d: _Data) -> list[Block]:
    places = [(0, 0), (0, 1), (1, 1)] if d.size["second"] else [(0, 0)]
    return d.grid([d.size["first"], d.size["second"]], places)


def _public_map(d: _Data) -> Results:
    return (d.codec.pack(d.reader("p1", "p2", "p3").quadratic(_two_groups(d))(d.vector("x"))),)


def _derive(d: _Data) -> Results:
    sides, stored = [d.size["first"], d.size["second"]], _two_groups(d)
    Q = d.reader("square", "cross", "corner").quadratic(stored)
    return d.blocks(
        Q.compose(unitriangular(d.field, sides, [d.columns("o", sides[1])])), stored[1:]
    )


def _derive_layers(d: _Data) -> Results:
    sides = _, b, c = [d.size[name] for name in ("first", "second", "third")]
    stored = d.grid(sides, [(0, 0), (0, 1), (1, 1), (0, 2), (1, 2), (2, 2)])
    Q = d.reader("q1", "q2", "q5", "q3", "q6", "q9").quadratic(stored)
    T1, X, T3 = d.columns("t1", b), d.columns("x", c), d.columns("t3", c)
    T = unitriangular(d.field, sides, [T1.augment(X + T1 * T3), T3])
    return d.blocks(Q.compose(T), stored)


def _expand_rotations(d: _Data) -> Results:
    v = d.size["first"]
    crosses = [zero_matrix(d.field, v, d.size["width"])] * d.size["width"]
    F = spec.RotatingMap(d.columns("lambda", v), crosses)
    return d.blocks(F.quadratic, d.grid([v], [(0, 0)]))


def _method(d: _Data) -> tuple[int, int]:
    return d.size["depth"], d.size["lead"]


def _solve(d: _Data) -> Results:
    return (d.codec.pack(spec.solve(d.columns("l", d.size["side"]), d.vector("y"), *_method(d))),)


def _invert(d: _Data) -> Results:
    return (d.spell(spec.invert(d.unpacked("l", d.size["side"]), *_method(d))),)


def _write_factors(d: _Data, factors: Factors) -> bytes:
    if isinstance(factors, BlockFactors):
        return b"".join(map(d.spell, (factors.A_inverse, factors.C, factors.G, factors.Z_inverse)))
    return d.spell(factors.inverse)


def _read_factors(d: _Data, side: int) -> Factors:
    if not d.size["depth"]:
        return Inverse(d.unpacked("factors", side))
    four, half = d.unpacked("factors", 2 * side), side // 2
    return BlockFactors(*(four[:, k * half : (k + 1) * half] for k in range(4)))


def _factor(d: _Data) -> Results:
    return (_write_factors(d, spec.factor(d.unpacked("l", d.size["side"]), *_method(d))),)


def _apply(d: _Data) -> Results:
    x = spec.apply(_read_factors(d, d.size["side"]), d.unpacked("y").column(0))
    return (d.spell(x.column()),)


def _oil(d: _Data) -> list[int]:
    return [d.size[name] for name in ("oil1", "oil2") if d.size[name]]


def _central(d: _Data) -> spec.CentralMap:
    """The central map. Where a kernel reads none of it, it is zero."""
    v, oil = d.size["vinegar"], _oil(d)
    groups, layers = consecutive([v, *oil]), consecutive(oil)
    if "f2" not in d.raw:
        zero = zero_matrix(d.field, v + sum(oil))
        return spec.LayeredMap(spec.QuadraticMap([zero] * sum(oil)), oil)
    if d.size["rotating"]:
        crosses = d.reader("f2").matrices(Block(groups[0], groups[1], layers[0]))
        return spec.RotatingMap(d.columns("lambda", v), crosses)
    places = {"f1": (0, 0), "f2": (0, 1), "f3": (0, 2), "f5": (1, 1), "f6": (1, 2)}
    stored = {
        prefix + name: Block(groups[i], groups[j], equations)
        for prefix, equations in zip(("", "second_"), layers, strict=False)
        for name, (i, j) in places.items()
        if prefix + name in d.raw
    }
    return spec.LayeredMap(d.reader(*stored).quadratic(list(stored.values())), oil)


def _key(d: _Data) -> spec.SecretKey:
    """The secret key. Where a kernel reads no linear maps, they are the identity."""
    oil, S, T = _oil(d), [], []
    if "t1" in d.raw:
        T = [d.columns("t1", oil[0])]
    if "s1" in d.raw:
        S = [d.columns("s1", oil[1])]
        T = [T[0].augment(d.columns("t4", oil[1])), d.columns("t3", oil[1])]
    S_inverse = spec.AffineMap(unitriangular(d.field, oil, S))
    T_inverse = spec.AffineMap(unitriangular(d.field, [d.size["vinegar"], *oil], T))
    return spec.SecretKey(_central(d), S_inverse, T_inverse, lead=d.size["lead"])


def _system(d: _Data, L: Matrix, c: Vector) -> Results:
    o1 = d.size["oil1"]
    first = d.codec.pack(c[:o1]), d.pack(L[:o1, :o1])
    if not d.size["oil2"]:
        return first
    return *first, d.codec.pack(c[o1:]), d.pack(L[o1:, :o1]), d.pack(L[o1:, o1:])


def _substitute(d: _Data) -> Results:
    return _system(d, *_central(d).substitute(d.vector("u")))


def _substitute_public(d: _Data) -> Results:
    """The system of P o T^-1, which with the right corner of P is the central map."""
    key, v = _key(d), d.size["vinegar"]
    F = key.central.quadratic.compose(key.T_inverse.matrix)
    rows = F.block(range(v), range(F.n)).left(d.vector("u"))
    return _system(d, rows[:, v:], times(rows[:, :v], d.vector("u")))


def _final_map(d: _Data) -> Results:
    z = d.reader(*(name for name in ("u", "x1", "x2") if name in d.raw))
    return (d.codec.pack(spec.final_map(_key(d), z.vector(_key(d).central.n))),)


def _offline(d: _Data) -> Results:
    token = spec.offline(_key(d), d.vector("u"), SOLVERS[d.size["depth"]])
    c1, _, *second = _system(d, token.matrix, token.constants)
    return d.raw["u"], c1, _write_factors(d, token.factors), *second


def _finish(d: _Data, factors: Factors) -> Results:
    o1, o2 = d.size["oil1"], d.size["oil2"]
    L, c = zero_matrix(d.field, o1, o1 + o2), d.vector("c")
    if o2:
        L = blocks([L], [d.columns("second_m", o1), d.columns("second_l", o2)])
        c = join(c, d.vector("second_c"))
    token = spec.Token(d.vector("u"), L, c, factors, SOLVERS[d.size["depth"]])
    if (attempt := spec.online(_key(d), token, d.vector("target"))).signature is None:
        raise spec.Singular
    return (d.codec.pack(attempt.signature),)


KERNELS: dict[str, Callable[[_Data], Results]] = {
    "prepare": _prepare,
    "add": lambda d: (d.codec.pack(d.vector("out") + d.vector("row")),),
    "combine": lambda d: _combine(d, 1),
    "combine4": lambda d: _combine(d, 4),
    "spread": _spread,
    "pair": _pair,
    "combine_band": _combine_band,
    "search": _search,
    "select": _select,
    "eliminate": _eliminate,
    "unpack": lambda d: (d.spell(d.columns("row", 1)),),
    "product": _product,
    "evaluate_band": _evaluate_band,
    "public_map": _public_map,
    "derive": _derive,
    "derive_layers": _derive_layers,
    "expand_rotations": _expand_rotations,
    "solve": _solve,
    "invert": _invert,
    "factor": _factor,
    "apply": _apply,
    "substitute": _substitute,
    "substitute_public": _substitute_public,
    "final_map": _final_map,
    "complete": lambda d: _finish(d, spec.factor(d.columns("l", d.size["oil1"]), *_method(d))),
    "offline": _offline,
    "online": lambda d: _finish(d, _read_factors(d, d.size["oil1"])),
}


def sage_results(call: KernelCall) -> Results | None:
    """The results without the flag, or None if the kernel must report failure."""
    try:
        return KERNELS[call.contract.kernel](_Data(call))
    except spec.Singular:
        return None
