"""Models of the integer instructions.

Numbers get all of them, addresses only sums and differences, and data only moves, logic, shifts,
sums and differences, whose time does not depend on their operands.
"""

import operator
from collections.abc import Callable
from functools import partial

from iced_x86 import Instruction, OpKind, Register, RegisterExt

from oilproof.proofs.binary.arithmetic import (
    add,
    as_signed,
    flags_of,
    keep_carry,
    plain,
    sub,
    with_carry,
)
from oilproof.proofs.binary.machine import (
    NO_FLAGS,
    RAX,
    RDX,
    Flags,
    Machine,
    Model,
    Step,
    number,
    operand_size,
    same_register,
)
from oilproof.proofs.binary.memory import MASK, WORD, Value, subtract
from oilproof.proofs.binary.values import SIGN, Domain, Stop, add_words, disjoin, shift

# From the operands and their size in bytes, the result. It sets the flags.
Operation = Callable[[Machine, Value, Value, int], Value]

# The masks by which an inlined `memcpy` or `memset` aligns its target, and their alignments.
_ROUNDING: dict[Value, int] = {-size & WORD: size for size in (2, 4, 8, 16, 32)}


def _logic(
    on_numbers: Callable[[int, int], int], on_cells: Callable[[Domain, int, int], int]
) -> Operation:
    def run(machine: Machine, a: Value, b: Value, size: int) -> Value:
        if isinstance(a, int) and isinstance(b, int) and a <= WORD and b <= WORD:
            result: Value = on_numbers(a, b)
        elif isinstance(a, int) and a == b and on_numbers is operator.xor:
            result = 0
        elif a == b and machine.memory.is_live(a):
            machine.flags = (False, None, False, False)
            return a
        elif on_numbers is operator.and_ and isinstance(a, int) and b in _ROUNDING:
            result = machine.memory.round_down(a, _ROUNDING[b])
        elif isinstance(b, int) and (low := machine.memory.low_bits(a, b)) is not None:
            # Compilers use the alignment of their own buffers.
            if on_numbers is operator.and_:
                result = low
            else:
                high = subtract(machine.concrete(a, "part of an address"), low)
                result = (high + on_numbers(low, b)) & MASK
        else:
            split, cell = machine.memory.split, partial(on_cells, machine.domain)
            result = machine.memory.join(tuple(map(cell, split(a, size), split(b, size))))
        if isinstance(result, int) and result <= WORD:
            machine.flags = (not result, result >> 8 * size - 1 > 0, False, False)
        elif isinstance(result, tuple):
            machine.flags = flags_of(machine.domain, result, 0)
        else:
            machine.flags = NO_FLAGS
        return result

    return run


_and = _logic(operator.and_, lambda domain, a, b: domain.conjoin(a, b))
_xor = _logic(operator.xor, lambda domain, a, b: domain.xor(a, b))
_or = _logic(operator.or_, disjoin)


def _shift(kind: str) -> Operation:
    def run(machine: Machine, a: Value, b: Value, size: int) -> Value:
        bits = 8 * size
        by = plain(b) & (63 if size == 8 else 31)
        if not by:
            return a
        if isinstance(a, tuple) or kind in ("rol", "ror"):
            cells = machine.memory.split(a, size)
            if kind in ("rol", "ror"):
                left = by if kind == "rol" else -by
                moved = shift(machine.domain, cells + cells, left % bits)[size:]
            elif kind == "sar":
                sign = machine.domain.apply(SIGN, cells[-1])
                moved = shift(machine.domain, cells + (sign,) * 8, -by)[:size]
            else:
                moved = shift(machine.domain, cells, by if kind == "shl" else -by)
            rotated = kind in ("rol", "ror")
            machine.flags = NO_FLAGS if rotated else flags_of(machine.domain, moved, None)
            return machine.memory.join(tuple(moved))
        value = as_signed(plain(a), size) if kind == "sar" else plain(a)
        result = (value << by if kind == "shl" else value >> by) & (1 << bits) - 1
        last = value << by >> bits if kind == "shl" else value >> by - 1
        carry = bool(last & 1) if by < bits else None
        machine.flags = (not result, result >> bits - 1 > 0, carry, None)
        return result

    return run


