"""What other people's code does beyond ours: products and choices of data in general registers,
branches and addresses that depend on data, and comparisons of addresses in two buffers."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from iced_x86 import Instruction, OpKind, RegisterExt

from oilproof.proofs.binary import arithmetic, control, scalar, vector, x86
from oilproof.proofs.binary.arithmetic import DataFlags
from oilproof.proofs.binary.machine import (
    NO_FLAGS,
    RAX,
    Flags,
    Machine,
    Model,
    Step,
    number,
    operand_size,
)
from oilproof.proofs.binary.memory import MASK, WORD, Value, subtract
from oilproof.proofs.binary.values import SUM, Domain, Stop, add_words, binary, choose, unary
from oilproof.proofs.binary.vector import Context, Row
from oilproof.proofs.foreign.indexed import IndexedMemory, memory_of

# From a condition and the two ways on, where a branch goes.
Fork = Callable[[int, int, int], int]

_LOW, _HIGH = binary(np.multiply), binary(lambda a, b: a * b >> 8)


class Comparison(Flags):
    """The flags of a - b, where that depends on where two regions lie."""

    operands: tuple[int, int]


def _condition(machine: Machine, name: str) -> int:
    """The cell that is 255 where a condition holds."""
    flags, memory, holds = machine.flags, memory_of(machine), control.TESTS[name]
    if isinstance(flags, DataFlags):
        if (cell := control.where(machine.domain, name, flags)) is not None and cell >= 0:
            return cell
    elif isinstance(flags, Comparison):

        def test(a: int, b: int) -> bool:
            arithmetic.difference(machine, a, b, 0, 8)
            return holds(machine.flags)

        answer = memory.placement.decide(*flags.operands, [*memory.regions.values()], test)
        machine.flags = flags
        if answer is not None:
            return 255 * answer
    return 255 * holds(flags)


def _branch(fork: Fork, name: str, machine: Machine, instruction: Instruction) -> Step:
    base, holds = machine.memory.library.base, control.TESTS[name]
    if instruction.op0_kind != OpKind.NEAR_BRANCH64:
        raise Stop("a kind of jump that has no model")
    taken, on = base + instruction.near_branch_target, base + instruction.next_ip

    def step() -> int:
        if type(machine.flags) is tuple:
            return taken if holds(machine.flags) else on
        return fork(_condition(machine, name), taken, on)

    return step


def _set(name: str, machine: Machine, instruction: Instruction) -> Step:
    write, join = machine.writer(instruction), machine.memory.join
    return lambda: write(join((machine.domain.conjoin(_condition(machine, name), 1),)))


def _choose(name: str, machine: Machine, instruction: Instruction) -> Step:
    old, new = machine.reader(instruction, 0), machine.reader(instruction, 1)
    write, size, memory = machine.writer(instruction), operand_size(instruction, 0), machine.memory

    def step() -> None:
        a, b, condition = new(), old(), _condition(machine, name)
        if condition < 256:
            return write(a if condition else b)
        cell = partial(choose, machine.domain, condition)
        write(memory.join(tuple(map(cell, memory.split(a, size), memory.split(b, size)))))

    return step


def _multiplied(domain: Domain, x: Sequence[int], y: Sequence[int]) -> list[int]:
    """The low half of the product of two words."""
    if sum(map(bool, y)) > sum(map(bool, x)):
        x, y = y, x
    total = [0] * len(x)
    for k, factor in enumerate(y):
        for table, by in ((_LOW, k), (_HIGH, k + 1)) if factor else ():
            part = [cell and domain.pair(table, factor, cell) for cell in x[: len(x) - by]]
            if any(part):
                total = add_words(domain, total, [0] * by + part)[0]
    return total


def _imul(machine: Machine, instruction: Instruction) -> Step:
    plain, size = x86.MODELS["imul"](machine, instruction), operand_size(instruction, 0)
    last, memory, write = instruction.op_count - 1, machine.memory, machine.writer(instruction)
    first, second = machine.reader(instruction, last - 1), machine.reader(instruction, last, size)

    def step() -> None:
        if isinstance(a := first(), int) & isinstance(b := second(), int):
            plain()
        else:
            x, y = memory.split(a, size), memory.split(b, size)
            write(memory.join(tuple(_multiplied(machine.domain, x, y))))
            machine.flags = NO_FLAGS

    return step


def _mul(machine: Machine, instruction: Instruction) -> Step:
    if operand_size(instruction, 0) > 1:
        return x86.MODELS["mul"](machine, instruction)
    read, memory = machine.reader(instruction, 0), machine.memory

    def step() -> None:
        old = memory.split(machine.registers[RAX], 8)
        low = _multiplied(machine.domain, [old[0], 0], [*memory.split(read(), 1), 0])
        machine.registers[RAX], machine.flags = memory.join((*low, *old[2:])), NO_FLAGS

    return step


def _bit_test(machine: Machine, instruction: Instruction) -> Step:
    plain, size = x86.MODELS["bt"](machine, instruction), operand_size(instruction, 0)
    first, second = machine.reader(instruction, 0), machine.reader(instruction, 1, size)

    def step() -> None:
        if isinstance(value := first(), int):
            plain()
        else:
            byte, bit = divmod(arithmetic.plain(second()) % (8 * size), 8)
            carry = machine.domain.apply(unary(lambda a: -(a >> bit & 1)), value[byte])
            machine.flags = arithmetic.data_flags(*[lambda: None] * 2, lambda: carry, lambda: None)

    return step


def _is_address(memory: IndexedMemory, value: Value) -> bool:
    return value > WORD if isinstance(value, int) else value in memory.pointers


def _low_sum(machine: Machine, size: int, *terms: tuple[Value, int]) -> Value | None:
    """A sum of multiples, if some are of the low bytes of addresses, as in a loop's count."""
    memory, total, found = machine.memory, 0, False
    for value, multiple in terms:
        whole = memory.whole(value)
        if isinstance(value, tuple) and memory.split(whole, size) != value[:size]:
            return None
        found |= whole > WORD
        total = (total + whole * multiple) & MASK if multiple > 0 else subtract(total, whole)
    return memory.join(memory.split(total, size)) if found else None


