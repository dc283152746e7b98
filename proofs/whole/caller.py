"""A program that uses one set, on one path: its arguments, and what must hold after any call."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from oilproof.parameters import Scheme
from oilproof.proofs.binary import tables
from oilproof.proofs.binary.image import Image
from oilproof.proofs.binary.machine import NO_VALUE, RDI
from oilproof.proofs.binary.memory import WORD, Region, Value
from oilproof.proofs.binary.terms import LANE_BITS
from oilproof.proofs.binary.values import UNDEFINED, Cells, Stop, unary
from oilproof.proofs.contracts import Contract
from oilproof.proofs.whole import instructions, lemmas, retries, vaes
from oilproof.proofs.whole.evaluator import force
from oilproof.proofs.whole.kernels import Kernels
from oilproof.proofs.whole.keystream import Keystream
from oilproof.proofs.whole.libcrypto import Libcrypto
from oilproof.proofs.whole.paths import Path, amount
from oilproof.proofs.whole.primitives import Text
from oilproof.proofs.whole.process import Process, Status
from oilproof.proofs.whole.residue import may_be_secret
from oilproof.proofs.whole.specification import Unfinished
from oilproof.proofs.whole.symbols import BLOCK
from oilproof.proofs.whole.system import System, Wiping

LONGEST = WORD >> 1
_MOST_ITEMS = 512
_MESSAGE_BYTES = 24


@dataclass(frozen=True)
class NewPool:
    """Its address, its memory and what a fork wipes of that, the library's statics, its key, and
    where it counts its tokens."""

    address: int
    heap: list[tuple[str, Region]]
    wiped: set[int]
    statics: Cells
    sk: Cells
    counter: int


class Subject:
    """One set of one library, and what the paths of one operation share and leave to be proved.

    `called` has the contracts that they used, `counted` the lengths given to `oilproof_count`, and
    `runs` those of our own keystream. `statics` are the library's variables as a call that
    succeeded has left them, and `pools` has a pool for each depth of the solver and kind of system.
    """

    def __init__(
        self,
        image: Image,
        scheme: Scheme,
        listed: Sequence[Contract],
        kernels: Kernels,
    ) -> None:
        self.scheme, self.specification = scheme, (specification := kernels.specification)
        self.process = process = Process(image, specification.symbols, instructions.MODELS)
        self.called: set[Contract] = set()
        self.counted: set[int] = set()
        self.runs: set[tuple[int, int]] = set()
        self.retried = False
        self.backend = process.memory.opaque()[:4]
        self.pools: dict[tuple[int, Wiping], NewPool] = {}
        self.statics: Cells | None = None
        self.retries = retries.Retries(process, specification)
        self.table = kernels.table(process, listed, self.called)
        name = process.region("the name", np.array([*scheme.name.encode(), 0]))
        self.address = process.concrete(process.run("oilproof_find", name.base), "a set")
        if not self.address:
            raise Stop(f"the library has no set {scheme.name}")
        process.ran.clear()


@dataclass(frozen=True)
class Message:
    """The members of an oilproof_message, and its value in the Cryptol."""

    members: tuple[int, int, int]
    text: Text


class Caller:
    """`expected` runs the Cryptol of the current call, for the induction on its tries."""

    def __init__(self, subject: Subject, path: Path) -> None:
        self.subject, self.path, self.scheme = subject, path, subject.scheme
        self.process, self.specification = subject.process, subject.specification
        self.symbols = subject.specification.symbols
        self.restart()

    def restart(self) -> None:
        """The library is just loaded, and nothing is allocated."""
        process, path = self.process, self.path
        process.begin(path)
        self.specification.path = path
        self.system, self.crypto = System(process), Libcrypto(process)
        self.keystream = Keystream(process, self.subject.runs)
        self.expected: Callable[[], object] = lambda: None
        self.has_backend = True
        self._table = process.region("the kernels", self.subject.table, alignment=8).base
        process.provide(self.system.functions() | self.crypto.functions())
        process.stand_ins = {
            "oilproof_kernels_of": process.hook(self._kernels_of),
            "oilproof_keystream_of": process.hook(self._keystream_of),
            vaes.SCHEDULE: process.hook(self.keystream.schedule),
            "oilproof_count": process.hook(self._count),
            "oilproof_retry": process.hook(self._retry),
            "oilproof_publish": process.hook(self._publish),
        }

    def _require_backend(self, process: Process) -> None:
        if process.memory.split(process.registers[RDI], 4) != self.subject.backend:
            raise Stop("the back end is not the one that was asked for")

    def _kernels_of(self, process: Process) -> int:
        self._require_backend(process)
        return self._table * self.has_backend

    def _keystream_of(self, process: Process) -> int:
        self._require_backend(process)
        return self.keystream.address(process)

    def _count(self, process: Process) -> None:
        out, last, blocks = process.argument(0), process.argument(1), process.number(2)
        if last - blocks * BLOCK < out < last + BLOCK or not blocks:
            raise Stop("oilproof_count is given buffers that overlap, or nothing to count")
        process.uses_stack(lemmas.COUNT_STACK_BYTES)
        self.subject.counted.add(blocks)
        counter = process.memory.view(last, BLOCK, True)
        first = self.symbols.successor(self.symbols.to_elements(counter), 1)
        counters = self.symbols.bytes_from(first, blocks * BLOCK)
        process.memory.view(out, blocks * BLOCK, True)[:], counter[:] = counters, counters[-BLOCK:]

    def _retry(self, process: Process) -> int:
        self.subject.retried = True
        return self.subject.retries.call(self.crypto, self.system, self.expected)

    def _publish(self, process: Process) -> Value:
        """The real function runs, on the value that its argument has on this path."""
        (cell,) = process.memory.split(process.registers[RDI], 1)
        if cell > 255:
            store = self.symbols.store
            table, atom = store.view(cell)
            entries = tables.entries(table)
            low, *high = sorted(set(entries[::255] if store.is_flag(atom) else entries))
            if len(high) != 1:
                raise Stop("more than one bit is published")
            is_high = store.apply(unary(lambda value: -(value in high)), cell)
            cell = high[0] if process.publish(is_high, False, "a published bit is set") else low
        function = process.memory.library.base + process.image.address("oilproof_publish")
        return process.call_back(function, [(cell, 0, 0, 0, *NO_VALUE[4:])], 0)

    def warm(self) -> None:
        """Earlier calls have fetched what the operation needs."""
        if self.subject.statics is not None:
            self.process.memory.statics[:] = self.subject.statics

    def struct(self, name: str, *members: Value) -> int:
        return self.process.region(name, self.process.words(*members), alignment=8).base

    def config(self, depth: int = 0, scheme: int | None = None) -> int:
        """An oilproof_config for any back end."""
        members = (*self.subject.backend, *depth.to_bytes(4, "little"))
        return self.struct("`config`", self.subject.address if scheme is None else scheme, members)

    def generator(self) -> int:
        draw = self.process.function("draw", self.system.draw)
        return self.struct("`random`", draw, self.process.memory.base("the generator's state"))

    def output(self, name: str, length: int) -> Region:
        return self.process.region(f"`{name}`", self.symbols.fresh(("old", name), length), True)

    def message(self, item: int = 0, streamed: bool = False) -> Message:
        """A message of any length, of which no byte may be read. Several are each not empty."""
        elements, process = self.symbols.unknown(("message", item), 1), self.process
        start = process.handles("the message", _MOST_ITEMS) + item
        least, most = (1, LONGEST >> 16) if item else (0, LONGEST)
        self.path.unknown("length", least, most)
        length = process.value_of(amount(0, {"length": max(item, 1)}))
        self.crypto.messages[start, length] = elements
        process.apart.append((start, length))
        message = Message((start, length, 0), Text(elements))
        return self._streamed(message) if streamed else message

    def _streamed(self, message: Message) -> Message:
        """The library's stream of a message, between an empty piece and one more byte."""
        process, last = self.process, self.symbols.fresh("the last byte", 1)
        stream = process.region("the stream", np.full(_MESSAGE_BYTES, UNDEFINED), True, 8).base
        pieces = (0, 0), message.members[:2], (process.region("a piece", last).base, 1)
        statuses = [process.run("oilproof_message_start", stream, self.subject.address)]
        statuses += [process.run("oilproof_message_add", stream, *piece) for piece in pieces]
        for status in statuses:
            self.require_status(self._status(status), Status.OK)
        start, length, context = (
            process.concrete(process.memory.read(stream + at, 8), "a member of a stream")
            for at in range(0, _MESSAGE_BYTES, 8)
        )
        elements = np.concatenate([message.text.elements, self.symbols.to_elements(last)])
        return Message((start, length, context), Text(elements))

    def call(
        self, symbol: str, *arguments: Value, faults: bool = False, keeps: bool = False
    ) -> int:
        """The status. The call may keep memory only if it `keeps`, and must leave no secret."""
        process, system = self.process, self.system
        process.faults = faults
        heap, contexts = set(system.heap), dict(self.crypto.contexts)
        result = process.run(symbol, *arguments)
        process.faults = False
        if (
            system.locks
            or self.crypto.contexts != contexts
            or not (keeps or heap == set(system.heap))
        ):
            raise Stop(f"{symbol} keeps a lock, memory or a context, or changes a message's stream")
        if system.keeps_secrets:
            self._require_wiped(symbol)
        return self._status(result)

    def _status(self, result: Value) -> int:
        status = self.process.memory.join(self.process.memory.split(result, 4))
        return status if isinstance(status, int) and status <= WORD else UNDEFINED

    def _require_wiped(self, symbol: str) -> None:
        memory, symbols = self.process.memory, self.symbols
        if soiled := memory.soiled():
            place = f"{soiled.start} to {soiled.stop} bytes below its caller"
            raise Stop(f"{symbol} may leave secrets on the stack, from {place}")
        public = symbols.bytes_from(self.zero_keystream(), 1)[0]
        if (
            memory.statics[may_be_secret(memory.statics)] >> LANE_BITS != public >> LANE_BITS
        ).any():
            raise Stop(f"{symbol} leaves a secret in a static variable")

    def zero_keystream(self) -> int:
        """Every DRBG starts from it, so the library keeps it."""
        return self.symbols.keystream(self.symbols.constant(0, 256), self.symbols.constant(0, 128))

    def finished(self) -> object:
        """The value of `expected`, once the code has returned and can make no more tries."""
        while True:
            try:
                return self.expected()
            except Unfinished as search:
                retries.give_up(self.specification, search.tries, 1)

    def signed(self, operation: str, *arguments: object) -> Cells | None:
        """The bytes of the Cryptol's signature, or None if it makes none."""
        specification = self.specification
        signature, made = specification.value(self.scheme, operation, *arguments)
        if not specification.holds(force(made)):
            return None
        return specification.elements(signature, self.scheme.signature_bytes)

    def bytes_value(self, cells: Cells) -> Cells:
        """Bytes, as the Cryptol takes them. Equal ones are one object."""
        return self.symbols.to_elements(cells, rows=True)

    def require_status(self, found: int, due: int) -> None:
        if found != due:
            name = Status(found).name if found in set(Status) else "no status"
            raise Stop(f"the result is {name} where it should be {Status(due).name}")

    def require(self, output: Region, due: Cells | int, what: str) -> None:
        """An output must be these elements, or zeros for 0."""
        cells, each = output.cells, self.symbols.per_byte
        if cells.min(initial=0) >= 0 and not isinstance(due, int):
            wrong = (self.symbols.to_elements(cells) != due).reshape(-1, each).any(axis=1)
        else:
            wrong = cells != 0 if isinstance(due, int) else cells < 0
        if wrong.any():
            raise Stop(f"byte {wrong.argmax()} of {output.name} is not shown to be {what}")

    def blame(self) -> str:
        """The first hash or keystream of the code that the Cryptol does not have, if any."""
        known = self.specification.outputs | {self.zero_keystream() >> LANE_BITS}
        for family, frames in self.crypto.outputs.items() if self.path.specified else ():
            if family not in known:
                places = ", from ".join(
                    map(self.process.image.describe, filter(None, frames[:0:-1][:3]))
                )
                return f"\nlibcrypto was first handed other bytes than the Cryptol's by {places}"
        return ""
