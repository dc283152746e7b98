"""Models of AVX-512: the instructions in the EVEX encoding, and those of the mask registers.

A mask register is 64 cells, each of which is 0 or 255. Most instructions are those of vector.py on
wider registers, under a mask. A mask on memory chooses the bytes that are touched, and so must not
depend on data.
"""

import operator
import re
from collections.abc import Callable, Iterator
from functools import cache, partial, reduce

import numpy as np
from iced_x86 import Instruction, OpKind, Register, RegisterExt

from oilproof.proofs.binary import aes, vector
from oilproof.proofs.binary.machine import Machine, Model, Step, evex, operand_size, same_register
from oilproof.proofs.binary.memory import MASK
from oilproof.proofs.binary.values import (
    CELL,
    IS_ZERO,
    SIGN,
    Domain,
    Stop,
    binary,
    choose,
    constant,
    disjoin,
    pack,
    unpack,
)
from oilproof.proofs.binary.vector import Context, Row, groups, joined, model, number

_SIZES = {"b": 1, "w": 2, "d": 4, "q": 8}
BITS = [bytes(255 * (byte >> bit & 1) for byte in range(256)) for bit in range(8)]


def _mask_number(instruction: Instruction, operand: int) -> int | None:
    register = instruction.op_register(operand)
    return RegisterExt.number(register) if RegisterExt.is_k(register) else None


def _mask_of(machine: Machine, instruction: Instruction) -> Callable[[], Row]:
    """The mask under which an instruction writes."""
    if instruction.op_mask == Register.NONE:
        return lambda: [255] * 64
    index = RegisterExt.number(instruction.op_mask)
    return lambda: machine.masks[index]


