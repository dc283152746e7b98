"""Addresses and memory, for buffers that may lie anywhere.

A 64-bit value that is not data is a number plus multiples of unknown *bases*: where each buffer,
the stack and the library lie. It is one Python integer with a field for the number and a field for
each multiple, so `(a + b) & MASK` adds two of them, and a value up to WORD is a plain number.
Nothing can learn a base, so a run that ends holds for every placement and alignment. Code that
rounds a buffer's address down is run once for each value of the low bits (`Unaligned`).
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from oilproof.proofs.binary.image import Image
from oilproof.proofs.binary.mapping import PAGE
from oilproof.proofs.binary.values import CELL, UNDEFINED, Cells, Stop, pack, unpack

WORD = (1 << 64) - 1
FIELD = 80
_BASES = 64
MASK = sum(WORD << FIELD * k for k in range(_BASES + 1))
_CARRIES = sum(1 << 64 + FIELD * k for k in range(_BASES + 1))

STACK_BYTES = 256 << 10
RED_ZONE = 128

# A number or address, or else the cells of data with the low byte first.
Value = int | tuple[int, ...]


def subtract(a: int, b: int) -> int:
    difference = a - b
    return difference if 0 <= difference <= WORD else (difference + _CARRIES) & MASK


def overlap(start: int, length: int, other: int, size: int) -> bool:
    """Whether two spans of memory share a byte. Those of different bases never do."""
    return start < other + size and other < start + length


@dataclass(eq=False)
class Region:
    """Memory from `base` on, which is `residue` more than a multiple of `alignment`.

    No byte below `low` is in use, and none in `holes` exists.
    """

    name: str
    base: int
    cells: Cells
    writable: bool = True
    alignment: int = 1
    low: int = 0
    residue: int = 0
    holes: Sequence[range] = ()
    size: int = field(init=False)
    raw: memoryview = field(init=False)

    def __post_init__(self) -> None:
        self.size = len(self.cells)
        self.raw = memoryview(self.cells.view(np.uint8).data)


class Unaligned(Stop):
    """The run can go on only once the base of this region is known modulo `alignment`."""

    def __init__(self, region: Region, alignment: int) -> None:
        super().__init__("arithmetic that depends on where a buffer lies")
        self.region, self.alignment = region, alignment


class Memory:
    """The library, the stack and the buffers of one call. Any other access stops the proof."""

    stack_bytes = STACK_BYTES

    def __init__(self, image: Image) -> None:
        self._bases: dict[object, int] = {}
        self._addresses: dict[int, tuple[int, ...]] = {}
        self._address_of: dict[tuple[int, ...], int] = {}
        self._unused_cell = count(UNDEFINED - 1, -1)
        self._realigned: dict[tuple[int, int], Region] = {}
        self.library = Region("the library", self.base("library"), image.cells.copy(), False, PAGE)
        self.library.holes = image.holes
        # The address of an import is bytes that can be moved and called, but not computed with.
        self.imports: dict[tuple[int, ...], str] = {}
        for at, target in image.pointers.items():
            if isinstance(target, str):
                self.imports[cells := self._fresh_address()] = target
            else:
                cells = self.split(self.library.base + (target & WORD), 8)
            self.library.cells[at : at + 8] = cells
        self.stacks = [self._new_stack("stack", 16)]
        self.regions: dict[int, Region] = {}

    def base(self, name: object) -> int:
        """The unknown value of this name."""
        if name not in self._bases:
            if len(self._bases) == _BASES:
                raise Stop("too many buffers and realigned stack frames")
            self._bases[name] = 1 << FIELD * (len(self._bases) + 1)
        return self._bases[name]

    def reset(self, buffers: list[Region]) -> int:
        """Leaves these buffers and an empty stack, and returns the stack pointer."""
        top = self.stacks[0].base + self.stack_bytes
        self.move_stack(top)
        self._raise_floor(self.stacks[0], self.stack_bytes)
        self.move_stack(top)
        self.regions.clear()
        self.regions.update({r.base >> FIELD: r for r in (self.library, *self.stacks, *buffers)})
        return top

    def split(self, value: Value, size: int) -> tuple[int, ...]:
        """The low cells of a value."""
        if isinstance(value, tuple):
            return value[:size]
        if value <= WORD:
            return tuple(value.to_bytes(8, "little")[:size])
        if value not in self._addresses:
            cells = self._fresh_address()
            self._addresses[value], self._address_of[cells] = cells, value
        return self._addresses[value][:size]

    def _fresh_address(self) -> tuple[int, ...]:
        return tuple(next(self._unused_cell) for _ in range(8))

    def join(self, cells: tuple[int, ...]) -> Value:
        """The value of some cells: a number or an address if they make one."""
        if max(cells) > 255:
            return cells
        if min(cells) >= 0:
            return int.from_bytes(bytes(cells), "little")
        return self._address_of.get(cells, cells)

    def whole(self, value: Value) -> int:
        """The address whose lowest byte starts a value, or else 0."""
        if isinstance(value, int):
            return value
        return self._address_of.get(tuple(range(value[0], value[0] - 8, -1)), 0)

    def low_bits(self, value: Value, mask: int) -> int | None:
        """value & mask, if the value starts like an address whose alignment settles those bits."""
        value = self.whole(value)
        region = self.regions.get(value >> FIELD)
        known = region and mask < min(region.alignment, 256)
        return value + region.residue & mask if region and known else None

    def round_down(self, address: int, alignment: int) -> int:
        """The last multiple of a power of two that is not above an address."""
        region = self.region(address, "arithmetic on an address")
        if region.alignment < alignment:
            raise Unaligned(region, alignment)
        return subtract(address, (address + region.residue) % alignment)

    def region(self, address: int, use: str) -> Region:
        """The region from whose base an address counts, though it may lie outside.

        Any other value may be a secret: a register that the caller saved can hold anything.
        """
        if (region := self.regions.get(address >> FIELD)) is None:
            raise Stop(f"{use} outside every buffer")
        return region

    def indexed(self, offset: int, terms: Sequence[tuple[Value, int]]) -> int:
        """The address that is `offset` plus each value times its scale, though some are data."""
        raise Stop("an address depends on data")

    def is_live(self, value: Value) -> bool:
        """Whether this points into a region or at its end, and so is not NULL."""
        if isinstance(value, tuple) or (region := self.regions.get(value >> FIELD)) is None:
            return False
        return region.low <= value & WORD <= region.size

    def find(self, address: int, size: int, writing: bool = False) -> tuple[Region, int]:
        """The region and offset of an access that is allowed."""
        region, at = self.region(address, "an access"), address & WORD
        unmapped = region.holes and any(at < h.stop and h.start < at + size for h in region.holes)
        if at < region.low or at + size > region.size or unmapped:
            offset = at - (at >> 63 << 64)
            raise Stop(f"an access outside {region.name}: {size} bytes at offset {offset}")
        if writing and not region.writable:
            raise Stop(f"a write to {region.name}, which may only be read")
        return region, at

    def require_aligned(self, address: int, size: int) -> None:
        region, at = self.find(address, size)
        if region.alignment < size or (at + region.residue) % size:
            raise Stop(f"an access to {region.name} that need not be aligned to {size} bytes")

    def load(self, address: int, size: int) -> bytes:
        region, at = self.find(address, size)
        return region.raw[CELL * at : CELL * (at + size)].tobytes()

    def store(self, address: int, run: bytes) -> None:
        region, at = self.find(address, len(run) // CELL, True)
        region.raw[CELL * at : CELL * at + len(run)] = run

    def read(self, address: int, size: int) -> Value:
        return self.join(tuple(unpack(self.load(address, size))))

    def write(self, address: int, value: Value, size: int) -> None:
        self.store(address, pack(self.split(value, size)))

    def view(self, address: int, size: int, writing: bool = False) -> Cells:
        """Cells of memory, in place."""
        if not size:
            return np.empty(0, np.int64)
        region, at = self.find(address, size, writing)
        return region.cells[at : at + size]

    def _new_stack(self, name: object, alignment: int) -> Region:
        cells = np.full(self.stack_bytes, UNDEFINED, np.int64)
        return Region("the stack", self.base(name), cells, True, alignment, self.stack_bytes)

    def move_stack(self, pointer: int) -> None:
        """Follows the stack pointer. What falls below the red zone is lost."""
        at = pointer & WORD
        while self.stacks[-1].base != pointer - at:
            if len(self.stacks) == 1:
                raise Stop("the stack pointer leaves the stack")
            left = self.stacks.pop()
            self._raise_floor(left, self.stack_bytes)
            self.regions.pop(left.base >> FIELD, None)
        if not RED_ZONE <= at <= self.stack_bytes:
            raise Stop(f"the stack pointer leaves a stack of {self.stack_bytes >> 10} KB")
        self._raise_floor(self.stacks[-1], at - RED_ZONE)

    def _raise_floor(self, stack: Region, low: int) -> None:
        if low > stack.low:
            stack.cells[stack.low : low] = UNDEFINED
        stack.low = low

    @contextmanager
    def calling(self, pointer: int) -> Iterator[None]:
        """During a call all below this stack pointer is the callee's, its return address first."""
        self._raise_floor(self.stacks[-1], pointer & WORD)
        yield
        self.move_stack(pointer)

    def align_stack(self, pointer: int, alignment: int) -> int:
        """The stack pointer rounded down. If by an unknown amount, a new region starts there."""
        stack = self.stacks[-1]
        if stack.alignment >= alignment:
            return pointer - ((pointer & WORD) + stack.residue) % alignment
        self._raise_floor(stack, pointer & WORD)
        key = (pointer, alignment)
        if key not in self._realigned:
            self._realigned[key] = self._new_stack(key, alignment)
        below = self.regions[self.base(key) >> FIELD] = self._realigned[key]
        self.stacks.append(below)
        return below.base + self.stack_bytes
