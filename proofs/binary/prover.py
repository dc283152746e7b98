"""Proves that a kernel's machine code equals its Cryptol, in characteristic 2.

The code runs on symbolic bytes, and the Cryptol's term is evaluated on the same ones. A call of a
leaf is replaced by the leaf's summary, and a call of `eliminate` by its sealed contract. Each such
step leaves a *lemma*: the callee at exactly those sizes, which is then proved in the same way.
"""

import gc
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import repeat

import numpy as np

from oilproof.backends import BACKENDS
from oilproof.errors import BadInput
from oilproof.proofs import contracts
from oilproof.proofs.binary import counterexample, frames, meaning, x86
from oilproof.proofs.binary.depth import Depth
from oilproof.proofs.binary.export import Specification
from oilproof.proofs.binary.image import Image
from oilproof.proofs.binary.machine import NO_VALUE, RAX, RSP, Hook, Machine
from oilproof.proofs.binary.marked import SEALED
from oilproof.proofs.binary.memory import Value
from oilproof.proofs.binary.rows import Product
from oilproof.proofs.binary.summaries import SUMMARIES, Leaf
from oilproof.proofs.binary.terms import Store
from oilproof.proofs.binary.values import UNDEFINED, Cells, Stop, constant, unpack
from oilproof.proofs.contracts import KERNELS, Contract
from oilproof.proofs.report import PROVED, REFUTED, UNKNOWN

# The store starts afresh once it holds about this many bytes, but not between the back ends of
# one kernel, which share most of their values.
_STORE_BYTES = 300 << 20

_REPLACED = (*SUMMARIES, *(name for name in SEALED if name in KERNELS))


@dataclass(frozen=True)
class Verdict:
    """`symbols` are the functions whose code the proof and its lemmas ran through.

    `stack` is the most bytes that a proved function and its callees touch below their caller.
    `cause` is the name and the verdict of the deepest lemma that has failed.
    """

    status: str
    symbols: frozenset[str] = frozenset()
    detail: str = ""
    stack: int = 0
    cause: "tuple[str, Verdict] | None" = None


def blame(symbols: frozenset[str], callee: Contract, lemma: Verdict) -> Verdict:
    """The verdict on the caller of a lemma that has failed."""
    name, deepest = cause = lemma.cause or (callee.name, lemma)
    return Verdict(UNKNOWN, symbols, f"it calls {name}: {deepest.detail}", cause=cause)