def _bit_field(from_bottom: bool, machine: Machine, a: Value, b: Value, size: int) -> Value:
    """BZHI or BEXTR."""
    control = plain(b).to_bytes(8, "little")
    start, length = (0, control[0]) if from_bottom else control[:2]
    moved = _shift("shr")(machine, a, start, size) if start < 8 * size else 0
    result = _and(machine, moved, (1 << min(length, 8 * size)) - 1, size)
    machine.flags = NO_FLAGS
    return result


def _bit_test(machine: Machine, a: Value, b: Value, size: int) -> Value:
    machine.flags = (None, None, bool(plain(a) >> plain(b) % (8 * size) & 1), None)
    return a


def two_operands(operation: Operation, keeps: bool = True, cancels: bool = False) -> Model:
    """`keeps` says that the result is stored; `cancels`, that x op x does not depend on x."""

    def model(machine: Machine, instruction: Instruction) -> Step:
        size = operand_size(instruction, 0)
        if operation is _bit_test and instruction.op0_kind == OpKind.MEMORY:
            raise Stop("a bit test in memory, which has no model")
        first, second = machine.reader(instruction, 0), machine.reader(instruction, 1, size)
        write = machine.writer(instruction) if keeps else lambda _: None
        if cancels and same_register(instruction, 0, 1):
            return lambda: write(operation(machine, 0, 0, size))
        return lambda: write(operation(machine, first(), second(), size))

    return model


def _three_operands(operation: Operation, sets_flags: bool) -> Model:
    """The instructions of BMI, which leave their sources alone."""

    def model(machine: Machine, instruction: Instruction) -> Step:
        size, write = operand_size(instruction, 0), machine.writer(instruction)
        first, second = machine.reader(instruction, 1), machine.reader(instruction, 2, size)

        def step() -> None:
            before = machine.flags
            write(operation(machine, first(), second(), size))
            machine.flags = machine.flags if sets_flags else before

        return step

    return model


def _and_model(machine: Machine, instruction: Instruction) -> Step:
    if instruction.op0_register != Register.RSP or operand_size(instruction, 1):
        return two_operands(_and)(machine, instruction)
    alignment, read = -instruction.immediate(1) & WORD, machine.reader(instruction, 0)
    if alignment not in (16, 32, 64):
        raise Stop("an alignment of the stack that has no model")

    def step() -> None:
        machine.flags = NO_FLAGS
        pointer = machine.concrete(read(), "the stack pointer")
        aligned = machine.memory.align_stack(pointer, alignment)
        machine.depth.realign(pointer, aligned, alignment)
        machine.set_stack(aligned)

    return step


def _one_operand(
    operation: Callable[[Machine, Value, int], Value], flags: Callable[[Flags, Flags], Flags]
) -> Model:
    """`flags` makes the instruction's flags from those before and after the operation."""

    def model(machine: Machine, instruction: Instruction) -> Step:
        size = operand_size(instruction, 0)
        read, write = machine.reader(instruction, 0), machine.writer(instruction)

        def step() -> None:
            before = machine.flags
            write(operation(machine, read(), size))
            machine.flags = flags(before, machine.flags)

        return step

    return model


def _complement(machine: Machine, a: Value, size: int) -> Value:
    ones = (1 << 8 * size) - 1
    return subtract(ones, a) if isinstance(a, int) else _xor(machine, a, ones, size)


def _swap(machine: Machine, a: Value, size: int) -> Value:
    if size < 4:
        raise Stop("an instruction that has no model")
    return machine.memory.join(machine.memory.split(a, size)[::-1])


def _extend(machine: Machine, value: Value, size: int, to: int, signed: bool) -> Value:
    if isinstance(value, int):
        return as_signed(value, size) & (1 << 8 * to) - 1 if signed and size < to else value
    fill = machine.domain.apply(SIGN, value[-1]) if signed else 0
    return value + (fill,) * (to - size)


def _move(signed: bool) -> Model:
    def model(machine: Machine, instruction: Instruction) -> Step:
        to = operand_size(instruction, 0)
        size = operand_size(instruction, 1) or to
        read, write = machine.reader(instruction, 1, to), machine.writer(instruction)
        if size == to:
            return lambda: write(read())
        return lambda: write(_extend(machine, read(), size, to, signed))

    return model


def _widen_rax(size: int, machine: Machine, _: Instruction) -> Step:
    def step() -> None:
        low = machine.memory.join(machine.memory.split(machine.registers[RAX], size))
        wide = _extend(machine, low, size, 2 * size, True)
        machine.registers[RAX] = wide if isinstance(wide, int) else (*wide, 0, 0, 0, 0)[:8]

    return step


