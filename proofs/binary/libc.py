"""Models of the functions of the C library that kernels may call."""

from oilproof.proofs.binary.machine import RSI, Hook, Machine
from oilproof.proofs.binary.memory import WORD
from oilproof.proofs.binary.values import Stop


def _length(machine: Machine, index: int) -> int:
    if (length := machine.argument(index)) > WORD:
        raise Stop("a length depends on an address")
    return length


def _pointer(machine: Machine, index: int) -> int:
    """Even with no bytes to move, the real function may touch this address under a mask."""
    machine.memory.region(pointer := machine.argument(index), "an access")
    return pointer


def _memmove(machine: Machine) -> int:
    target, source, length = _pointer(machine, 0), _pointer(machine, 1), _length(machine, 2)
    if length:
        machine.memory.store(target, machine.memory.load(source, length))
    return target


def _memcpy(machine: Machine) -> int:
    if abs(machine.argument(0) - machine.argument(1)) < _length(machine, 2):
        raise Stop("memcpy between bytes that overlap")
    return _memmove(machine)


def _memset(machine: Machine) -> int:
    (byte,) = machine.memory.split(machine.registers[RSI], 1)
    machine.memory.view(_pointer(machine, 0), _length(machine, 2), True)[:] = byte
    return machine.argument(0)


def _explicit_bzero(machine: Machine) -> None:
    machine.memory.view(_pointer(machine, 0), _length(machine, 1), True)[:] = 0


def _fortified(plain: Hook, length: int) -> Hook:
    """The form that takes the room in the target after the length, and aborts beyond it."""

    def checked(machine: Machine) -> int | tuple[int, ...] | None:
        if _length(machine, length) > _length(machine, length + 1):
            raise Stop("a fortified call would abort")
        return plain(machine)

    return checked


IMPORTS: dict[str, Hook] = {
    "memcpy": _memcpy,
    "memmove": _memmove,
    "memset": _memset,
    "explicit_bzero": _explicit_bzero,
    "__memcpy_chk": _fortified(_memcpy, 2),
    "__memmove_chk": _fortified(_memmove, 2),
    "__memset_chk": _fortified(_memset, 2),
    "__explicit_bzero_chk": _fortified(_explicit_bzero, 1),
}
