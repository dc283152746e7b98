"""Memory with the library's static variables, and with an account of the stack that is left.

A byte of the stack is *soiled* if it may hold a secret. It stays so until it leaves the stack again
with a number or an address in it. All data counts as secret, and so does an undefined register.
"""

import numpy as np

from oilproof.proofs.binary.image import Image
from oilproof.proofs.binary.memory import STACK_BYTES, WORD, Memory, Region
from oilproof.proofs.binary.values import UNDEFINED, Cells, Stop
from oilproof.proofs.whole.paths import Path

# What a new allocation holds. Like an address, it cannot be computed with, and is no secret.
UNWRITTEN = -(1 << 62)


def may_be_secret(cells: Cells) -> Cells:
    return np.asarray((cells > 255) | (cells == UNDEFINED))


class TrackedMemory(Memory):
    """`statics` are the library's variables that start as zeros. It may write no others."""

    def __init__(self, image: Image) -> None:
        super().__init__(image)
        last, old = image.mapping.segments[-1], self.library
        self._statics = range(last.end, last.pages.stop) if last.writable else range(0)
        cells = np.concatenate([old.cells, np.zeros(len(self._statics), np.int64)])
        self.library = Region(old.name, old.base, cells, True, old.alignment, holes=old.holes)
        self.statics = cells[last.end :]
        self._soiled = np.zeros(STACK_BYTES, bool)
        self._origins = {self.stacks[0]: STACK_BYTES}
        self._path = Path()

    def begin(self, path: Path) -> None:
        self._path, self.statics[:] = path, 0

    def opaque(self) -> tuple[int, ...]:
        """A value that can only be moved, and is no secret."""
        return self._fresh_address()

    def writable(self) -> list[tuple[Region, int]]:
        """Each region that may be written, and from where on."""
        starts = {self.library: self._statics.start}
        return [(r, starts.get(r, r.low)) for r in self.regions.values() if r.writable]

    def start_call(self) -> None:
        self._soiled[:] = False

    def end_call(self) -> None:
        self._raise_floor(self.stacks[0], STACK_BYTES)

    def soiled(self) -> range:
        """From how near to how far below the caller's stack pointer the last call left secrets."""
        depths = np.flatnonzero(self._soiled[::-1])
        return range(depths[0], depths[-1] + 1) if len(depths) else range(0)

    def find(self, address: int, size: int, writing: bool = False) -> tuple[Region, int]:
        region, at = super().find(address, size, writing)
        if writing:
            if region is self.stacks[0]:
                self._soiled[at : at + size] = True
            elif region in self._origins:
                self._soiled[self._lowest(region, at) : self._entry()] = True
            elif region is self.library and at not in self._statics:
                raise Stop("a write to the library's code or constants")
        return region, at

    def _lowest(self, stack: Region, at: int) -> int:
        """The lowest place of the first stack at which a byte of a realigned one may lie."""
        return self._origins[stack] - STACK_BYTES + at

    def _entry(self) -> int:
        """Above this place of the first stack no realigned one lies."""
        return self.stacks[0].low

    def soil(self, pointer: int, size: int) -> None:
        top = self._lowest(self.stacks[-1], pointer & WORD)
        if top < size:
            raise Stop(f"a call may need more than {STACK_BYTES >> 10} KB of stack")
        self._soiled[top - size : top if len(self.stacks) == 1 else self._entry()] = True

    def soil_below(self, pointer: int) -> None:
        """What ran below this pointer may have run nearer to it."""
        self.soil(pointer, 1)
        deepest = int(self._soiled.argmax())
        self.soil(pointer, self._lowest(self.stacks[-1], pointer & WORD) - deepest)

    def _raise_floor(self, stack: Region, low: int) -> None:
        if low > stack.low and stack is self.stacks[0]:
            self._soiled[stack.low : low] &= may_be_secret(stack.cells[stack.low : low])
        super()._raise_floor(stack, low)

    def align_stack(self, pointer: int, alignment: int) -> int:
        lowest = self._lowest(self.stacks[-1], pointer & WORD) - alignment
        count, aligned = len(self.stacks), super().align_stack(pointer, alignment)
        if len(self.stacks) > count:
            self._origins[self.stacks[-1]] = lowest
        return aligned

    def round_down(self, address: int, alignment: int) -> int:
        """Each remainder of a buffer's address gets a path."""
        region = self.region(address, "arithmetic on an address")
        while region.alignment < alignment and region not in self._origins:
            region.residue += region.alignment * self._path.choose("")
            region.alignment *= 2
        return super().round_down(address, alignment)
