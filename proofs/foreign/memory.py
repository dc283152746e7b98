"""Memory that notes an overrun or a need for alignment, and goes on. It also has a heap.

Uninitialised bytes become atoms when they are read, as code computes with them in unused lanes.
"""

from collections.abc import Callable, Mapping

import numpy as np

from oilproof.proofs.binary import memory
from oilproof.proofs.binary.arithmetic import as_signed
from oilproof.proofs.binary.image import Image
from oilproof.proofs.binary.memory import FIELD, WORD, Region, Value
from oilproof.proofs.binary.values import UNDEFINED, Cells, Stop, pack
from oilproof.proofs.foreign.findings import Access, Findings
from oilproof.proofs.foreign.layouts import MOST_BYTES
from oilproof.proofs.foreign.placement import Placement
from oilproof.proofs.foreign.records import MOST_PADDING
from oilproof.proofs.foreign.store import Store

_UNDEFINED = pack([UNDEFINED])
_MOST_ALIGNMENT = 64


class Memory(memory.Memory):
    """`where` gives the address of the instruction that is running."""

    stack_bytes = 4 << 20

    def __init__(self, image: Image, store: Store, where: Callable[[], int]) -> None:
        super().__init__(image)
        self.cells, self.where = store, where
        self.findings, self.placement = Findings(), Placement()
        self.buffers: dict[Region, str] = {}
        self._heap: list[Region] = []
        self._junk = 0

    def begin(self, contents: Mapping[str, Cells], written: set[str]) -> dict[str, Region]:
        """New buffers with these contents, each before some spare bytes, for one run."""
        self._junk, self.buffers, self._heap = self.cells.atom("uninitialised"), {}, []
        self.stacks[0].alignment, self.stacks[0].residue = 16, 0
        for (_, alignment), stack in self._realigned.items():
            stack.alignment, stack.residue = alignment, 0
        for index, (name, cells) in enumerate(contents.items()):
            spare = np.concatenate([cells, self.fresh(MOST_PADDING)])
            region = Region(f"`{name}`", self.base(index), spare, name in written)
            region.size, self.buffers[region] = len(cells), name
        return {name: region for region, name in self.buffers.items()}

    def fresh(self, count: int) -> Cells:
        """Bytes of which nothing is known."""
        self._junk += count
        return np.arange(self._junk - count, self._junk)

    def as_data(self, cells: Cells) -> Cells:
        """The cells, with a fresh byte for each that is undefined or part of an address."""
        return np.where(cells < 0, self.fresh(len(cells)), cells)

    def _access(self, region: Region, address: int, size: int, writing: bool = False) -> Access:
        offset = as_signed(address & WORD)
        return Access(self.where(), self.buffers[region], offset, size, region.size, writing)

    def find(self, address: int, size: int, writing: bool = False) -> tuple[Region, int]:
        try:
            return super().find(address, size, writing)
        except Stop:
            region = self.regions.get(address >> FIELD)
            if region is None or region not in self.buffers or writing and not region.writable:
                raise
            self.findings.overrun(access := self._access(region, address, size, writing))
            if not 0 < access.beyond <= MOST_PADDING:
                raise
            return region, access.offset

    def require_aligned(self, address: int, size: int) -> None:
        if (region := self.regions.get(address >> FIELD)) and region in self.buffers:
            if (self.buffers[region], size, (address & WORD) % size) not in self.findings.aligned:
                self.findings.align(self._access(region, address, size))
        else:
            super().require_aligned(address, size)

    def load(self, address: int, size: int) -> bytes:
        run = super().load(address, size)
        if _UNDEFINED in run and self.region(address, "a load").writable:
            cells = self.view(address, size)
            unknown = cells == UNDEFINED
            cells[unknown] = self.fresh(size)[unknown]
            return cells.tobytes()
        return run

    def low_bits(self, value: Value, mask: int) -> int | None:
        region = self.regions.get(self.whole(value) >> FIELD) if mask < _MOST_ALIGNMENT else None
        if region:
            self.placement.align(region, 1 << mask.bit_length())
        return super().low_bits(value, mask)

    def round_down(self, address: int, alignment: int) -> int:
        self.placement.align(self.region(address, "arithmetic on an address"), alignment)
        return super().round_down(address, alignment)

    def allocate(self, alignment: int, size: int) -> int:
        if not 0 < size <= MOST_BYTES or alignment not in (1, 2, 4, 8, 16, 32, 64):
            raise Stop(f"an allocation of {size & WORD} bytes, aligned to {alignment & WORD}")
        base = self.base(("heap", len(self._heap)))
        self._heap.append(Region("the heap", base, np.full(size, UNDEFINED), True, alignment))
        self.regions[base >> FIELD], self.findings.allocates = self._heap[-1], True
        return base

    def free(self, address: int) -> None:
        if address:
            region = self.region(address, "a free")
            if region not in self._heap or address != region.base:
                raise Stop("a free of what was not allocated")
            del self.regions[address >> FIELD]
