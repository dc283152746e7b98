"""Models of the C library and the caller's generator: memory, randomness, locks and processes."""

import errno
import mmap
from enum import Enum

import numpy as np

from oilproof.proofs.binary.mapping import PAGE
from oilproof.proofs.binary.memory import FIELD, WORD, Region, Value
from oilproof.proofs.binary.values import Cells, Stop
from oilproof.proofs.whole.process import Process, StandIn, Status
from oilproof.proofs.whole.residue import UNWRITTEN, may_be_secret

FUNCTIONS = (
    *("malloc", "aligned_alloc", "free", "mmap", "munmap", "madvise", "getpid", "getrandom"),
    *("pthread_mutex_init", "pthread_mutex_lock", "pthread_mutex_unlock"),
)
_MUTEX_BYTES = 40
_LARGEST = 64 << 20
_PRIVATE, _SHARED = 0x22, 0x21  # MAP_ANONYMOUS with MAP_PRIVATE or MAP_SHARED
_DONTDUMP, _WIPEONFORK = 16, 18


class Wiping(Enum):
    """What a system does with MADV_WIPEONFORK. One that knows it refuses it for shared pages."""

    KNOWN = "knows"
    IGNORED = "ignores"
    REFUSED = "refuses"


class System:
    """The state of one path. `draws` has the length of each draw from the caller's generator.

    The random bytes are those of the name `source`, in turn. A child sees the `wiped` mappings as
    zeros.
    """

    def __init__(self, process: Process) -> None:
        self._process = process
        self.heap: dict[int, tuple[str, Region]] = {}
        self.locks: set[int] = set()
        self.draws: list[int] = []
        self.source, self.drawn, self.pid = "random", 0, 1000
        self.keeps_secrets, self.wiping = True, Wiping.KNOWN
        self.wiped: set[int] = set()
        self._shared: set[int] = set()
        self._allocations, self._interrupted = 0, False
        self._errno = process.region("errno", np.zeros(4, np.int64), True, 4)

    def _allocate(self, release: str, size: int, alignment: int, fill: int) -> int:
        if size > _LARGEST:
            raise Stop(f"an allocation of {size} bytes")
        while self._process.memory.base(name := f"allocation {self._allocations}") in self.heap:
            self._allocations += 1
        return self.adopt(release, self._process.region(name, np.full(size, fill), True, alignment))

    def adopt(self, release: str, region: Region) -> int:
        """Makes a region part of the heap, to be released by the function of this name."""
        self.heap[region.base] = release, region
        self._allocations += 1
        return region.base

    def _release(self, release: str) -> Region:
        process = self._process
        due, region = self.heap.pop(process.argument(0), ("", None))
        if region is None or due != release:
            raise Stop(f"{release} of something that is not allocated so")
        if self.keeps_secrets and may_be_secret(region.cells).any():
            raise Stop(f"byte {may_be_secret(region.cells).argmax()} of freed memory is not wiped")
        del process.regions[region.base], process.memory.regions[region.base >> FIELD]
        return region

    def malloc(self, p: Process) -> int:
        failed = p.fails("malloc", Status.OUT_OF_MEMORY)
        return 0 if failed else self._allocate("free", p.number(0), 16, UNWRITTEN)

    def aligned_alloc(self, p: Process) -> int:
        alignment, size = p.number(0), p.number(1)
        if alignment.bit_count() != 1 or size % alignment:
            raise Stop("aligned_alloc of a size that is no multiple of a power of two")
        failed = p.fails("aligned_alloc", Status.OUT_OF_MEMORY)
        return 0 if failed else self._allocate("free", size, alignment, UNWRITTEN)

    def free(self, p: Process) -> None:
        if p.argument(0):
            self._release("free")

    def mmap(self, p: Process) -> int:
        plain = not p.number(0) and p.number(2, 4) == mmap.PROT_READ | mmap.PROT_WRITE
        if not plain or p.number(3, 4) not in (_PRIVATE, _SHARED):
            raise Stop("an mmap of anything but new pages")
        if p.fails("mmap", Status.OUT_OF_MEMORY):
            return WORD
        address = self._allocate("munmap", p.number(1), PAGE, 0)
        if p.number(3, 4) == _SHARED:
            self._shared.add(address)
        return address

    def munmap(self, p: Process) -> int:
        if self._release("munmap").size != p.number(1):
            raise Stop("an munmap of part of a mapping")
        return 0

    def madvise(self, p: Process) -> Value:
        if p.number(2, 4) == _DONTDUMP:
            return p.memory.opaque()
        release, region = self.heap.get(p.argument(0), ("", None))
        if p.number(2, 4) != _WIPEONFORK or not region or release != "munmap":
            raise Stop("advice other than MADV_DONTDUMP, or MADV_WIPEONFORK on a mapping")
        known = self.wiping == Wiping.KNOWN
        if known and region.base not in self._shared and region.size == p.number(1):
            self.wiped.add(region.base)
            return 0
        return (WORD >> 32) * (self.wiping != Wiping.IGNORED)

    def require_private(self) -> None:
        if self._shared & self.heap.keys():
            raise Stop("memory is kept that a child would share")

    def getpid(self, p: Process) -> int:
        return self.pid

    def pthread_mutex_init(self, p: Process) -> int:
        p.memory.view(p.argument(0), _MUTEX_BYTES, True)[:] = 0
        return 0

    def _turn(self, p: Process, held: bool) -> int:
        if p.memory.view(p.argument(0), _MUTEX_BYTES, True).any():
            raise Stop("a mutex is overwritten")
        if (p.argument(0) in self.locks) != held:
            raise Stop("a mutex is locked twice, or unlocked when it is not held")
        self.locks ^= {p.argument(0)}
        return 0

    def pthread_mutex_lock(self, p: Process) -> int:
        return self._turn(p, False)

    def pthread_mutex_unlock(self, p: Process) -> int:
        return self._turn(p, True)

    def random(self, start: int, length: int) -> Cells:
        """The bytes that a generator gives from this place on."""
        return self._process.symbols.fresh(self.source, start + length)[start:]

    def _give(self, out: int, length: int) -> None:
        self._process.memory.view(out, length, True)[:] = self.random(self.drawn, length)
        self.drawn += length

    def getrandom(self, p: Process) -> int:
        """Once on a path it may be interrupted, before its first byte or after it."""
        out, length = p.argument(0), p.number(1)
        if p.number(2, 4):
            raise Stop("getrandom with flags")
        failed = p.fails("getrandom", Status.RANDOM_FAILED)
        early = p.faults and not failed and not self._interrupted
        way = early and p.path.choose("getrandom is interrupted", "getrandom gives one byte")
        self._interrupted |= bool(way)
        if failed or way == 1:
            p.memory.write(self._errno.base, errno.ENOSYS if failed else errno.EINTR, 4)
            return WORD
        self._give(out, length := min(length, 1) if way else length)
        return length

    def draw(self, p: Process) -> int:
        """The `draw` of an oilproof_random. A failure is any number but 0."""
        if p.argument(0) != p.memory.base("the generator's state"):
            raise Stop("the generator is not given its state")
        self.draws.append(length := p.number(2))
        if p.fails("the generator", Status.RANDOM_FAILED):
            p.memory.view(p.argument(1), length, True)[:] = p.secret(length)
            return (1, 256, WORD >> 32)[p.path.choose("", "")]
        self._give(p.argument(1), length)
        return 0

    def functions(self) -> dict[str, StandIn]:
        own = {name: getattr(self, name) for name in FUNCTIONS}
        return own | {"__errno_location": lambda _: self._errno.base}