def _merged(machine: Machine, instruction: Instruction, element: int, step: Step) -> Step:
    """The step, after which each element outside the mask is what it was, or else zero."""
    mask, domain = _mask_of(machine, instruction), machine.domain
    read, write = machine.vector_reader(instruction, 0), machine.vector_writer(instruction)

    def run() -> None:
        old = read()
        step()
        kept = [0] * (len(old) // CELL) if instruction.zeroing_masking else unpack(old)
        flags = (flag for flag in mask() for _ in range(element))
        cells = zip(flags, unpack(read()), kept, strict=False)
        write(pack(_chosen(domain, *each) for each in cells))

    return run


def _chosen(domain: Domain, flag: int, new: int, old: int) -> int:
    return new if flag == 255 else choose(domain, flag, new, old) if flag else old


def _masked(plain: Model, element: int) -> Model:
    """A source in memory is read whole, which asks more of the code than the CPU does."""

    def build(machine: Machine, instruction: Instruction) -> Step:
        step = plain(machine, instruction)
        if instruction.op_mask == Register.NONE:
            return step
        return _merged(machine, instruction, element, step)

    return build


@cache
def _spans(flags: bytes, element: int) -> list[tuple[int, int]]:
    """The start and the end of each run of bytes that a mask chooses."""
    return [(element * m.start(), element * m.end()) for m in re.finditer(b"\xff+", flags)]


def _move(element: int, aligned: bool) -> Model:
    plain = vector.MODELS["vmovdqa" if aligned else "vmovdqu"]

    def build(machine: Machine, instruction: Instruction) -> Step:
        kinds = (instruction.op0_kind, instruction.op1_kind)
        if instruction.op_mask == Register.NONE or OpKind.MEMORY not in kinds:
            return _masked(plain, element)(machine, instruction)
        size, memory = operand_size(instruction, 0), machine.memory
        address = machine.vector_address(instruction, size, aligned)
        mask, stores = _mask_of(machine, instruction), kinds[0] == OpKind.MEMORY
        read = machine.vector_reader(instruction, int(stores))

        def chosen() -> Iterator[tuple[int, slice]]:
            memory.region(at := address(), "an access")
            for start, end in _spans(constant(mask()[: size // element], "a mask"), element):
                yield at + start & MASK, slice(CELL * start, CELL * end)

        def store() -> None:
            for at, span in chosen():
                memory.store(at, read()[span])

        def load() -> None:
            run = bytearray(CELL * size if instruction.zeroing_masking else read())
            for at, span in chosen():
                run[span] = memory.load(at, (span.stop - span.start) // CELL)
            write(bytes(run))

        write = machine.vector_writer(instruction)
        return store if stores else load

    return build


Logic = Callable[[Domain, Row], int]


@cache
def _formula(table: tuple[int, ...]) -> tuple[int, Logic]:
    """The cost of the shortest formula for a function of bits, and that formula, as the C had it.

    The first operand is the top bit of an index into the table.
    """
    if len(table) == 1:
        return 0, lambda _, __: 255 * table[0]
    cube = np.reshape(table, (2,) * (len(table).bit_length() - 1))
    halves = [
        [tuple(cube.take(bit, k).ravel().tolist()) for bit in (0, 1)] for k in range(cube.ndim)
    ]
    steps = [_joining(low, high) for low, high in halves]
    costs = [own + sum(_formula(each)[0] for each in rest) for own, _, rest in steps]
    _, join, rest = steps[k := costs.index(min(costs))]
    parts = [_formula(each)[1] for each in rest]

    def run(domain: Domain, cells: Row) -> int:
        return join(domain, cells[k], *(part(domain, cells[:k] + cells[k + 1 :]) for part in parts))

    return min(costs), run


def _joining(
    low: tuple[int, ...], high: tuple[int, ...]
) -> tuple[int, Callable[..., int], list[tuple[int, ...]]]:
    """How an operand joins the tables for its two values: the cost, the step, and its tables."""
    if low == high:
        return 0, lambda _, __, rest: rest, [low]
    if all(map(operator.ne, low, high)):
        return 1, lambda d, x, rest: d.xor(x, rest), [low]
    if not any(low):
        return 1, lambda d, x, rest: d.conjoin(x, rest), [high]
    if not any(high):
        return 1, lambda d, x, rest: d.conjoin(d.xor(x, 255), rest), [low]
    if all(high):
        return 1, disjoin, [low]
    if all(low):
        return 1, lambda d, x, rest: disjoin(d, d.xor(x, 255), rest), [high]
    return 2, lambda d, x, a, b: d.xor(d.conjoin(x, a), d.conjoin(d.xor(x, 255), b)), [high, low]


def _ternary(c: Context, *rows: Row) -> Row:
    if c.immediate == 0x96:
        return list(map(c.domain.xor, rows[0], map(c.domain.xor, *rows[1:])))
    _, logic = _formula(tuple(c.immediate >> k & 1 for k in range(8)))
    return [logic(c.domain, list(cells)) for cells in zip(*rows, strict=True)]


def _permute(size: int, _: Context, indices: Row, *tables: Row) -> Row:
    elements = groups(joined(list(tables)), size)
    return joined([elements[number(index) % len(elements)] for index in groups(indices, size)])


def _permute_two(size: int, c: Context, first: Row, indices: Row, second: Row) -> Row:
    return _permute(size, c, indices, first, second)


def _permute_quadwords(machine: Machine, instruction: Instruction) -> Step:
    if operand_size(instruction, 2):
        return model(partial(_permute, 8), 2)(machine, instruction)
    by_half = model(lambda c, a: joined([vector.pick(h, 8, c.immediate) for h in groups(a, 32)]), 1)
    return by_half(machine, instruction)


def _shuffle_lanes(c: Context, a: Row, b: Row) -> Row:
    lanes = c.size // 16
    sources = [a] * (lanes // 2) + [b] * (lanes // 2)
    picks = (c.immediate >> k * (lanes // 2) & lanes - 1 for k in range(lanes))
    return joined([groups(row, 16)[pick] for row, pick in zip(sources, picks, strict=True)])


def _align(size: int, c: Context, a: Row, b: Row) -> Row:
    return (b + a)[c.immediate * size % c.size :][: c.size]


def _to_mask(flag: Callable[..., int], sources: int) -> Model:
    """`flag` takes the domain, the immediate, and one byte of each source."""

    def build(machine: Machine, instruction: Instruction) -> Step:
        reads = [machine.vector_reader(instruction, 1 + k) for k in range(sources)]
        immediate = instruction.immediate8 * (instruction.op_count > sources + 1)
        mask, domain = _mask_of(machine, instruction), machine.domain
        target = RegisterExt.number(instruction.op0_register)

        def step() -> None:
            flags = map(partial(flag, domain, immediate), *(unpack(read()) for read in reads))
            machine.masks[target] = (list(map(domain.conjoin, flags, mask())) + [0] * 64)[:64]

        return step

    return build


@cache
def _comparison(predicate: int, signed: bool) -> bytes:
    test = (operator.eq, operator.lt, operator.le, lambda a, b: a + b < 0)[predicate % 4]
    return binary(lambda a, b: 255 * (test(a ^ 128 * signed, b ^ 128 * signed) ^ (predicate > 3)))


def _compare(signed: bool, fixed: int | None = None) -> Model:
    def flag(domain: Domain, immediate: int, a: int, b: int) -> int:
        predicate = immediate % 8 if fixed is None else fixed
        if predicate % 4 == 0:
            return domain.xor(vector.equal(domain, a, b), 255 * (predicate > 3))
        return domain.pair(_comparison(predicate, signed), a, b)

    return _to_mask(flag, 2)


def _test(when_zero: int) -> Model:
    return _to_mask(lambda d, _, a, b: d.xor(d.apply(IS_ZERO, d.conjoin(a, b)), 255 - when_zero), 2)


def _from_mask(machine: Machine, instruction: Instruction) -> Step:
    write, size = machine.vector_writer(instruction), operand_size(instruction, 0)
    source = RegisterExt.number(instruction.op1_register)
    return lambda: write(pack(machine.masks[source][:size]))


def _move_mask(size: int, machine: Machine, instruction: Instruction) -> Step:
    domain, memory, masks = machine.domain, machine.memory, machine.masks
    target, source = (_mask_number(instruction, operand) for operand in (0, 1))
    read = machine.reader(instruction, 1) if source is None else None
    write = machine.writer(instruction) if target is None else None

    def step() -> None:
        if read:
            flags = [domain.apply(bit, cell) for cell in memory.split(read(), size) for bit in BITS]
        else:
            flags = masks[source or 0][: 8 * size]
        flags += [0] * (64 - len(flags))
        if write:
            bits = groups([domain.conjoin(flag, 1 << k % 8) for k, flag in enumerate(flags)], 8)
            cells = tuple(reduce(domain.xor, byte) for byte in bits)
            write(memory.join(cells[: operand_size(instruction, 0)]))
        else:
            masks[target or 0] = flags

    return step


def _on_masks(
    size: int, table: tuple[int, ...], machine: Machine, instruction: Instruction
) -> Step:
    target, *sources = (_mask_number(instruction, k) or 0 for k in range(instruction.op_count))
    if sources[1:] and same_register(instruction, 1, 2):
        sources, table = sources[:1], table[::3]
    (_, logic), masks = _formula(table), machine.masks

    def step() -> None:
        rows = zip(*(masks[source][: 8 * size] for source in sources), strict=True)
        masks[target] = [logic(machine.domain, list(row)) for row in rows] + [0] * (64 - 8 * size)

    return step


def _shift_mask(size: int, left: bool, machine: Machine, instruction: Instruction) -> Step:
    target, source = (_mask_number(instruction, operand) or 0 for operand in (0, 1))
    masks, bits, count = machine.masks, 8 * size, instruction.immediate8

    def step() -> None:
        flags = masks[source][:bits]
        flags = ([0] * count + flags)[:bits] if left else flags[count:]
        masks[target] = flags + [0] * (64 - len(flags))

    return step


# The instructions of vector.py that keep their name, by the bytes for which a mask has a bit.
_WIDENED = {
    1: "vpaddb vpsubb vpaddusb vpsubusb vpminub vpmaxub vpshufb vpalignr vpbroadcastb vpunpcklbw "
    "vpunpckhbw vgf2p8affineqb vgf2p8affineinvqb",
    2: "vpaddw vpsllw vpsrlw vpbroadcastw vpunpcklwd vpunpckhwd vpmovzxbw vpmovsxbw",
    4: "vpaddd vpslld vpsrld vpshufd vpbroadcastd vbroadcastss vpunpckldq vpunpckhdq vpmovzxbd "
    "vpmovsxbd vxorps vandps vorps vshufps",
    8: "vpaddq vpsllq vpsrlq vpbroadcastq vbroadcastsd vpunpcklqdq vpunpckhqdq vpmovzxbq vpmovsxbq",
}
_NEVER_MASKED = "vmovd vmovq vpslldq vpsrldq vpextrb vpextrd vpextrq vpinsrb vpinsrd vpinsrq"
_SHAPES = {"32x4": (4, 16), "64x2": (8, 16), "32x8": (4, 32), "64x4": (8, 32)}
_MASK_LOGIC = {
    "kand": (0, 0, 0, 1),
    "kandn": (0, 1, 0, 0),
    "kor": (0, 1, 1, 1),
    "kxor": (0, 1, 1, 0),
    "kxnor": (1, 0, 0, 1),
    "knot": (1, 0),
}


def _into_register(plain: Model, element: int) -> Model:
    """An extraction, which has no model of a masked store."""

    def build(machine: Machine, instruction: Instruction) -> Step:
        if instruction.op0_kind == OpKind.MEMORY and instruction.op_mask != Register.NONE:
            raise Stop("an instruction that has no model")
        return _masked(plain, element)(machine, instruction)

    return build


def _encoded() -> Iterator[tuple[str, Model]]:
    yield from aes.MODELS.items()
    yield from ((name, vector.MODELS[name]) for name in _NEVER_MASKED.split())
    for size, names in _WIDENED.items():
        yield from ((name, _masked(vector.MODELS[name], size)) for name in names.split())
    for suffix, size in _SIZES.items():
        yield f"vmovdqu{8 * size}", _move(size, aligned=False)
        if size > 1:
            yield f"vpermt2{suffix}", _masked(model(partial(_permute_two, size), 3), size)
            yield f"vpermi2{suffix}", _masked(model(partial(_permute, size), 3), size)
        if size > 2:
            yield f"vmovdqa{8 * size}", _move(size, aligned=True)
            yield f"vpternlog{suffix}", _masked(model(_ternary, 3), size)
            yield f"valign{suffix}", _masked(model(partial(_align, size), 2), size)
            for name in ("vpand", "vpandn", "vpor", "vpxor"):
                yield name + suffix, _masked(vector.MODELS[name], size)
    for shape, (element, size) in _SHAPES.items():
        yield f"vbroadcasti{shape}", _masked(vector.broadcast(size), element)
        yield f"vinserti{shape}", _masked(model(partial(vector.insert, size), 2), element)
        yield f"vextracti{shape}", _into_register(model(partial(vector.extract, size), 1), element)
        if size == 16:
            yield f"vshufi{shape}", _masked(model(_shuffle_lanes, 2), element)
    yield from {
        "vmovups": _move(4, aligned=False),
        "vmovaps": _move(4, aligned=True),
        "vpermd": _masked(model(partial(_permute, 4), 2), 4),
        "vpermq": _masked(_permute_quadwords, 8),
        "vpcmpb": _compare(signed=True),
        "vpcmpub": _compare(signed=False),
        "vpcmpeqb": _compare(True, 0),
        "vpcmpgtb": _compare(True, 6),
        "vptestmb": _test(when_zero=0),
        "vptestnmb": _test(when_zero=255),
        "vpmovb2m": _to_mask(lambda domain, _, a: domain.apply(SIGN, a), 1),
        "vpmovm2b": _from_mask,
    }.items()


MODELS: dict[str, Model] = {
    **{evex(name): each for name, each in _encoded()},
    **{f"kmov{suffix}": partial(_move_mask, size) for suffix, size in _SIZES.items()},
    **{
        name + suffix: partial(_on_masks, size, table)
        for name, table in _MASK_LOGIC.items()
        for suffix, size in _SIZES.items()
    },
    **{
        f"kshift{way}{suffix}": partial(_shift_mask, size, way == "l")
        for way in "lr"
        for suffix, size in _SIZES.items()
    },
}
