"""Models of jumps, conditions, the stack and the string instructions."""

from collections.abc import Callable
from functools import partial, reduce

import numpy as np
from iced_x86 import Instruction, OpKind

from oilproof.proofs.binary.arithmetic import DataFlags
from oilproof.proofs.binary.machine import (
    RAX,
    RBP,
    RCX,
    RDI,
    RSI,
    Flags,
    Machine,
    Model,
    Step,
)
from oilproof.proofs.binary.memory import MASK, WORD
from oilproof.proofs.binary.values import Domain, Stop, disjoin

_ZERO, _SIGN, _CARRY, _OVERFLOW = range(4)

Test = Callable[[Flags], bool]

# Each condition, its opposite, the flags that it reads, and when it holds.
_CONDITIONS: list[tuple[str, str, tuple[int, ...], Test]] = [
    ("e", "ne", (_ZERO,), lambda f: bool(f[_ZERO])),
    ("s", "ns", (_SIGN,), lambda f: bool(f[_SIGN])),
    ("b", "ae", (_CARRY,), lambda f: bool(f[_CARRY])),
    ("o", "no", (_OVERFLOW,), lambda f: bool(f[_OVERFLOW])),
    ("be", "a", (_CARRY, _ZERO), lambda f: bool(f[_CARRY] or f[_ZERO])),
    ("l", "ge", (_SIGN, _OVERFLOW), lambda f: f[_SIGN] != f[_OVERFLOW]),
    ("le", "g", (_ZERO, _SIGN, _OVERFLOW), lambda f: f[_ZERO] or f[_SIGN] != f[_OVERFLOW]),
]


def _holds(reads: tuple[int, ...], test: Test, wanted: bool, flags: Flags) -> bool:
    if None in flags and any(flags[flag] is None for flag in reads):
        raise Stop("a condition depends on data, or on where a buffer lies")
    return test(flags) == wanted


TESTS: dict[str, Test] = {
    name: partial(_holds, reads, test, name == positive)
    for positive, negative, reads, test in _CONDITIONS
    for name in (positive, negative)
}
_READS = {name: (row[2], name == row[0]) for row in _CONDITIONS for name in row[:2]}


def _target(machine: Machine, instruction: Instruction) -> Callable[[], int]:
    if instruction.op0_kind == OpKind.NEAR_BRANCH64:
        fixed = machine.memory.library.base + instruction.near_branch_target
        return lambda: fixed
    if not (instruction.is_jmp_near_indirect or instruction.is_call_near_indirect):
        raise Stop("a kind of jump that has no model")
    read = machine.reader(instruction, 0)
    return lambda: machine.destination(read())


def _branch(holds: Test, machine: Machine, instruction: Instruction) -> Step:
    taken, on = _target(machine, instruction)(), machine.memory.library.base + instruction.next_ip
    return lambda: taken if holds(machine.flags) else on


def where(domain: Domain, name: str, flags: DataFlags) -> int | None:
    """The cell that is 255 where a condition holds, if its flags are known."""
    reads, wanted = _READS[name]
    cells = {flag: cell for flag in reads if (cell := flags.cells[flag]()) is not None}
    if len(cells) < len(reads):
        return None
    if _SIGN in cells and _OVERFLOW in cells:
        cells[_SIGN] = domain.xor(cells[_SIGN], cells.pop(_OVERFLOW))
    return domain.xor(reduce(partial(disjoin, domain), cells.values()), 0 if wanted else 255)


def _set(name: str, machine: Machine, instruction: Instruction) -> Step:
    write, domain, holds = machine.writer(instruction), machine.domain, TESTS[name]

    def step() -> None:
        flags = machine.flags
        if isinstance(flags, DataFlags) and (cell := where(domain, name, flags)) is not None:
            write(machine.memory.join((domain.conjoin(cell, 1),)))
        else:
            write(int(holds(flags)))

    return step


