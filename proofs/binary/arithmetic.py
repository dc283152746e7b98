"""Sums and differences of numbers, addresses and data, and the flags that they leave."""

from collections.abc import Callable, Sequence

from oilproof.proofs.binary.machine import NO_FLAGS, Flags, Machine
from oilproof.proofs.binary.memory import FIELD, MASK, WORD, Value, subtract
from oilproof.proofs.binary.values import Stop, add_words, all_zero

# No buffer lies this near to either end of the address space, so addresses compare like offsets.
_MARGIN = 4096


class DataFlags(Flags):
    """Flags that came from data. No jump can use them, but `setcc`, `adc` and `sbb` can.

    `carry` is a cell, of 255 where the flag is set, and `zero` works out such a cell.
    """

    zero: Callable[[], int]
    carry: int | None


def data_flags(zero: Callable[[], int], carry: int | None) -> DataFlags:
    flags = DataFlags(NO_FLAGS)
    flags.zero, flags.carry = zero, carry
    return flags


def carry_of(flags: Flags) -> int | None:
    """The carry flag as a cell, if it is known."""
    if isinstance(flags, DataFlags):
        return flags.carry
    return None if flags[2] is None else 255 * flags[2]


def keep_carry(before: Flags, after: Flags) -> Flags:
    """The flags of INC and DEC."""
    if isinstance(after, DataFlags):
        return data_flags(after.zero, carry_of(before))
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


def _difference(machine: Machine, a: int, b: int, borrow: int, size: int) -> int:
    bits = 8 * size
    total = a - b - borrow
    result = total & (1 << bits) - 1
    overflow = (a ^ b) & (a ^ result)
    machine.flags = (not result, result >> bits - 1 > 0, total < 0, overflow >> bits - 1 > 0)
    return result


def _data_sum(machine: Machine, a: Value, b: Value, carry: int, size: int) -> Value:
    split, domain = machine.memory.split, machine.domain
    cells, carry = add_words(domain, split(a, size), split(b, size), carry)
    machine.flags = data_flags(lambda: all_zero(domain, cells), carry)
    return machine.memory.join(tuple(cells))


def _data_difference(machine: Machine, a: Value, b: Value, borrow: int, size: int) -> Value:
    """a - b - borrow is a + NOT b + NOT borrow."""
    domain, x, y = machine.domain, machine.memory.split(a, size), machine.memory.split(b, size)

    def inverted(cells: Sequence[int]) -> list[int]:
        return [domain.xor(cell, 255) for cell in cells]

    def zero() -> int:
        """Equality has the form that the Cryptol's has."""
        return all_zero(domain, cells if borrow else map(domain.xor, x, y))

    cells, carry = add_words(domain, x, inverted(y), *inverted([borrow]))
    machine.flags = data_flags(zero, *inverted([carry]))
    return machine.memory.join(tuple(cells))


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
        return _difference(machine, a, b, 0, size)
    result = subtract(a, b)
    x, y = (a + _MARGIN) & WORD, (b + _MARGIN) & WORD
    region = machine.memory.regions.get(a >> FIELD)
    if not b and machine.memory.is_live(a):
        machine.flags = (False, None, False, False)
    elif result > WORD:
        machine.flags = NO_FLAGS
    elif region and max(x, y) <= region.size + 2 * _MARGIN:
        _difference(machine, x, y, 0, size)
    else:
        machine.flags = (not result, None, None, None)
    return result


def with_carry(subtracts: bool, machine: Machine, a: Value, b: Value, size: int) -> Value:
    """ADC or SBB."""
    if (carry := carry_of(machine.flags)) is None:
        raise Stop("the carry is not known")
    if isinstance(a, tuple) or isinstance(b, tuple) or isinstance(machine.flags, DataFlags):
        return (_data_difference if subtracts else _data_sum)(machine, a, b, carry, size)
    return (_difference if subtracts else _sum)(machine, plain(a), plain(b), carry & 1, size)
