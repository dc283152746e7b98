"""The memory that a library's functions are called on: laid out by a placement, and watched."""

import ctypes
import mmap
import random
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from oilproof.equivalence.placements import PLAIN, Placement
from oilproof.errors import Unsupported
from oilproof.vectors.interface import Fault

_PAGE = mmap.PAGESIZE
_GUARD = 2**20
_NO_ACCESS, _READ, _WRITE = 0, mmap.PROT_READ, mmap.PROT_READ | mmap.PROT_WRITE

# So many buffers keep their addresses after their calls, so that a kept pointer finds no other.
_REMEMBERED = 128

# A byte that is written equals its filling so many times running with a chance of 2^-64.
WITNESSES = 8

# A prime, so that the filling does not repeat in step with the rows of a key.
_PERIOD = 4093
_NO_ZERO = b"\xff" + bytes(range(1, 256))

_LIBC = ctypes.CDLL(None)
_LIBC.mprotect.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]


@dataclass(eq=False)
class Buffer:
    """An argument that starts with `data`. With `room` it is an output of that size.

    After a call, an output's `data` is all that it holds, and `before` all that it held.
    A `word` is a length, which stays aligned.
    """

    name: str
    data: bytes = b""
    room: int | None = None
    word: bool = False
    before: bytes = b""

    @property
    def size(self) -> int:
        return len(self.data) if self.room is None else self.room


class _Region:
    """Whole pages between two guards. Its buffer lies from `start` to `end` within them."""

    def __init__(self, name: str, size: int) -> None:
        self.name, self.size = name, size + -size % _PAGE + 2 * _PAGE
        self._map = mmap.mmap(-1, self.size + 2 * _GUARD, flags=mmap.MAP_PRIVATE)
        self.pages = memoryview(self._map)[_GUARD:-_GUARD]
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(self.pages))
        self.start = self.end = 0
        self.output = False
        self.allow(_NO_ACCESS, _GUARD)

    def allow(self, access: int, margin: int = 0) -> None:
        if _LIBC.mprotect(self.address - margin, self.size + 2 * margin, access):
            raise Unsupported("this system does not allow a guard page")

    def retire(self) -> None:
        self.allow(_NO_ACCESS)
        self._map.madvise(mmap.MADV_DONTNEED)

    def holds(self, address: int) -> bool:
        return -_GUARD <= address - self.address < self.size + _GUARD


class Arena:
    """Calls functions under its `placement`, which may change between calls."""

    def __init__(self, placement: Placement) -> None:
        self.placement = placement
        self._random = random.Random(0)
        self._symbol = ""
        self._live: list[_Region] = []
        self._past: deque[_Region] = deque(maxlen=_REMEMBERED)
        self._reused: dict[str, _Region] = {}
        self._changes: dict[tuple[str, str], tuple[int, int]] = {}

    def call(self, symbol: str, function: Callable[..., int], *arguments: Buffer | int) -> int:
        """The function's result. A write beside an output is a `Fault`."""
        regions = {b: self._place(b) for b in dict.fromkeys(arguments) if isinstance(b, Buffer)}
        before = {b: bytes(region.pages) for b, region in regions.items() if region.output}
        pointers = {buffer: region.address + region.start for buffer, region in regions.items()}
        self._symbol, self._live = symbol, list(regions.values())
        try:
            status = function(*(pointers[a] if isinstance(a, Buffer) else a for a in arguments))
            for buffer, old in before.items():
                self._collect(buffer, regions[buffer], old)
        finally:
            for region in () if self.placement.reused else self._live:
                self._past.append(region)
                if self.placement != PLAIN:
                    region.retire()
            self._live = []
        return status

    def expect_written(self, buffer: Buffer, start: int = 0) -> None:
        """The last call should have written this output from `start` on, as every such call.

        This needs no expected value, so it also judges a library that keeps its own randomness.
        """
        calls, changed = self._changes.get((self._symbol, buffer.name), (0, 0))
        if not self.placement.dirty or calls == WITNESSES:
            return
        changed |= int.from_bytes(buffer.before[start:]) ^ int.from_bytes(buffer.data[start:])
        self._changes[self._symbol, buffer.name] = calls + 1, changed
        if calls + 1 == WITNESSES and (at := changed.to_bytes(buffer.size - start).find(0)) >= 0:
            raise Fault(f"{self._symbol} leaves byte {start + at} of {buffer.name} unwritten")

    def explain(self, address: int) -> str:
        """What the library did, if it faulted at this address."""
        for region in self._live:
            if region.holds(address):
                at = address - region.address
                verb = "writes" if 0 <= at < region.size else "reads or writes"
                if region.start <= at < region.end:
                    return f"{self._symbol} writes to its input {region.name}"
                side = "before the start" if at < region.start else "past the end"
                return f"{self._symbol} {verb} {side} of {region.name}"
        for region in self._past:
            if region.holds(address):
                return f"{self._symbol} uses the pointer {region.name} of a call that has returned"
        return f"in {self._symbol}" if self._live else "between two calls"

    def _place(self, buffer: Buffer) -> _Region:
        placement, size = self.placement, buffer.size
        region = self._reused.get(buffer.name) if placement.reused else None
        if region is None or size + 2 * _PAGE > region.size:
            region = _Region(buffer.name, size)
            if placement.reused:
                self._reused[buffer.name] = region
        inside = _PAGE + (0 if buffer.word else placement.offset)
        region.start = {"start": 0, "end": region.size - size, None: inside}[placement.edge]
        region.end, region.output = region.start + size, buffer.room is not None
        region.allow(_WRITE)
        if placement != PLAIN:
            filling = self._random.randbytes(_PERIOD).translate(_NO_ZERO)
            region.pages[:] = (filling * (region.size // _PERIOD + 1))[: region.size]
        data = buffer.data if placement.dirty else buffer.data.ljust(size, b"\0")
        region.pages[region.start : region.start + len(data)] = data
        if placement != PLAIN and not region.output:
            region.allow(_READ)
        return region

    def _collect(self, buffer: Buffer, region: _Region, old: bytes) -> None:
        new, start, end = bytes(region.pages), region.start, region.end
        buffer.before, buffer.data = old[start:end], new[start:end]
        for side, part in (("before the start", slice(start)), ("past the end", slice(end, None))):
            if self.placement != PLAIN and new[part] != old[part]:
                raise Fault(f"{self._symbol} writes {side} of {buffer.name}")
