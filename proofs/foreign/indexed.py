"""Accesses whose address depends on one byte of data.

A load from constants is a table of that byte. A load from elsewhere is a new unknown, and a store
is logged as what it adds to that. The log is applied once a plain access comes near. So in
`bucket[i] ^= row` the unknown cancels, and bucket k gains the row where i is k.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from oilproof.proofs.binary import rows, tables
from oilproof.proofs.binary.image import Image
from oilproof.proofs.binary.machine import Machine
from oilproof.proofs.binary.memory import MASK, WORD, Region, Value
from oilproof.proofs.binary.values import CELL, Cells, Stop, pack, unpack
from oilproof.proofs.foreign.findings import Steering
from oilproof.proofs.foreign.memory import Memory
from oilproof.proofs.foreign.store import Matrix, Store


@dataclass(frozen=True, eq=False)
class Offsets:
    """For each value of an atom, what it adds to an address. Each is kept once."""

    values: tuple[int, ...]
    distinct: tuple[int, ...]


@cache
def _kept(values: tuple[int, ...]) -> Offsets:
    return Offsets(values, tuple(sorted(set(values))))


@cache
def _offsets(before: Offsets, numbers: tuple[int, ...], scale: int) -> tuple[int, Offsets]:
    """Adds a word, each of whose bytes is a table. What the atom 0 adds is given apart."""
    words = np.stack(list(map(tables.array, numbers)), axis=1).view("<i8").ravel() * scale
    return int(words[0]), _kept(tuple((words - words[0] + before.values).tolist()))


_NONE = _kept((0,) * 256)


class Indexed(int):
    """As a number it lies in no region, so only the methods here can use it."""

    start: int
    atom: int
    offsets: Offsets


class Change(NamedTuple):
    """Where each guard is 255, the cells at an offset from `at` gain `run`."""

    region: Region
    at: int
    offsets: Offsets
    atom: int
    run: bytes
    guards: tuple[int, ...] = ()


def memory_of(machine: Machine) -> "IndexedMemory":
    assert isinstance(machine.memory, IndexedMemory)
    return machine.memory


class IndexedMemory(Memory):
    """`guards` are the conditions of the path that is running, and `watched` the ranges of each
    region that the `log` or an unknown speaks of."""

    def __init__(self, image: Image, store: Store, where: Callable[[], int]) -> None:
        self.watched: dict[Region, set[range]] = {}
        super().__init__(image, store, where)
        self.guards: frozenset[int] = frozenset()
        self.log: list[Change] = []
        self.unknowns: dict[tuple[Region, int, Offsets], dict[int, int]] = {}
        self.pointers: dict[tuple[int, ...], Indexed] = {}

    def indexed(self, offset: int, terms: Sequence[tuple[Value, int]]) -> int:
        found = Indexed(self.base("indexed"))
        found.start, found.offsets, atoms = offset, _NONE, set[int]()
        for value, scale in sorted(terms, key=lambda term: term[0] not in self.pointers):
            if isinstance(value, int):
                found.start += value * scale
            elif (pointer := self.pointers.get(value)) and scale == 1 and not atoms:
                found.start, found.offsets = found.start + pointer.start, pointer.offsets
                atoms.add(pointer.atom)
            elif min(value) >= 0:
                numbers, own = zip(*map(self.cells.view, value), strict=True)
                first, found.offsets = _offsets(found.offsets, numbers, scale)
                found.start += first & WORD
                atoms.update(own)
            else:
                raise Stop("an address is not followed")
        found.start &= MASK
        if len(atoms := atoms - {0}) != 1 or found.start <= WORD:
            raise Stop("an address depends on more than one byte of data, or on no buffer")
        found.atom = atoms.pop()
        return found

    def pointer(self, address: int) -> Value:
        """What a register holds for such an address: bytes that can be moved."""
        assert isinstance(address, Indexed)
        self.pointers[cells := self._fresh_address()] = address
        return cells

    def steer(
        self, cell: int, region: str = "", offsets: Callable[[], tuple[int, ...]] = tuple
    ) -> None:
        sources = self.cells.sources(cell)
        if (key := (self.where(), sources)) not in self.findings.steered:
            self.findings.steered[key] = Steering(key[0], cell, self.guards, region, offsets())

    def _reach(self, address: Indexed, size: int, writing: bool) -> tuple[Region, int, range]:
        """The region, the offset for the atom 0, and all that the access may touch."""
        offsets = address.offsets
        least, most = offsets.distinct[0], offsets.distinct[-1] + size
        region, start = super().find(address.start + (least & WORD) & MASK, most - least, writing)
        at = start - least
        self.steer(address.atom, region.name, lambda: tuple(at + k for k in offsets.values))
        return region, at, range(start, at + most)

    def find(self, address: int, size: int, writing: bool = False) -> tuple[Region, int]:
        region, at = super().find(address, size, writing)
        if region in self.watched:
            for span in self.watched[region]:
                if at < span.stop and span.start < at + size:
                    self.apply_log()
                    if writing:
                        self._forget(region, span)
        return region, at

    def _raise_floor(self, stack: Region, low: int) -> None:
        for span in [span for span in self.watched.get(stack, ()) if span.start < low]:
            self.apply_log()
            self._forget(stack, span)
            self.watched[stack].remove(span)
        super()._raise_floor(stack, low)

    def require_aligned(self, address: int, size: int) -> None:
        if not isinstance(address, Indexed):
            return super().require_aligned(address, size)
        self._reach(address, size, False)
        for offset in {k % size: k for k in address.offsets.distinct}.values():
            region, at = super().find(start := address.start + (offset & WORD) & MASK, size)
            if region in self.buffers or region.alignment < size or (at + region.residue) % size:
                super().require_aligned(start, size)

    def load(self, address: int, size: int) -> bytes:
        if not isinstance(address, Indexed):
            return super().load(address, size)
        region, at, span = self._reach(address, size, False)
        if not region.writable:
            entries = region.cells[np.add.outer(at + np.arange(size), address.offsets.values)]
            if entries.min() < 0 or entries.max() > 255:
                raise Stop("a look-up by data in a table that is not constant")
            return pack(
                self.cells.apply(t.tobytes(), address.atom) for t in entries.astype(np.uint8)
            )
        self.watched.setdefault(region, set()).add(span)
        known = self.unknowns.setdefault((region, address.atom, address.offsets), {})
        return pack(map(known.setdefault, range(at, at + size), self.fresh(size).tolist()))

    def store(self, address: int, run: bytes) -> None:
        if not isinstance(address, Indexed):
            return super().store(address, run)
        region, at, span = self._reach(address, len(run) // CELL, True)
        new, old = unpack(run), unpack(self.load(address, len(run) // CELL))
        gain = pack(map(self.cells.xor, new, old))
        self.log.append(Change(region, at, address.offsets, address.atom, gain))
        own = region, address.atom, address.offsets
        known = self.unknowns.pop(own)
        self._forget(region, span)
        self.unknowns[own] = known | dict(enumerate(new, at))

    def _forget(self, region: Region, span: range) -> None:
        """Drops each unknown that may stand for a byte in this span."""
        for key, known in list(self.unknowns.items()):
            least, most = min(known) + key[2].distinct[0], max(known) + key[2].distinct[-1]
            if key[0] is region and least < span.stop and span.start <= most:
                del self.unknowns[key]

    def apply_log(self) -> None:
        groups: dict[tuple[Region, int, Offsets, int], list[Change]] = defaultdict(list)
        for change in self.log:
            groups[change.region, change.at, change.offsets, len(change.run)].append(change)
        self.log = []
        masks: dict[object, Cells] = {}
        for (region, at, offsets, length), changes in groups.items():
            gains = np.frombuffer(b"".join(change.run for change in changes), np.int64)
            matrix = Matrix(rows.Product(self.cells, tables.AND), gains.reshape(len(changes), -1))
            places = tuple((change.atom, change.guards) for change in changes)
            if (offsets, places) not in masks:
                masks[offsets, places] = np.array(
                    [self._hits(offsets, k, places) for k in offsets.distinct]
                )
            for offset, hits in zip(offsets.distinct, masks[offsets, places], strict=True):
                cells = region.cells[at + offset :][: length // CELL]
                cells[:] = rows.add(self.cells, [self.as_data(cells), matrix.combine(hits)])

    def _hits(
        self, offsets: Offsets, offset: int, places: Sequence[tuple[int, tuple[int, ...]]]
    ) -> list[int]:
        """For each change, the flag that it is made, and at this offset."""
        store, hits = self.cells, []
        table = tables.number(bytes(255 * (each == offset) for each in offsets.values))
        for atom, guards in places:
            hit = chosen = store.image(table, atom)
            for guard in guards:
                hit = hit if store.implies(chosen, guard) else store.conjoin(guard, hit)
            hits.append(hit)
        return hits
