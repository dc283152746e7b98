"""Inputs on which a function breaks its contract. The library runs in a child process (replay.py).

Each input is described so that anyone can make it again.
"""

import hashlib
import json
import mmap
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from oilproof.proofs.binary import matrices
from oilproof.proofs.binary.arithmetic import as_signed
from oilproof.proofs.binary.frames import rows_of
from oilproof.proofs.binary.image import Image
from oilproof.proofs.binary.values import Cells, Octets
from oilproof.proofs.foreign.findings import Access, Steering
from oilproof.proofs.foreign.records import IDENTITY, MOST_PADDING, Contract, Matrix
from oilproof.proofs.foreign.store import Store

_SECONDS = 60
_RANDOM_TRIALS = 3

Contents = dict[str, Cells]


@dataclass(frozen=True)
class Trial:
    """The contents of each buffer, with elements in the place of tables, and their description."""

    words: str
    given: Contents


def _stream(name: str, length: int) -> Cells:
    return np.frombuffer(hashlib.shake_256(name.encode()).digest(length), np.uint8).astype(np.int64)


def trials(contract: Contract) -> Iterator[Trial]:
    for byte in (0, 1):
        given = {b.name: np.full(b.length, byte) for b in contract.buffers}
        yield Trial(f"every byte is {byte}", given)
    for k in range(_RANDOM_TRIALS):
        given = {b.name: _stream(f"{b.name}{k}", b.length) for b in contract.buffers}
        yield Trial(f'each buffer is the SHAKE256 of its name and "{k}"', given)