def _exchange(machine: Machine, instruction: Instruction) -> Step:
    first, second = machine.reader(instruction, 0), machine.reader(instruction, 1)
    to_first, to_second = machine.writer(instruction, 0), machine.writer(instruction, 1)

    def step() -> None:
        a, b = first(), second()
        to_first(b)
        to_second(a)

    return step


def _lea(machine: Machine, instruction: Instruction) -> Step:
    size, write = operand_size(instruction, 0), machine.writer(instruction)
    address, memory = machine.address(instruction), machine.memory
    scale = instruction.memory_index_scale.bit_length() - 1
    parts = ((instruction.memory_base, 0), (instruction.memory_index, scale))
    terms = [(number(register), by) for register, by in parts if RegisterExt.is_gpr(register)]

    def of_data() -> Value:
        """Only the low bytes count, and they may be numbers under undefined ones."""
        total = memory.split(instruction.memory_displacement, size)
        for register, by in terms:
            term = shift(machine.domain, memory.split(machine.registers[register], size), by)
            total = tuple(add_words(machine.domain, total, term)[0])
        return memory.join(total)

    def step() -> None:
        try:
            value = address()
        except Stop:
            write(of_data())
        else:
            write(value if size == 8 else memory.join(memory.split(value, size)))

    return step


def _imul(machine: Machine, instruction: Instruction) -> Step:
    size, last = operand_size(instruction, 0), instruction.op_count - 1
    if not last:
        raise Stop("an instruction that has no model")
    first, second = machine.reader(instruction, last - 1), machine.reader(instruction, last, size)
    write = machine.writer(instruction)

    def step() -> None:
        write(plain(first()) * plain(second()) & (1 << 8 * size) - 1)
        machine.flags = NO_FLAGS

    return step


def _wide(divides: bool) -> Model:
    """MUL and DIV, whose other operands are RDX and RAX."""

    def model(machine: Machine, instruction: Instruction) -> Step:
        size, read = operand_size(instruction, 0), machine.reader(instruction, 0)
        if size < 4:
            raise Stop("an instruction that has no model")
        registers, limit = machine.registers, 1 << 8 * size

        def step() -> None:
            operand, low = plain(read()), plain(registers[RAX]) % limit
            if not divides:
                registers[RDX], registers[RAX] = divmod(low * operand, limit)
            elif (high := plain(registers[RDX]) % limit) < operand:
                registers[RAX], registers[RDX] = divmod(high * limit + low, operand)
            else:
                raise Stop("a division that faults")
            carry = None if divides else bool(registers[RDX])
            machine.flags = (None, None, carry, carry)

        return step

    return model


MODELS: dict[str, Model] = {
    "mov": _move(False),
    "movzx": _move(False),
    "movsx": _move(True),
    "movsxd": _move(True),
    "cwde": partial(_widen_rax, 2),
    "cdqe": partial(_widen_rax, 4),
    "xchg": _exchange,
    "lea": _lea,
    "add": two_operands(add),
    "adc": two_operands(partial(with_carry, False)),
    "sub": two_operands(sub, cancels=True),
    "sbb": two_operands(partial(with_carry, True), cancels=True),
    "cmp": two_operands(sub, keeps=False),
    "and": _and_model,
    "or": two_operands(_or),
    "xor": two_operands(_xor, cancels=True),
    "test": two_operands(_and, keeps=False),
    "bt": two_operands(_bit_test, keeps=False),
    **{kind: two_operands(_shift(kind)) for kind in ("shl", "shr", "sar", "rol", "ror")},
    **{f"{kind}x": _three_operands(_shift(kind), False) for kind in ("shl", "shr", "sar", "ror")},
    "bzhi": _three_operands(partial(_bit_field, True), True),
    "bextr": _three_operands(partial(_bit_field, False), True),
    "andn": _three_operands(lambda m, a, b, size: _and(m, _complement(m, a, size), b, size), True),
    "not": _one_operand(_complement, lambda before, _: before),
    "bswap": _one_operand(_swap, lambda before, _: before),
    "neg": _one_operand(lambda m, a, size: sub(m, 0, a, size), lambda _, after: after),
    "inc": _one_operand(lambda m, a, size: add(m, a, 1, size), keep_carry),
    "dec": _one_operand(lambda m, a, size: sub(m, a, 1, size), keep_carry),
    "imul": _imul,
    "mul": _wide(divides=False),
    "div": _wide(divides=True),
}
