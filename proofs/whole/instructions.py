"""What the scheme code needs of the machine beyond the kernels: comparisons of unknown lengths, and
the atomic instructions, on one thread."""

from iced_x86 import Instruction

from oilproof.proofs.binary import x86
from oilproof.proofs.binary.machine import (
    RAX,
    Flags,
    Machine,
    Model,
    Step,
    operand_size,
    same_register,
)
from oilproof.proofs.binary.memory import MASK, WORD, Value
from oilproof.proofs.binary.values import Stop
from oilproof.proofs.whole.process import Process


def _ordered(process: Process, a: Value, b: Value) -> Flags | None:
    """The flags of a - b, where the plain machine cannot tell them. Each answer gets a path."""
    path, memory = process.path, process.memory
    x, y = process.number_in(a), process.number_in(b)
    if x is not None and y is not None:
        ends = (*path.bounds(x), *path.bounds(y))
        if min(ends) < 0 or max(ends) > WORD:
            return None
        above = path.positive(x - y)
        below = not above and path.positive(y - x)
        return not above and not below, below if max(ends) <= WORD >> 1 else None, below, False
    if isinstance(a, tuple) or isinstance(b, tuple):
        return None
    if min(a, b) in (0, WORD) and memory.is_live(max(a, b)):
        return False, None, None, None
    for start, length in process.apart:
        for distance, other in ((a, b), (b, a)):
            # From a message to a byte of another buffer, it is at least the message's length.
            if other == length and memory.is_live(byte := distance + start & MASK):
                adjacent = not byte & WORD and bool(path.choose(""))
                return adjacent, None, not adjacent and distance == b, None
    return None


def _comparing(name: str) -> Model:
    def model(machine: Machine, instruction: Instruction) -> Step:
        assert isinstance(machine, Process)
        step = x86.MODELS[name](machine, instruction)
        if operand_size(instruction, 0) < 8 or (name == "test") != same_register(instruction, 0, 1):
            return step
        first = machine.reader(instruction, 0)
        second = (lambda: 0) if name == "test" else machine.reader(instruction, 1, 8)

        def compare() -> None:
            a, b = first(), second()
            step()
            if machine.flags[0] is None or machine.flags[2] is None:
                machine.flags = _ordered(machine, a, b) or machine.flags

        return compare

    return model


def _exchange(machine: Machine, instruction: Instruction) -> Step:
    step, address = x86.MODELS["xchg"](machine, instruction), machine.address(instruction)
    size = operand_size(instruction, 0)

    def exchange() -> None:
        machine.memory.require_aligned(address(), size)
        step()

    return exchange


def _compare_and_exchange(machine: Machine, instruction: Instruction) -> Step:
    address, new = machine.address(instruction), machine.reader(instruction, 1)
    memory, registers = machine.memory, machine.registers
    if operand_size(instruction, 0) != 8:
        raise Stop("an instruction that has no model")

    def step() -> None:
        memory.require_aligned(address(), 8)
        old, expected = memory.read(address(), 8), registers[RAX]
        if expected != 0 or not (old == 0 or memory.is_live(old)):
            raise Stop("an exchange that expects anything but NULL, which has no model")
        memory.write(address(), old or new(), 8)
        registers[RAX], machine.flags = old, (not old, None, None, None)

    return step


MODELS: dict[str, Model] = {
    **{name: _comparing(name) for name in ("cmp", "sub", "test")},
    "atomic xchg": _exchange,
    "atomic cmpxchg": _compare_and_exchange,
}
