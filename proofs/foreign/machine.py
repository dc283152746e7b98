"""The machine for other people's code. It follows both sides of a branch on data."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from iced_x86 import Instruction, OpKind

from oilproof.proofs.binary import libc, machine, x86
from oilproof.proofs.binary.image import Image
from oilproof.proofs.binary.machine import RSP, Hook, number, operand_size
from oilproof.proofs.binary.memory import Value
from oilproof.proofs.binary.values import Cells, Stop
from oilproof.proofs.foreign import instructions
from oilproof.proofs.foreign.findings import Findings
from oilproof.proofs.foreign.indexed import IndexedMemory, memory_of
from oilproof.proofs.foreign.paths import Fork, Path
from oilproof.proofs.foreign.placement import Placement
from oilproof.proofs.foreign.records import Call
from oilproof.proofs.foreign.store import Store

_MOST_PATHS = 16
_MOST_FORKS = 5000


IMPORTS: dict[str, Hook] = {
    **libc.IMPORTS,
    "malloc": lambda m: memory_of(m).allocate(16, m.argument(0)),
    "aligned_alloc": lambda m: memory_of(m).allocate(m.argument(0), m.argument(1)),
    "free": lambda m: memory_of(m).free(m.argument(0)),
}


class Declined(Exception):
    """A hook has changed nothing, and asks for the code of the function at `symbol` to run."""

    def __init__(self, symbol: str) -> None:
        self.symbol = symbol


@dataclass(frozen=True)
class Outcome:
    """The buffers after some calls, and what the first has returned."""

    contents: dict[str, Cells]
    returned: Value


class Machine(machine.Machine):
    """`ran` has the functions that all runs so far have run through."""

    memory: IndexedMemory

    def __init__(self, image: Image, store: Store) -> None:
        memory = IndexedMemory(image, store, lambda: self.at)
        models = x86.MODELS | instructions.models(self._fork)
        super().__init__(image, store, models, IMPORTS, memory)
        self.ran: set[str] = set()
        self._waiting: Fork | None = None
        self._end = 0

    def outcomes(
        self,
        calls: Sequence[Call],
        contents: Mapping[str, Cells],
        written: set[str],
        hooks: Mapping[str, Hook] | None = None,
    ) -> Iterator[Outcome]:
        """One for each placement of the buffers that the code can tell from the others."""
        memory = self.memory
        memory.findings, memory.placement = Findings(), Placement()
        while True:
            memory.log, memory.watched, memory.unknowns = [], {}, {}
            regions, returned = memory.begin(contents, written), []
            for call in calls:
                arguments = [regions[a].base if isinstance(a, str) else a for a in call.arguments]
                try:
                    returned.append(self.call(call.symbol, arguments, [*regions.values()], hooks))
                finally:
                    self.ran |= self.functions()
                memory.apply_log()
            yield Outcome({n: r.cells[: r.size] for n, r in regions.items()}, returned[0])
            if not memory.placement.advance():
                return

    def writer(self, instruction: Instruction, operand: int = 0) -> Callable[[Value], None]:
        """After a write to part of a register, code may shift the rest along and mask it off."""
        write, size = super().writer(instruction, operand), operand_size(instruction, operand)
        if size >= 4 or instruction.op_kind(operand) != OpKind.REGISTER:
            return write
        index = number(instruction.op_register(operand))

        def write_part(value: Value) -> None:
            write(value)
            if isinstance(cells := self.registers[index], tuple) and min(cells[size:]) < 0:
                rest = self.memory.as_data(np.array(cells[size:]))
                self.registers[index] = (*cells[:size], *rest.tolist())

        return write_part

    def _stand_in(self, hook: Hook) -> int:
        back = self.memory.read(self.concrete(self.registers[RSP], "the stack pointer"), 8)
        try:
            return super()._stand_in(hook)
        except Declined as declined:
            self.push(back)
            start = self.memory.library.base + self.image.address(declined.symbol)
        self._visited.add(start)
        for address, step in self._blocks.get(start) or self._compile(start):
            self.at = address
            target = step()
        assert target is not None
        return target

    def _fork(self, condition: int, taken: int, on: int) -> int:
        """Where a branch on data goes, if the path has settled that. If not, the run pauses."""
        guards = self.memory.guards
        if condition == 255 or condition in guards:
            return taken
        if condition == 0 or self.domain.xor(condition, 255) in guards:
            return on
        self.memory.steer(condition)
        self._waiting = Fork(condition, taken, on, self.flags)
        return self._end

    def _run(
        self, at: int, end: int, hooks: Mapping[int, Hook], watch: Callable[[int], None] | None
    ) -> None:
        """Each side of a branch runs to its next one. The path at the oldest condition goes on."""
        memory, run = self.memory, super()._run
        self._end, self._waiting, memory.guards = end, None, frozenset()
        run(at, end, hooks, watch)
        if self._waiting is None:
            return
        paths, ages = [Path.of(self, memory, self._waiting)], dict[int, int]()

        def age(fork: Fork) -> int:
            question = min(fork.condition, self.domain.xor(fork.condition, 255))
            return ages.setdefault(question, len(ages))

        for _ in range(_MOST_FORKS):
            waiting = [(age(p.fork), k, p.fork) for k, p in enumerate(paths) if p.fork]
            if not waiting or len(paths) > _MOST_PATHS:
                break
            _, index, fork = min(waiting)
            path, opposite = paths.pop(index), self.domain.xor(fork.condition, 255)
            for guard, target in ((fork.condition, fork.taken), (opposite, fork.on)):
                path.resume(self, memory, guard)
                self._waiting = None
                run(target, end, hooks, watch)
                self._arrive(paths, Path.of(self, memory, self._waiting))
        if len(paths) > 1 or paths[0].fork or paths[0].guards:
            raise Stop("the sides of its branches on data do not come together again")
        paths[0].resume(self, memory)

    def _arrive(self, paths: list[Path], path: Path) -> None:
        for index, other in enumerate(paths):
            if both := path.merged(other, self.memory):
                del paths[index]
                return self._arrive(paths, both)
        paths.append(path)