def _counted(machine: Machine, a: Value, b: Value, size: int, sign: int) -> Value | None:
    if size < 8 and (result := _low_sum(machine, size, (a, 1), (b, sign))) is not None:
        machine.flags = (not result, None, None, None) if isinstance(result, int) else NO_FLAGS
        return result
    return None


def _add(machine: Machine, a: Value, b: Value, size: int) -> Value:
    if isinstance(a, tuple) or isinstance(b, tuple):
        memory = memory_of(machine)
        if (count := _counted(machine, a, b, size, 1)) is not None:
            return count
        if size == 8 and (_is_address(memory, a) or _is_address(memory, b)):
            machine.flags = NO_FLAGS
            return memory.pointer(memory.indexed(0, [(a, 1), (b, 1)]))
    return arithmetic.add(machine, a, b, size)


def _sub(machine: Machine, a: Value, b: Value, size: int) -> Value:
    if tuple in (type(a), type(b)) and (count := _counted(machine, a, b, size, -1)) is not None:
        return count
    if isinstance(a, tuple) and (first := memory_of(machine).pointers.get(a)):
        second = memory_of(machine).pointers.get(b) if isinstance(b, tuple) else None
        if second and (first.atom, first.offsets) == (second.atom, second.offsets):
            distance = subtract(first.start, second.start)
            machine.flags = (not distance, None, None, None) if distance <= WORD else NO_FLAGS
            return distance
        if isinstance(b, int):
            return _add(machine, a, subtract(0, b) & MASK, size)
    result = arithmetic.sub(machine, a, b, size)
    if machine.flags is NO_FLAGS and isinstance(a, int) and isinstance(b, int):
        machine.flags = comparison = Comparison(NO_FLAGS)
        comparison.operands = a, b
    return result


def _lea(machine: Machine, instruction: Instruction) -> Step:
    plain, address = x86.MODELS["lea"](machine, instruction), machine.address(instruction)
    memory, write, registers = memory_of(machine), machine.writer(instruction), machine.registers
    parts = (instruction.memory_base, 1), (instruction.memory_index, instruction.memory_index_scale)
    terms = [(number(register), by) for register, by in parts if RegisterExt.is_gpr(register)]
    size, offset = operand_size(instruction, 0), (instruction.memory_displacement, 1)

    def step() -> None:
        values = [(registers[each], by) for each, by in terms]
        if not any(isinstance(value, tuple) for value, _ in values):
            plain()
        elif size < 8 and (count := _low_sum(machine, size, offset, *values)) is not None:
            write(count)
        elif not any(_is_address(memory, value) for value, _ in values):
            plain()
        elif size == 8:
            write(memory.pointer(address()))
        else:
            raise Stop("part of an address depends on data")

    return step


def _with_scalar_first(operation: Callable[[Domain, int, int], int]) -> Model:
    """For an operation that commutes: the operand that has fewer bytes holds the scalars."""

    def function(c: Context, a: Row, b: Row) -> Row:
        rows = (b, a) if len(set(b)) < len(set(a)) else (a, b)
        return list(map(partial(operation, c.domain), *rows))

    return vector.model(function, 2)


_VECTOR: dict[str, Model] = {
    "paddb": _with_scalar_first(lambda domain, a, b: domain.pair(SUM, a, b)),
    "gf2p8mulb": _with_scalar_first(lambda domain, a, b: domain.pair(vector.AES_PRODUCT, a, b)),
    "pmullw": vector.model(vector.by_word(2, _multiplied), 2),
    "pmulld": vector.model(vector.by_word(4, _multiplied), 2),
}


def models(fork: Fork) -> dict[str, Model]:
    return {
        **{f"j{name}": partial(_branch, fork, name) for name in control.TESTS},
        **{f"set{name}": partial(_set, name) for name in control.TESTS},
        **{f"cmov{name}": partial(_choose, name) for name in control.TESTS},
        **{prefix + name: model for name, model in _VECTOR.items() for prefix in ("", "v")},
        "add": scalar.two_operands(_add),
        "sub": scalar.two_operands(_sub, cancels=True),
        "cmp": scalar.two_operands(_sub, keeps=False),
        "lea": _lea,
        "imul": _imul,
        "mul": _mul,
        "bt": _bit_test,
    }
