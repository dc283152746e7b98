"""The machine, as a program that calls the library: with static variables, a heap, unknown
lengths, calls that may fail, and an account of where secrets may be left."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from functools import partial

import numpy as np
from iced_x86 import Instruction

from oilproof.proofs.binary import x86
from oilproof.proofs.binary.arithmetic import as_signed
from oilproof.proofs.binary.image import Image
from oilproof.proofs.binary.libc import IMPORTS
from oilproof.proofs.binary.machine import (
    ARGUMENTS,
    MNEMONICS,
    RAX,
    RSP,
    SAVED,
    Hook,
    Machine,
    Model,
    Step,
)
from oilproof.proofs.binary.memory import FIELD, MASK, WORD, Region, Value
from oilproof.proofs.binary.values import Cells, Stop
from oilproof.proofs.whole.paths import Amount, Path, amount, parts
from oilproof.proofs.whole.residue import TrackedMemory
from oilproof.proofs.whole.symbols import Symbols

StandIn = Callable[["Process"], Value | None]

# A call that a loop repeats may fail at so many of its first turns.
FAILING_TURNS = 2

_MOST_FUNCTIONS = 256


class Status(IntEnum):
    """`oilproof_status`, as oilproof.h documents it."""

    OK, INVALID_SIGNATURE, BAD_ARGUMENT, BAD_KEY_LENGTH, BAD_KEY, UNSUPPORTED_BACKEND = range(6)
    UNSUPPORTED_SOLVER, UNSUPPORTED_OPERATION, SIGNING_FAILED, RANDOM_FAILED = range(6, 10)
    LIBCRYPTO_FAILED, OUT_OF_MEMORY, POOL_EMPTY, POOL_FORKED = range(10, 14)


class Process(Machine):
    """`frames` has the address of each call that has not returned, and `ran` what has run.

    The rest belongs to one path. `failure` is the status that its first failed call should give,
    `published` has the flags that became public, and `apart` each message and its length.
    """

    memory: TrackedMemory

    def __init__(self, image: Image, symbols: Symbols, models: dict[str, Model]) -> None:
        super().__init__(image, symbols.store, x86.MODELS | models, IMPORTS, TrackedMemory(image))
        self.case = ""
        self._failing: dict[object, object] = {}
        self._functions: dict[str, int] = {}
        self.symbols = symbols
        self.frames: list[int] = []
        self.ran: set[str] = set()
        self.stand_ins: dict[str, Hook] = {}
        self._unknowns: dict[str, int] = {}
        self._hooks: Mapping[int, Hook] = {}
        self.begin(Path())

    def begin(self, path: Path) -> None:
        """Starts a path, with the library just loaded."""
        self.path, self.faults, self.failure = path, False, Status.OK
        self.regions: dict[int, Region] = {}
        self.published: set[int] = set()
        self.apart: list[tuple[int, int]] = []
        self._turns: Counter[tuple[int, ...]] = Counter()
        self._all_fail: bool | None = None
        self.memory.begin(path)
        self.handles("a function", _MOST_FUNCTIONS)

    def hook(self, stand_in: StandIn) -> Hook:
        return lambda _: stand_in(self)

    def provide(self, imports: Mapping[str, StandIn]) -> None:
        """Gives these functions of other libraries their models."""
        for cells, name in self.memory.imports.items():
            if name in imports:
                self._imports[self._entries[cells]] = self.hook(imports[name])

    def function(self, name: str, stand_in: StandIn) -> int:
        """The address of a function outside the library."""
        place = self._functions.setdefault(name, len(self._functions))
        address = self.memory.base("a function") + place
        self._imports[address] = self.hook(stand_in)
        return address

    def region(self, name: str, cells: Cells, writable: bool = False, alignment: int = 1) -> Region:
        """New memory, which lasts until it is freed or the path ends."""
        made = Region(name, self.memory.base(name), cells, writable, alignment)
        self.regions[made.base] = self.memory.regions[made.base >> FIELD] = made
        return made

    def handles(self, name: str, count: int) -> int:
        """The first of some addresses that are not NULL, and at which nothing may be read."""
        region = self.region(name, np.zeros(count, np.int64))
        region.holes = [range(count)]
        return region.base

    def run(self, symbol: str, *arguments: Value) -> Value:
        """Calls an exported function. Only code that every x86-64 has may run."""
        self.frames[:] = [0]
        self.memory.start_call()
        try:
            result = self.call(symbol, arguments, list(self.regions.values()), self.stand_ins)
        finally:
            self.ran |= self.functions()
        x86.check_features(self, "portable")
        self.memory.end_call()
        return result

    def call_back(self, function: int, arguments: Sequence[Value], frame: int) -> Value:
        """From a stand-in, whose own frame has at most so many bytes, calls into the library."""
        registers, pointer = self.registers, self.stack_pointer()
        kept, marks = [registers[r] for r in SAVED], [self.memory.opaque() for _ in SAVED]
        self._clobber()
        for register, value in (
            *zip(SAVED, marks, strict=True),
            *zip(ARGUMENTS, arguments, strict=False),
        ):
            registers[register] = value
        self.set_stack(pointer - frame)
        self.push(back := self.memory.base("caller") + 1)
        self.frames.append(0)
        self._run(function, back, self._hooks, None)
        if registers[RSP] != pointer - frame or [registers[r] for r in SAVED] != marks:
            raise Stop("a try does not restore its caller's registers")
        self.set_stack(pointer)
        self.memory.soil_below(pointer)
        for register, value in zip(SAVED, kept, strict=True):
            registers[register] = value
        return registers[RAX]

    def _run(
        self, at: int, end: int, hooks: Mapping[int, Hook], watch: Callable[[int], None] | None
    ) -> None:
        if len(self.frames) == 1:
            # What the program left in the other registers is no secret of this call.
            for register, value in enumerate(self.registers):
                if isinstance(value, tuple) and min(value) == max(value) < 0:
                    self.registers[register] = self.memory.opaque()
        self._hooks = hooks
        super()._run(at, end, hooks, watch)

    def _stand_in(self, hook: Hook) -> int:
        back = super()._stand_in(hook)
        self.frames.pop()
        return back

    def _model(self, instruction: Instruction) -> Step:
        name = MNEMONICS[instruction.mnemonic]
        if name in ("cmpxchg", "xchg") and instruction.memory_base:
            return self.models[f"atomic {name}"](self, instruction)
        step, frames = super()._model(instruction), self.frames
        if name not in ("call", "ret"):
            return step
        note: Callable[[], object] = (
            partial(frames.append, instruction.ip) if name == "call" else frames.pop
        )
        return lambda: (step(), note())[0]

    def stack_pointer(self) -> int:
        return self.concrete(self.registers[RSP], "the stack pointer")

    def uses_stack(self, size: int) -> None:
        """The function that is being stood in for may leave secrets in so much stack."""
        self.memory.soil(self.stack_pointer(), size)

    def number(self, index: int, size: int = 8) -> int:
        """An argument that must be a known number."""
        value = self.memory.join(self.memory.split(self.registers[ARGUMENTS[index]], size))
        if isinstance(value, tuple) or value > WORD:
            raise Stop("an argument that should be a known number is not")
        return value

    def value_of(self, number: Amount) -> int:
        """An integer, as a register holds it."""
        constant, multiples = parts(number)
        bases = (self._unknowns.setdefault(name, self.memory.base(name)) for name in multiples)
        return sum(map(int.__mul__, bases, (k & WORD for k in multiples.values())), constant & WORD)

    def number_in(self, value: Value) -> Amount | None:
        """The integer that a register holds, if it is no address and no data."""
        if isinstance(value, tuple) or value <= WORD:
            return None if isinstance(value, tuple) else value
        multiples = {name: value // base & WORD for name, base in self._unknowns.items()}
        number = amount(
            as_signed(value & WORD), {name: as_signed(k) for name, k in multiples.items()}
        )
        return number if self.value_of(number) & MASK == value else None

    def fails(self, name: str, status: Status) -> bool:
        """Whether this call of a function outside the library fails.

        Each chain of calls may lead to a failure, on the first path that takes it so often. After
        that all the other calls succeed, or all of them fail.
        """
        if not self.faults:
            return False
        if self.failure:
            if self._all_fail is None:
                self._all_fail = bool(self.path.choose("every later call fails"))
            return self._all_fail
        self._turns[chain := tuple(self.frames)] += 1
        turn, place = self._turns[chain], (self.case, self.path.place())
        if turn <= FAILING_TURNS and self._failing.setdefault((chain, turn), place) == place:
            self.failure = status if self.path.choose(f"{name} fails") else Status.OK
        return bool(self.failure)

    def publish(self, flag: int, usual: bool, otherwise: str) -> bool:
        """The value of a flag that the code makes public. If it is open, each gets a path."""
        if flag < 256:
            return bool(flag)
        if negated := (opposite := self.domain.xor(flag, 255)) in self.path.facts:
            flag = opposite
        self.published.add(flag)
        return self.path.decide(flag, usual, otherwise) != negated

    def secret(self, length: int) -> Cells:
        """Bytes that may be secret, and are equal to no others."""
        self._turns[()] += 1
        return self.symbols.fresh(("anything", self._turns[()]), length)

    def words(self, *values: Value) -> Cells:
        """The cells of some values of 8 bytes."""
        return np.array([cell for value in values for cell in self.memory.split(value, 8)])
