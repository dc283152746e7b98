"""Sums and differences of numbers, addresses and data, and the flags that they leave."""

from collections.abc import Callable, Sequence
from functools import partial

from oilproof.proofs.binary.machine import NO_FLAGS, Flags, Machine
from oilproof.proofs.binary.memory import FIELD, MASK, WORD, Value, subtract
from oilproof.proofs.binary.values import SIGN, Domain, Stop, add_words, all_zero, subtract_words

# No buffer lies this near to either end of the address space, so addresses compare like offsets.
MARGIN = 4096


# It works out a cell, of 255 where a flag is set. None is a flag that is not known.
Lazy = Callable[[], int | None]


class DataFlags(Flags):
    """Flags that came from data. A kernel's jumps cannot use them, but `setcc` and `adc` can."""

    cells: tuple[Lazy, Lazy, Lazy, Lazy]


def data_flags(*cells: Lazy) -> DataFlags:
    flags = DataFlags(NO_FLAGS)
    zero, sign, carry, overflow = cells
    flags.cells = zero, sign, carry, overflow
    return flags


def flags_of(domain: Domain, result: Sequence[int], others: int | None) -> DataFlags:
    """The flags of a result whose carry and overflow are both `others`."""
    zero, sign = partial(all_zero, domain, result), partial(domain.apply, SIGN, result[-1])
    return data_flags(zero, sign, lambda: others, lambda: others)


def carry_of(flags: Flags) -> int | None:
    """The carry flag as a cell, if it is known."""
    if isinstance(flags, DataFlags):
        return flags.cells[2]()
    return None if flags[2] is None else 255 * flags[2]


def keep_carry(before: Flags, after: Flags) -> Flags:
    """The flags of INC and DEC."""
    if isinstance(after, DataFlags):
        carry = carry_of(before)
        return data_flags(*after.cells[:2], lambda: carry, after.cells[3])
    return after[0], after[1], before[2], after[3]


def plain(value: Value) -> int:
    if isinstance(value, tuple):
        raise Stop("arithmetic on data that has no model")
    if value > WORD:
        raise Stop("arithmetic that depends on where a buffer lies")
    return value


def as_signed(value: int, size: int = 8) -> int:
    return value - (value >> 8 * size - 1 << 8 * size)


def _sum(machine: Machine, a: int, b: int, carry: int, size: int) -> int:
    bits = 8 * size
    total = a + b + carry
    result = total & (1 << bits) - 1
    overflow = (a ^ result) & (b ^ result)
    machine.flags = (not result, result >> bits - 1 > 0, total > result, overflow >> bits - 1 > 0)
    return result


def difference(machine: Machine, a: int, b: int, borrow: int, size: int) -> int:
    bits = 8 * size
    total = a - b - borrow
    result = total & (1 << bits) - 1
    overflow = (a ^ b) & (a ^ result)
    machine.flags = (not result, result >> bits - 1 > 0, total < 0, overflow >> bits - 1 > 0)
    return result


def _data_sum(machine: Machine, a: Value, b: Value, carry: int, size: int) -> Value:
    domain, x, y = machine.domain, machine.memory.split(a, size), machine.memory.split(b, size)
    cells, carry = add_words(domain, x, y, carry)
    overflow = partial(_both_differ, domain, cells[-1], x[-1], y[-1])
    machine.flags = data_flags(*flags_of(domain, cells, None).cells[:2], lambda: carry, overflow)
    return machine.memory.join(tuple(cells))


def _data_difference(machine: Machine, a: Value, b: Value, borrow: int, size: int) -> Value:
    domain, x, y = machine.domain, machine.memory.split(a, size), machine.memory.split(b, size)
    cells, carry = subtract_words(domain, x, y, borrow)

    def zero() -> int:
        """Equality has the form that the Cryptol's has."""
        return all_zero(domain, cells if borrow else map(domain.xor, x, y))

    overflow = partial(_both_differ, domain, x[-1], y[-1], cells[-1])
    machine.flags = data_flags(
        zero, partial(domain.apply, SIGN, cells[-1]), lambda: carry, overflow
    )
    return machine.memory.join(tuple(cells))


def _both_differ(domain: Domain, byte: int, first: int, second: int) -> int:
    """Where two bytes both have another sign than this one."""
    sign, one, other = (domain.apply(SIGN, cell) for cell in (byte, first, second))
    return domain.conjoin(domain.xor(sign, one), domain.xor(sign, other))


def add(machine: Machine, a: Value, b: Value, size: int) -> Value:
    if isinstance(a, tuple) or isinstance(b, tuple):
        return _data_sum(machine, a, b, 0, size)
    if a <= WORD and b <= WORD:
        return _sum(machine, a, b, 0, size)
    total = (a + b) & MASK
    machine.flags = (not total, None, None, None) if total <= WORD else NO_FLAGS
    return total


def sub(machine: Machine, a: Value, b: Value, size: int) -> Value:
    if isinstance(a, tuple) or isinstance(b, tuple):
        return _data_difference(machine, a, b, 0, size)
    if a <= WORD and b <= WORD:
        return difference(machine, a, b, 0, size)
    result = subtract(a, b)
    x, y = (a + MARGIN) & WORD, (b + MARGIN) & WORD
    region = machine.memory.regions.get(a >> FIELD)
    if not b and machine.memory.is_live(a):
        machine.flags = (False, None, False, False)
    elif result > WORD:
        machine.flags = NO_FLAGS
    elif region and max(x, y) <= region.size + 2 * MARGIN:
        difference(machine, x, y, 0, size)
    else:
        machine.flags = (not result, None, None, None)
    return result


def with_carry(subtracts: bool, machine: Machine, a: Value, b: Value, size: int) -> Value:
    """ADC or SBB."""
    if (carry := carry_of(machine.flags)) is None:
        raise Stop("the carry is not known")
    if isinstance(a, tuple) or isinstance(b, tuple) or isinstance(machine.flags, DataFlags):
        return (_data_difference if subtracts else _data_sum)(machine, a, b, carry, size)
    return (difference if subtracts else _sum)(machine, plain(a), plain(b), carry & 1, size)