class Witness:
    """`laid_out` puts the tables into the buffers that have them.

    `obstacle` says why the code has not run to its end here, once it has not.
    """

    def __init__(
        self,
        image: Image,
        contract: Contract,
        store: Store,
        laid_out: Callable[[Contents], Contents],
    ) -> None:
        self._image, self._contract, self._store, self._laid_out = image, contract, store, laid_out
        self.obstacle = ""

    def _replay(
        self, trial: Trial, offsets: Mapping[str, Callable[[int, int], int]] | None = None
    ) -> tuple[int, Contents] | int:
        """What is returned and the buffers, or else the signal that ends the process, if any.

        `offsets` place a buffer, from its length and the room between its guard pages.
        """
        buffers = {}
        for name, cells in self._laid_out(trial.given).items():
            room = (len(cells) + 4 * MOST_PADDING) // mmap.PAGESIZE * mmap.PAGESIZE + mmap.PAGESIZE
            offset = (offsets or {}).get(name, lambda *_: 2 * MOST_PADDING)(len(cells), room)
            buffers[name] = cells.astype(np.uint8).tobytes().hex(), offset, room
        calls = [
            (self._image.address(call.symbol), call.arguments) for call in self._contract.calls
        ]
        request = {"library": str(self._image.path.absolute()), "buffers": buffers, "calls": calls}
        command = [sys.executable, "-I", str(Path(__file__).with_name("replay.py"))]
        try:
            done = subprocess.run(
                command, input=json.dumps(request).encode(), capture_output=True, timeout=_SECONDS
            )
            returned, after = json.loads(done.stdout)
        except subprocess.TimeoutExpired:
            return 0
        except ValueError:
            return max(-done.returncode, 0)
        return returned, {n: np.array(list(bytes.fromhex(digits))) for n, digits in after.items()}

    def _completed(self, trial: Trial) -> tuple[int, Contents] | None:
        """A replay with room to spare. After one that fails, no other is tried."""
        if not self.obstacle:
            if not isinstance(outcome := self._replay(trial), int):
                return outcome
            self.obstacle = (signal.strsignal(outcome) if outcome else None) or "no answer"
        return None

    def fault(self, access: Access, misaligned: bool) -> str | None:
        """An input and a placement that the contract allows, on which the access faults."""
        buffer = next(b for b in self._contract.buffers if b.name == access.buffer)

        def offset(length: int, room: int) -> int:
            if misaligned:
                return 2 * MOST_PADDING + (0 if access.offset % access.size else buffer.align)
            last = (room - length - buffer.padding) // buffer.align * buffer.align
            return last if access.beyond > 0 else 0

        if misaligned:
            place = f"lies at {offset(0, 0) % 64} modulo 64"
        else:
            place = f"lies just {'before' if access.beyond > 0 else 'after'} an unmapped page"
        for trial in trials(self._contract):
            if not self._completed(trial):
                break
            if self._replay(trial, {buffer.name: offset}) == signal.SIGSEGV:
                return f"it faults when `{buffer.name}` {place} and {trial.words}"
        return None

    def leak(self, steering: Steering, inputs: Mapping[int, str]) -> str | None:
        """Two inputs with the same public buffers, on which an instruction goes different ways.

        `inputs` has the buffer of each family of atoms.
        """
        store, seen = self._store, dict[str, str]()
        cells, every = [steering.cell, *steering.guards], list(trials(self._contract))
        if not all(store.sources(cell) <= inputs.keys() for cell in cells):
            return None
        public = {b.name: every[-1].given[b.name] for b in self._contract.buffers if b.public}
        for trial in every:
            given = {first: (trial.given | public)[name].tolist() for first, name in inputs.items()}
            known: dict[int, int] = {}
            value, *guards = (store.value(cell, given, known) for cell in cells)
            if all(guards) and steering.offsets:
                seen.setdefault(
                    f"offset {steering.offsets[value]:#x} of {steering.region}", trial.words
                )
            elif all(guards):
                seen.setdefault("taken" if value else "not taken", trial.words)
            if len(seen) == 2:
                kept = f"; the public buffers are always as when {every[-1].words}" * bool(public)
                return "it is " + ", and ".join(f"{a} when {b}" for a, b in seen.items()) + kept
        return None

    def wrong_result(self, expected: Callable[[Contents], Contents]) -> list[str] | None:
        """`expected` gives each buffer as it should be afterwards, with -1 where it is free."""
        for trial in reversed(list(trials(self._contract))):
            if not (outcome := self._completed(trial)):
                break
            for name, due in expected(trial.given).items():
                if (wrong := (due != (got := outcome[1][name])) & (due >= 0) & (due < 256)).any():
                    at = int(wrong.argmax())
                    values = f"{got[at]:#04x} in the library and {due[at]:#04x} in Cryptol"
                    return [
                        f"counterexample: byte {at} of `{name}` is {values}, when {trial.words}"
                    ]
        return None

    def wrong_solution(self, exchanged: tuple[int, int] | None) -> list[str] | None:
        """Tries matrices that are known to be invertible or not. The first may be given."""
        contract, field = self._contract, self._store.field
        assert (equation := contract.solves)
        matrix, unknown = contract.reads[equation.matrix], contract.writes[equation.unknown]
        for words, square, invertible in self._squares(matrix.layout.sizes[0], exchanged):
            given = {b.name: np.zeros(b.length, np.int64) for b in contract.buffers}
            stored = field.packed(square if matrix.layout.kind == "Row" else square.T)
            rows_of(matrix.part, given[matrix.buffer])[:] = stored
            due = np.eye(len(square), dtype=np.uint8)
            if right := contract.reads.get(equation.right):
                rows_of(right.part, given[right.buffer])[:] = _stream("y", right.part.width)
                words += f', and `{equation.right}` is the SHAKE256 of "y"'
                due = self._columns(right, given)
            if not (outcome := self._completed(Trial(words, given))):
                break
            returned = outcome[0] % 256**equation.size
            found = [field.combination(x, square.T) for x in self._columns(unknown, outcome[1])]
            if returned != (equation.success if invertible else equation.failure):
                kind = "an invertible" if invertible else "a singular"
                fault = f"it returns {as_signed(returned, equation.size)} for {kind} matrix"
            elif invertible and not np.array_equal(found, due):
                side = "the identity" if equation.right == IDENTITY else f"`{equation.right}`"
                fault = f"`{equation.matrix}` times its `{equation.unknown}` is not {side}"
            else:
                continue
            shown = matrices.block(f"given `{equation.matrix}`", stored.astype(np.int64))
            return [f"counterexample: {fault}, when `{equation.matrix}` is {words}", *shown]
        return None

    def _columns(self, matrix: Matrix, contents: Contents) -> Octets:
        rows = rows_of(matrix.part, contents[matrix.buffer]).astype(np.uint8)
        elements = self._store.field.elements(rows)
        return elements.T if matrix.layout.kind == "Row" else elements

    def _squares(
        self, side: int, exchanged: tuple[int, int] | None
    ) -> Iterator[tuple[str, Octets, bool]]:
        field, identity = self._store.field, np.eye(side, dtype=np.uint8)
        if exchanged:
            order = np.arange(side)
            order[list(exchanged)] = exchanged[::-1]
            yield (
                "the identity with rows {} and {} exchanged".format(*exchanged),
                identity[order],
                True,
            )
        yield "the identity upside down", identity[::-1], True
        noise = (_stream("L", side * side) % field.order).astype(np.uint8).reshape(side, side)
        upper = np.triu(noise, 1) | np.diag(np.maximum(noise.diagonal(), 1))
        dense = np.array([field.combination(row, upper) for row in np.tril(noise, -1) | identity])
        words = 'the product of the triangles of the SHAKE256 of "L"'
        yield words, dense, True
        yield f"{words}, upside down", dense[::-1], True
        yield "the upper of those triangles, upside down", upper[::-1], True
        for k in dict.fromkeys((0, side // 2, side - 1)):
            yield f"the identity without its entry {k}", identity * (np.arange(side) != k), False
