"""The state of a machine on one side of a branch on data, and how two such states become one."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from oilproof.proofs.binary.machine import NO_FLAGS, RSP, Flags, Machine
from oilproof.proofs.binary.memory import Region, Value
from oilproof.proofs.binary.values import UNDEFINED, Cells, pack, unpack
from oilproof.proofs.foreign.indexed import Change, IndexedMemory


@dataclass(frozen=True)
class Fork:
    """A branch that goes to `taken` where its condition is 255, and else `on`."""

    condition: int
    taken: int
    on: int
    flags: Flags


@dataclass(frozen=True)
class Path:
    """It holds where each of `guards` is 255, and waits at a `fork` or else has returned."""

    fork: Fork | None
    guards: frozenset[int]
    registers: list[Value]
    vectors: list[bytes]
    regions: dict[int, Region]
    stacks: list[Region]
    contents: dict[Region, tuple[int, Cells]]
    log: list[Change]
    watched: dict[Region, set[range]]

    @classmethod
    def of(cls, machine: Machine, memory: IndexedMemory, fork: Fork | None) -> Self:
        writable = (region for region in memory.regions.values() if region.writable)
        return cls(
            fork,
            memory.guards,
            list(machine.registers),
            list(machine.vectors),
            dict(memory.regions),
            list(memory.stacks),
            {region: (region.low, region.cells[region.low :].copy()) for region in writable},
            list(memory.log),
            {region: set(spans) for region, spans in memory.watched.items()},
        )

    def resume(self, machine: Machine, memory: IndexedMemory, guard: int | None = None) -> None:
        machine.registers[:], machine.vectors[:] = self.registers, self.vectors
        machine.flags = self.fork.flags if self.fork else NO_FLAGS
        for stack in memory.stacks:
            stack.cells[stack.low :], stack.low = UNDEFINED, stack.size
        memory.regions.clear()
        memory.regions.update(self.regions)
        for region, (low, cells) in self.contents.items():
            region.low, region.cells[low:] = low, cells
        memory.stacks[:], memory.log, memory.unknowns = self.stacks, list(self.log), {}
        memory.watched = {region: set(spans) for region, spans in self.watched.items()}
        memory.guards = self.guards | {guard} if guard else self.guards

    def merged(self, other: "Path", memory: IndexedMemory) -> "Path | None":
        """One path for two that wait at the same place, and differ in one guard.

        After a return, nothing is kept of the vector registers and the stack.
        """
        store, own, others = memory.cells, self.guards - other.guards, other.guards - self.guards
        places = [p.fork and (p.fork.condition, p.fork.taken, p.fork.on) for p in (self, other)]
        if (
            places[0] != places[1]
            or (self.registers[RSP], self.regions) != (other.registers[RSP], other.regions)
            or any(low != other.contents[region][0] for region, (low, _) in self.contents.items())
            or len(own) != 1
            or {store.xor(guard, 255) for guard in own} != others
        ):
            return None
        (guard,), (opposite,) = own, others

        def cell(a: int, b: int) -> int:
            return a if a == b else store.choose(guard, a, b)

        def value(a: Value, b: Value) -> Value:
            return (
                a
                if a == b
                else memory.join(tuple(map(cell, memory.split(a, 8), memory.split(b, 8))))
            )

        def run(a: bytes, b: bytes) -> bytes:
            if not self.fork:
                return pack([UNDEFINED] * 32)
            return a if a == b else pack(map(cell, unpack(a), unpack(b)))

        contents = {}
        for region, (low, cells) in self.contents.items():
            theirs, both = other.contents[region][1], cells.copy()
            differ = np.flatnonzero(cells != theirs)
            pairs = cells[differ].tolist(), theirs[differ].tolist()
            is_dead = not self.fork and region in self.stacks
            both[differ] = UNDEFINED if is_dead else list(map(cell, *pairs))
            contents[region] = low, both
        both_logs = enumerate(zip(self.log, other.log, strict=False))
        shared = next((k for k, (a, b) in both_logs if a != b), min(len(self.log), len(other.log)))
        log = self.log[:shared]
        for changes, added in ((self.log, guard), (other.log, opposite)):
            log += [change._replace(guards=(*change.guards, added)) for change in changes[shared:]]
        watched = self.watched.keys() | other.watched.keys()
        return replace(
            self,
            fork=self.fork and replace(self.fork, flags=NO_FLAGS),
            guards=self.guards - own,
            registers=list(map(value, self.registers, other.registers)),
            vectors=list(map(run, self.vectors, other.vectors)),
            contents=contents,
            log=log,
            watched={r: self.watched.get(r, set()) | other.watched.get(r, set()) for r in watched},
        )