class Prover:
    """Proofs about one library over one field. They share their lemmas."""

    def __init__(self, image: Image, specification: Specification) -> None:
        self.image, self.specification = image, specification
        self.lemmas: dict[str, Verdict] = {}
        self._callees: dict[tuple[str, str, bytes], Contract] = {}
        self._last: object = None
        self._renew()

    def _renew(self) -> None:
        self.store = Store()
        self._product = Product(self.store, self.specification.product)
        self.machine = x86.machine(self.image, self.store)
        self._scalars: dict[int, int] = {}
        self._given: tuple[Cells, Cells] | None = None
        self._specified: dict[object, list[Cells]] = {}

    def prove(self, contract: Contract) -> Verdict:
        """Whether the contract holds for all inputs."""
        if self.store.size > _STORE_BYTES and self._last != (contract.kernel, contract.sizes):
            self._renew()
            gc.collect()
        self._last = (contract.kernel, contract.sizes)
        if contract.kernel in SEALED:
            return self._lemma(contract)
        return self._prove(contract, self._by_cryptol)

    def _lemma(self, contract: Contract) -> Verdict:
        if (name := contract.name) not in self.lemmas:
            self.lemmas[name] = Verdict(UNKNOWN, detail="it calls itself")
            try:
                expected = self._by_cryptol if contract.kernel in SEALED else self._by_summary
                self.lemmas[name] = self._prove(contract, expected)
            except BaseException:
                del self.lemmas[name]
                raise
        return self.lemmas[name]

    def _prove(
        self, contract: Contract, expected: Callable[[Contract, list[Cells]], list[Cells]]
    ) -> Verdict:
        callees: dict[int, Contract] = {}
        depth = self.machine.depth = Depth()
        try:
            symbols, wrong, mismatch = self._compare(contract, expected, callees)
        except Stop as stop:
            return Verdict(UNKNOWN, frozenset(self.machine.functions()), str(stop))
        stack = depth.bytes
        # A lemma that has failed before settles the matter soonest.
        for callee in sorted(callees.values(), key=lambda c: c.name not in self.lemmas):
            lemma = self._lemma(callee)
            symbols |= lemma.symbols
            if lemma.status != PROVED:
                return blame(symbols, callee, lemma)
            stack = max(stack, depth.calls[id(callee)] + lemma.stack)
        if not wrong and 0 < contract.stack < stack:
            bound = f"proofs/contracts/stack.py allows {contract.stack}, and no more is wiped"
            return Verdict(UNKNOWN, symbols, f"it may touch {stack} bytes of stack, but {bound}")
        if not wrong:
            return Verdict(PROVED, symbols, stack=stack)
        # The code is now known to stay within its buffers, so it is safe to run.
        refuted, evidence = counterexample.search(self.image, self.specification, contract)
        return Verdict(REFUTED if refuted else UNKNOWN, symbols, f"{mismatch}\n{evidence}")

    def _compare(
        self,
        contract: Contract,
        expected: Callable[[Contract, list[Cells]], list[Cells]],
        callees: dict[int, Contract],
    ) -> tuple[frozenset[str], bool, str]:
        """The functions that ran, whether a byte is not the expected one, and which."""
        arguments = [self.store.atoms(b.name, b.input_bytes) for b in contract.buffers]
        found = self._contents(contract, arguments)
        wanted = [cells.copy() for cells in found]
        hooks = self._hooks(contract, callees)
        flag = frames.run(self.machine, contract, found, hooks)
        symbols = frozenset(self.machine.functions())
        results = expected(contract, frames.input_rows(contract, arguments))
        frames.deliver(contract, wanted, results)
        flags = (flag, int(results[-1][0]) if contract.flag else UNDEFINED)
        if not (place := frames.difference(contract, found, wanted, flags)):
            return symbols, False, ""
        writer = self._last_writer(contract, self._contents(contract, arguments), hooks, place)
        return symbols, True, f"{place.name} is not shown to be the specified value; {writer}"

    def _contents(self, contract: Contract, arguments: Sequence[Cells]) -> list[Cells]:
        contents, self._given = [], None
        for buffer, cells in zip(contract.buffers, arguments, strict=True):
            if buffer.multipliers:
                # No caller is asked for multipliers in the gaps between the parts.
                table = self._real_multipliers(buffer.multipliers, cells).reshape(len(cells), -1)
                self._given = cells, table
                cells = np.where(
                    frames.within(buffer.inputs, len(cells))[:, None], table, UNDEFINED
                )
            contents.append(cells.flatten())
        return contents

    def _last_writer(
        self,
        contract: Contract,
        contents: list[Cells],
        hooks: dict[str, Hook],
        place: frames.Difference,
    ) -> str:
        """Runs the code again, to see which instruction last changes a byte."""
        machine = self.machine

        def current() -> int:
            if place.buffer == frames.FLAG:
                return machine.memory.split(machine.registers[RAX], 1)[0]
            return int(contents[place.buffer][place.offset])

        changes = [(UNDEFINED if place.buffer == frames.FLAG else current(), 0)]

        def watch(address: int) -> None:
            if (cell := current()) != changes[-1][0]:
                changes.append((cell, address))

        frames.run(machine, contract, contents, hooks, watch)
        if len(changes) == 1:
            return "no instruction changes it"
        return f"it is last changed by {self.image.describe(changes[-1][1])}"

    def _by_cryptol(self, contract: Contract, inputs: list[Cells]) -> list[Cells]:
        """The results on the inputs of a proof, which the buffers' names and parts determine."""
        key = (contract.body, contract.result_types, *((b.name, b.inputs) for b in contract.inputs))
        if key not in self._specified:
            self._specified[key] = self._evaluate(contract, inputs, sealed=False)
        return self._specified[key]

    def _evaluate(self, contract: Contract, inputs: list[Cells], sealed: bool) -> list[Cells]:
        graph = self.specification.graph(contract, sealed)
        words = [row for rows in inputs for row in rows if row.size]
        outputs = meaning.evaluate(graph, self._product, words)
        sizes = [part.count * part.width for _, part in contract.results]
        return np.split(np.concatenate(outputs), np.cumsum(sizes))

    def _by_summary(
        self, contract: Contract, inputs: list[Cells], real: bool = True
    ) -> list[Cells]:
        encode = self._real_multipliers if real else self._named_multipliers
        sizes, multipliers = dict(contract.sizes), partial(encode, contract.backend)
        leaf = Leaf(self.store, self._product, self.specification, sizes, multipliers)
        return SUMMARIES[contract.kernel](leaf, *inputs)

    def _real_multipliers(self, backend: str, scalars: Cells) -> Cells:
        """The bytes of the multipliers of one run of atoms."""
        numbers = self.specification.multiplier(backend)
        first = np.array([self.store.image(table, int(scalars[0])) for table in numbers])
        assert (np.diff(scalars) == 1).all()
        return np.ravel(first + np.outer(scalars - scalars[0], first > 255))

    def _named_multipliers(self, backend: str, scalars: Cells) -> Cells:
        """Atoms that stand for the bytes of multipliers, for a caller that only passes them on."""
        firsts = [self.store.atom((backend, scalar)) for scalar in scalars.tolist()]
        self._scalars.update(zip(firsts, scalars.tolist(), strict=True))
        places = np.arange(BACKENDS[backend].multiplier_bytes)
        return np.add.outer(np.array(firsts, np.int64), places)

    def _scalars_of(self, backend: str, cells: Cells) -> Cells:
        """For each multiplier, its scalar, or UNDEFINED if it is none that the code may pass on.

        Those are the ones that a leaf was given, and elsewhere the ones that `prepare` made.
        """
        table = cells.reshape(-1, BACKENDS[backend].multiplier_bytes)
        if self._given:
            scalars, given = self._given
            index = (table[:, -1] - given[0, -1]) % len(given)
            return np.where((given[index] == table).all(axis=1), scalars[index], UNDEFINED)
        scalars = np.array(list(map(self._scalars.get, table[:, 0].tolist(), repeat(UNDEFINED))))
        if (broken := table - table[:, :1] != np.arange(table.shape[1])).any():
            scalars[broken.any(axis=1)] = UNDEFINED
        return scalars

    def _hooks(self, caller: Contract, callees: dict[int, Contract]) -> dict[str, Hook]:
        return {
            f"oilproof_{caller.backend}_{kernel}": partial(self._call, kernel, caller, callees)
            for kernel in _REPLACED
        }

    def _call(
        self, kernel: str, caller: Contract, callees: dict[int, Contract], machine: Machine
    ) -> Value | None:
        callee = self._callee(kernel, caller, machine)
        callees[id(callee)] = callee
        machine.depth.call(id(callee), machine.concrete(machine.registers[RSP], "the stack"))
        contents = frames.passed(machine, callee)
        arguments = [
            self._scalars_of(buffer.multipliers, cells) if buffer.multipliers else cells
            for buffer, cells in zip(callee.buffers, contents, strict=True)
        ]
        inputs = [rows.copy() for rows in frames.input_rows(callee, arguments)]
        if any(rows.min() < 0 for rows in inputs):
            raise Stop(f"an argument of {callee.name} is uninitialised, or is no multiplier")
        if kernel in SEALED:
            results = self._evaluate(callee, inputs, sealed=True)
        else:
            results = self._by_summary(callee, inputs, real=False)
        frames.deliver(callee, contents, results)
        return (int(results[-1][0]), *NO_VALUE[1:]) if callee.flag else None

    def _callee(self, kernel: str, caller: Contract, machine: Machine) -> Contract:
        struct = machine.memory.load(machine.argument(0), 8 * len(KERNELS[kernel].members))
        if (key := (kernel, caller.backend, struct)) not in self._callees:
            sizes = np.frombuffer(constant(unpack(struct), "a size"), np.uint64).tolist()
            try:
                callee = contracts.contract(kernel, caller.backend, sizes, caller.field)
            except BadInput as error:
                raise Stop(f"a call of {kernel} at {sizes}: {error}") from None
            if callee.field != caller.field or not all(b.length for b in callee.buffers):
                raise Stop(f"a call of {callee.name}, over another field or on nothing")
            self._callees[key] = callee
        return self._callees[key]
