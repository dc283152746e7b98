"""Models of the SSE, AVX2 and GFNI instructions, each as a function of lists of cells.

`model` turns such a function into a step, for the SSE and the VEX form alike, and remembers its
results: a loop that meets the same operands again costs one look-up.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np
from iced_x86 import EncodingKind, Instruction, OpKind, RegisterExt

from oilproof.proofs.binary.machine import Machine, Model, Step, operand_size, same_register
from oilproof.proofs.binary.values import (
    CELL,
    IS_ZERO,
    SIGN,
    SUM,
    Cells,
    Domain,
    Octets,
    Stop,
    add_words,
    all_zero,
    binary,
    choose,
    constant,
    disjoin,
    pack,
    shift,
    subtract_words,
    unary,
    unpack,
)

Row = list[int]

_MOST_REMEMBERED = 150_000


@dataclass(frozen=True)
class Context:
    """What a function gets before its operands. `size` is that of the result, in bytes."""

    domain: Domain
    size: int
    immediate: int


Function = Callable[..., Row]


def model(function: Function, sources: int, aligned: bool | None = None, idiom: int = -1) -> Model:
    """The function reads the last `sources` operands that are not immediates.

    By default memory must be aligned where SSE reads 16 bytes. `idiom` is the byte that fills the
    result when both sources are one register, whatever that holds.
    """

    def build(machine: Machine, instruction: Instruction) -> Step:
        sizes = [operand_size(instruction, k) for k in range(instruction.op_count)]
        if any(RegisterExt.is_mm(instruction.op_register(k)) for k in range(len(sizes))):
            raise Stop("an MMX instruction, which has no model")
        last = len(sizes) - (sizes[-1] == 0)
        context = Context(machine.domain, sizes[0], instruction.immediate8 * (sizes[-1] == 0))
        sse = instruction.encoding == EncodingKind.LEGACY

        def strict(operand: int) -> bool:
            return sse and sizes[operand] == 16 if aligned is None else aligned

        write = machine.vector_writer(instruction, strict(0))
        if idiom >= 0 and same_register(instruction, last - 2, last - 1):
            filled = pack([idiom] * context.size)
            return lambda: write(filled)
        reads = [
            machine.vector_reader(instruction, k, strict(k)) for k in range(last - sources, last)
        ]
        if function is _copy:
            return lambda: write(reads[0]())
        memo = machine.memos.setdefault((function, context.size, context.immediate), {})

        def compute(*runs: bytes) -> bytes:
            if len(memo) > _MOST_REMEMBERED:
                memo.clear()
            memo[runs] = result = pack(function(context, *map(unpack, runs)))
            assert len(result) == CELL * context.size
            return result

        if sources == 2:
            first, second = reads
            return lambda: write(memo.get(runs := (first(), second())) or compute(*runs))
        return lambda: write(memo.get(runs := tuple(read() for read in reads)) or compute(*runs))

    return build


def groups(row: Row, size: int) -> list[Row]:
    return [row[k : k + size] for k in range(0, len(row), size)]


def joined(parts: list[Row]) -> Row:
    return [cell for part in parts for cell in part]


def by_lane(function: Function) -> Function:
    """From a function of 16 bytes, the instruction that treats each lane alike."""

    def run(c: Context, *rows: Row) -> Row:
        return joined([function(c, *(r[k : k + 16] for r in rows)) for k in range(0, c.size, 16)])

    return run


def number(row: Row) -> int:
    return int.from_bytes(constant(row, "a vector operand that must be constant"), "little")


def _copy(_: Context, a: Row) -> Row:
    return a


def _padded(c: Context, row: Row) -> Row:
    return row + [0] * (c.size - len(row))


def pick(row: Row, size: int, selector: int) -> Row:
    """Four elements, each chosen by two bits."""
    return joined([groups(row, size)[selector >> 2 * k & 3] for k in range(4)])


def _interleave(size: int, start: int, _: Context, a: Row, b: Row) -> Row:
    return joined([row[k : k + size] for k in range(start, start + 8, size) for row in (a, b)])


def insert(size: int, c: Context, a: Row, b: Row) -> Row:
    at = c.immediate * size % len(a)
    return a[:at] + b[:size] + a[at + size :]


def extract(size: int, c: Context, a: Row) -> Row:
    at = c.immediate * size % len(a)
    return _padded(c, a[at : at + size])


def _blend(size: int, c: Context, a: Row, b: Row) -> Row:
    return [(b if c.immediate >> k // size % 8 & 1 else a)[k] for k in range(c.size)]


def _blend_by_sign(c: Context, a: Row, b: Row, mask: Row) -> Row:
    signs = [c.domain.apply(SIGN, cell) for cell in mask]
    return list(map(partial(choose, c.domain), signs, b, a))


def _two_lanes(c: Context, a: Row, b: Row) -> Row:
    lanes, selectors = groups(a + b, 16), (c.immediate, c.immediate >> 4)
    return joined([[0] * 16 if s & 8 else lanes[s & 3] for s in selectors])


def _shuffle_pairs(c: Context, a: Row, b: Row) -> Row:
    starts = [k // 2 * 16 + 8 * (c.immediate >> k & 1) for k in range(c.size // 8)]
    return joined([(a, b)[k % 2][at : at + 8] for k, at in enumerate(starts)])


def _widen(size: int, to: int, signed: bool, c: Context, a: Row) -> Row:
    parts = groups(a, size)[: c.size // to]
    return joined([p + [c.domain.apply(SIGN, p[-1]) if signed else 0] * (to - size) for p in parts])


def _shift_all(size: int, sign: int, c: Context, a: Row, count: Row | None = None) -> Row:
    """`sign` is 1 for the left, -1 for the right, and 0 for the right with the top bit kept."""
    by = min(c.immediate if count is None else number(count[:8]), 64)
    if sign:
        return joined([shift(c.domain, word, sign * by) for word in groups(a, size)])
    longer = (word + [c.domain.apply(SIGN, word[-1])] * 8 for word in groups(a, size))
    return joined([shift(c.domain, word, -by)[:size] for word in longer])


def _shift_model(size: int, sign: int) -> Model:
    function = partial(_shift_all, size, sign)

    def build(machine: Machine, instruction: Instruction) -> Step:
        immediate = instruction.op_kind(instruction.op_count - 1) == OpKind.IMMEDIATE8
        return model(function, 1 if immediate else 2)(machine, instruction)

    return build


def _shift_each(size: int, sign: int, c: Context, a: Row, counts: Row) -> Row:
    words = zip(groups(a, size), groups(counts, size), strict=True)
    return joined([shift(c.domain, word, sign * min(number(by), 64)) for word, by in words])


def by_word(size: int, operation: Callable[[Domain, Row, Row], Row]) -> Function:
    def run(c: Context, a: Row, b: Row) -> Row:
        return joined(list(map(partial(operation, c.domain), groups(a, size), groups(b, size))))

    return run


def _greater(domain: Domain, x: Row, y: Row) -> Row:
    x, y = ([*word[:-1], domain.xor(word[-1], 128)] for word in (x, y))
    return [subtract_words(domain, y, x)[1]] * len(x)


def _extreme(most: bool, signed: bool, domain: Domain, x: Row, y: Row) -> Row:
    above = _greater(domain, x, y)[0] if signed else subtract_words(domain, y, x)[1]
    return list(map(partial(choose, domain, above), *((x, y) if most else (y, x))))


def _narrow(size: int, signed: bool, c: Context, a: Row, b: Row) -> Row:
    """Signed words become half as long, and saturate."""
    domain, half, cells = c.domain, size // 2, list[int]()
    for word in groups(a + b, size):
        fill = domain.apply(SIGN, word[half - 1]) if signed else 0
        fits = all_zero(domain, [domain.xor(cell, fill) for cell in word[half:]])
        limit = [domain.xor(domain.apply(SIGN, word[-1]), 255)] * half
        limit[-1] = domain.xor(limit[-1], 128 * signed)
        cells += word[:half] if fits == 255 else map(partial(choose, domain, fits), word, limit)
    return cells


def _bytewise(table: bytes) -> Function:
    return lambda c, a, b: list(map(partial(c.domain.pair, table), a, b))


def _saturate_words(c: Context, a: Row, b: Row) -> Row:
    return [c.domain.pair(_SATURATED, high, low) for low, high in groups(a + b, 2)]


def _shuffle_tables(tables: Octets) -> Octets:
    index = np.arange(256)
    return np.where(index < 128, tables[:, index % 16], 0)


def _shuffle_bytes(c: Context, table: Row, indices: Row) -> Row:
    if min(indices) >= 0 and max(indices) < 256:
        return [table[index % 16] if index < 128 else 0 for index in indices]
    return c.domain.lookup(_shuffle_tables, table, indices)


def _affine_tables(matrices: Octets) -> Octets:
    every = np.arange(256, dtype=np.uint8)
    bits = [(np.bitwise_count(matrices[:, 7 - k, None] & every) & 1) << k for k in range(8)]
    return np.asarray(reduce(operator.or_, bits))


def _affine(c: Context, x: Row, matrices: Row) -> Row:
    lookup = partial(c.domain.lookup, _affine_tables)
    images = joined(list(map(lookup, groups(matrices, 8), groups(x, 8))))
    return [c.domain.xor(image, c.immediate) for image in images]


def _aes_product(a: Cells, b: Cells) -> Cells:
    total = 0 * a * b
    for bit in range(8):
        total, a = total ^ a * (b >> bit & 1), a << 1 ^ (a >> 7) * 0x11B
    return total


AES_PRODUCT = binary(_aes_product)
AES_INVERSE = unary(lambda a: a and AES_PRODUCT.index(1, 256 * a))


def _affine_of_inverse(c: Context, x: Row, matrices: Row) -> Row:
    return _affine(c, [c.domain.apply(AES_INVERSE, cell) for cell in x], matrices)


def _zero_upper(machine: Machine, _: Instruction) -> Step:
    zeros = pack([0] * 16)

    def step() -> None:
        machine.vectors[:16] = [run[: 16 * CELL] + zeros for run in machine.vectors[:16]]

    return step


def _move_half(high: bool) -> Model:
    """MOVLPS and MOVHPS, which load or store half a register."""
    load = model(lambda _, a, b: a[:8] + b if high else b + a[8:], 2)
    store = model(lambda _, a: a[8:] if high else a[:8], 1)
    return lambda machine, i: (store if i.op0_kind == OpKind.MEMORY else load)(machine, i)


def equal(domain: Domain, a: int, b: int) -> int:
    """A compiler may compare two sums where the C compares their total with zero."""
    return domain.apply(IS_ZERO, domain.xor(a, b))


_SATURATED = binary(lambda high, low: np.where(high > 127, 0, np.where(high > 0, 255, low)))
_SIZES = {"b": 1, "w": 2, "d": 4, "q": 8}
_PAIRS = {"bw": 1, "wd": 2, "dq": 4, "qdq": 8}
_ON_WORDS: dict[str, Callable[[Domain, Row, Row], Row]] = {
    "padd": lambda domain, x, y: add_words(domain, x, y)[0],
    "psub": lambda domain, x, y: subtract_words(domain, x, y)[0],
    "pcmpeq": lambda domain, x, y: [all_zero(domain, map(domain.xor, x, y))] * len(x),
    "pcmpgt": _greater,
}

# Instructions that have an SSE form, and a VEX form whose name starts with "v".
_BOTH: dict[str, Model] = {
    "movdqu movups movupd lddqu": model(_copy, 1, aligned=False),
    "movdqa movaps movapd": model(_copy, 1, aligned=True),
    "movd": model(lambda c, a: _padded(c, a[:4]), 1),
    "movq": model(lambda c, a: _padded(c, a[:8]), 1),
    "movlps": _move_half(high=False),
    "movhps": _move_half(high=True),
    "movlhps": model(lambda _, a, b: a[:8] + b[:8], 2),
    "movhlps": model(lambda _, a, b: b[8:] + a[8:], 2),
    "movddup": model(by_lane(lambda _, a: a[:8] * 2), 1),
    "pxor xorps xorpd": model(lambda c, a, b: list(map(c.domain.xor, a, b)), 2, idiom=0),
    "pand andps andpd": model(lambda c, a, b: list(map(c.domain.conjoin, a, b)), 2),
    "por orps orpd": model(lambda c, a, b: list(map(partial(disjoin, c.domain), a, b)), 2),
    "pandn andnps": model(
        lambda c, a, b: list(map(c.domain.conjoin, [c.domain.xor(x, 255) for x in a], b)), 2
    ),
    "pcmpeqb": model(lambda c, a, b: list(map(partial(equal, c.domain), a, b)), 2, idiom=255),
    "pcmpgtb": model(_bytewise(binary(lambda a, b: 255 * (a ^ 128 > b ^ 128))), 2),
    "paddb": model(_bytewise(SUM), 2),
    "psubb": model(_bytewise(binary(operator.sub)), 2),
    "paddusb": model(_bytewise(binary(lambda a, b: np.minimum(a + b, 255))), 2),
    "psubusb": model(_bytewise(binary(lambda a, b: np.maximum(a - b, 0))), 2),
    "pminub": model(_bytewise(binary(np.minimum)), 2),
    "pmaxub": model(_bytewise(binary(np.maximum)), 2),
    "packuswb": model(by_lane(_saturate_words), 2),
    "packusdw": model(by_lane(partial(_narrow, 4, False)), 2),
    "packsswb": model(by_lane(partial(_narrow, 2, True)), 2),
    "packssdw": model(by_lane(partial(_narrow, 4, True)), 2),
    "psraw": _shift_model(2, 0),
    "psrad": _shift_model(4, 0),
    "pshufb": model(by_lane(_shuffle_bytes), 2),
    "gf2p8affineqb": model(_affine, 2),
    "gf2p8affineinvqb": model(_affine_of_inverse, 2),
    "gf2p8mulb": model(_bytewise(AES_PRODUCT), 2),
    "pshufd": model(by_lane(lambda c, a: pick(a, 4, c.immediate)), 1),
    "pshuflw": model(by_lane(lambda c, a: pick(a[:8], 2, c.immediate) + a[8:]), 1),
    "pshufhw": model(by_lane(lambda c, a: a[:8] + pick(a[8:], 2, c.immediate)), 1),
    "shufps": model(
        by_lane(lambda c, a, b: pick(a, 4, c.immediate)[:8] + pick(b, 4, c.immediate)[8:]), 2
    ),
    "shufpd": model(_shuffle_pairs, 2),
    "palignr": model(by_lane(lambda c, a, b: (b + a + [0] * 256)[c.immediate :][:16]), 2),
    "pslldq": model(by_lane(lambda c, a: ([0] * c.immediate + a)[:16]), 1),
    "psrldq": model(by_lane(lambda c, a: (a + [0] * 256)[c.immediate :][:16]), 1),
    "pblendw": model(partial(_blend, 2), 2),
    "blendps": model(partial(_blend, 4), 2),
    **{
        f"{name}{suffix}": model(by_lane(partial(_interleave, size, start)), 2)
        for side, start in (("l", 0), ("h", 8))
        for name, sizes in ((f"punpck{side}", _PAIRS), (f"unpck{side}", {"ps": 4, "pd": 8}))
        for suffix, size in sizes.items()
    },
    **{
        f"p{end}{sign}{suffix}": model(
            by_word(_SIZES[suffix], partial(_extreme, end == "max", sign == "s")), 2
        )
        for end in ("min", "max")
        for sign in "su"
        for suffix in "wd"
    },
    **{f"pinsr{suffix}": model(partial(insert, size), 2) for suffix, size in _SIZES.items()},
    **{f"pextr{suffix}": model(partial(extract, size), 1) for suffix, size in _SIZES.items()},
    **{
        f"pmov{kind}x{a}{b}": model(partial(_widen, _SIZES[a], _SIZES[b], kind == "s"), 1)
        for kind in "zs"
        for a, b in ("bw", "bd", "bq", "wd", "wq", "dq")
    },
    **{
        f"{name}{suffix}": _shift_model(_SIZES[suffix], sign)
        for name, sign in (("psll", 1), ("psrl", -1))
        for suffix in "wdq"
    },
    **{
        f"{name}{suffix}": model(
            by_word(_SIZES[suffix], operation), 2, idiom=255 if "eq" in name else -1
        )
        for name, operation in _ON_WORDS.items()
        for suffix in "wdq"
    },
}


def broadcast(size: int) -> Model:
    return model(lambda c, a: a[:size] * (c.size // size), 1)


def _permute_words(_: Context, indices: Row, a: Row) -> Row:
    return joined([groups(a, 4)[number(index) % 8] for index in groups(indices, 4)])


_VEX_ONLY: dict[str, Model] = {
    "vzeroupper": _zero_upper,
    "vpbroadcastb": broadcast(1),
    "vpbroadcastw": broadcast(2),
    "vpbroadcastd vbroadcastss": broadcast(4),
    "vpbroadcastq vbroadcastsd": broadcast(8),
    "vbroadcasti128 vbroadcastf128": broadcast(16),
    "vinserti128 vinsertf128": model(partial(insert, 16), 2),
    "vextracti128 vextractf128": model(partial(extract, 16), 1),
    "vperm2i128 vperm2f128": model(_two_lanes, 2),
    "vpermq vpermpd": model(lambda c, a: pick(a, 8, c.immediate), 1),
    "vpermd vpermps": model(_permute_words, 2),
    "vpblendd": model(partial(_blend, 4), 2),
    "vpblendvb": model(_blend_by_sign, 3),
    **{
        f"{name}{suffix}": model(partial(_shift_each, _SIZES[suffix], sign), 2)
        for name, sign in (("vpsllv", 1), ("vpsrlv", -1))
        for suffix in "dq"
    },
}

MODELS: dict[str, Model] = {
    **{v + name: m for names, m in _BOTH.items() for name in names.split() for v in ("", "v")},
    **{name: m for names, m in _VEX_ONLY.items() for name in names.split()},
}