def _choose(holds: Test, machine: Machine, instruction: Instruction) -> Step:
    old, new = machine.reader(instruction, 0), machine.reader(instruction, 1)
    write = machine.writer(instruction)
    # The source is read, and may fault, even if it is not chosen.
    return lambda: write((old(), new())[holds(machine.flags)])


def _call(machine: Machine, instruction: Instruction) -> Step:
    target, back = _target(machine, instruction), machine.memory.library.base + instruction.next_ip

    def step() -> int:
        to = target()
        machine.push(back)
        return to

    return step


def _moving_eight(model: Model) -> Model:
    """Refuses the forms of a stack instruction that move the stack pointer by another amount."""

    def checked(machine: Machine, instruction: Instruction) -> Step:
        if abs(instruction.stack_pointer_increment) != 8:
            raise Stop("an instruction that has no model")
        return model(machine, instruction)

    return checked


def _return(machine: Machine, _: Instruction) -> Step:
    return lambda: machine.concrete(machine.pop(), "the return address")


def _push(machine: Machine, instruction: Instruction) -> Step:
    read = machine.reader(instruction, 0, 8)
    return lambda: machine.push(read())


def _pop(machine: Machine, instruction: Instruction) -> Step:
    write = machine.writer(instruction)
    return lambda: write(machine.pop())


def _leave(machine: Machine, instruction: Instruction) -> Step:
    if instruction.len != 1:
        raise Stop("an instruction that has no model")

    def step() -> None:
        machine.set_stack(machine.registers[RBP])
        machine.registers[RBP] = machine.pop()

    return step


def _prefetch(machine: Machine, instruction: Instruction) -> Step:
    """It cannot fault, but its address must not depend on data."""
    address = machine.address(instruction)

    def step() -> None:
        machine.memory.region(address(), "a prefetch")

    return step


def string(size: int, copies: bool, machine: Machine, instruction: Instruction) -> Step:
    """MOVS and STOS. The calling convention has the direction flag clear, and no model sets it."""
    registers, memory = machine.registers, machine.memory
    if instruction.op0_kind != OpKind.MEMORY_ESRDI or instruction.has_segment_prefix:
        raise Stop("an instruction that has no model")
    if instruction.has_repne_prefix:
        raise Stop("an instruction that has no model")

    def step() -> None:
        times = machine.concrete(registers[RCX], "a length") if instruction.has_rep_prefix else 1
        target, length = machine.concrete(registers[RDI], "an address"), size * times
        if length > WORD:
            raise Stop("a length depends on an address")
        cells = memory.view(target, length, True)
        if copies:
            source = machine.concrete(registers[RSI], "an address")
            if 0 < target - source < length:
                raise Stop("a copy between bytes that overlap")
            cells[:] = memory.view(source, length)
            registers[RSI] = (source + length) & MASK
        else:
            cells[:] = np.tile(memory.split(registers[RAX], size), times)
        registers[RDI] = (target + length) & MASK
        if instruction.has_rep_prefix:
            registers[RCX] = 0

    return step


MODELS: dict[str, Model] = {
    "jmp": _target,
    "call": _moving_eight(_call),
    "ret": _moving_eight(_return),
    "push": _moving_eight(_push),
    "pop": _moving_eight(_pop),
    "leave": _leave,
    **dict.fromkeys(("nop", "endbr64"), lambda machine, instruction: lambda: None),
    **dict.fromkeys(("prefetcht0", "prefetcht1", "prefetcht2", "prefetchnta"), _prefetch),
    **{
        name + suffix: partial(string, size, name == "movs")
        for name in ("movs", "stos")
        for suffix, size in (("b", 1), ("w", 2), ("d", 4), ("q", 8))
    },
    **{f"j{name}": partial(_branch, holds) for name, holds in TESTS.items()},
    **{f"cmov{name}": partial(_choose, holds) for name, holds in TESTS.items()},
    **{f"set{name}": partial(_set, name) for name in TESTS},
}
