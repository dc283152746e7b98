"""A call of a kernel, by its contract. The kernel is that of any back end: each meets the same one.

Whether a solver succeeds is settled at the call, so that bit is public from there on.
"""

from collections.abc import Sequence
from functools import cache, partial
from itertools import product

import numpy as np

from oilproof.proofs import contracts
from oilproof.proofs.binary import frames, wiring
from oilproof.proofs.binary.machine import NO_VALUE
from oilproof.proofs.binary.memory import Value
from oilproof.proofs.binary.values import Cells, Stop, constant
from oilproof.proofs.contracts import KERNELS, Contract
from oilproof.proofs.whole.process import Process
from oilproof.proofs.whole.specification import Specification

_Outcome = tuple[list[Cells], int | None, list[tuple[int, int]]]
_LAYERS = 2

# The parts of the kernels of verification that differ from one signature to the next.
_OF_A_POINT = ("out", "row", "x", "y")


class Kernels:
    """The values of calls, which sets of the same sizes share."""

    def __init__(self, specification: Specification) -> None:
        self.specification, self._symbols = specification, specification.symbols
        self._known: dict[object, _Outcome] = {}
        self._at_pattern: dict[object, Cells] = {}

    def table(self, process: Process, listed: Sequence[Contract], used: set[Contract]) -> Cells:
        """An op_kernels whose functions may be called as `listed`. Each call is noted in `used`."""
        by_sizes = {(c.kernel, tuple(size for _, size in c.sizes)): c for c in listed}

        def call(kernel: str, process: Process) -> Value | None:
            struct = process.memory.view(process.argument(0), 8 * len(KERNELS[kernel].members))
            sizes = tuple(np.frombuffer(constant(struct.tolist(), "a size"), np.uint64).tolist())
            if (contract := by_sizes.get((kernel, sizes))) is None:
                raise Stop(
                    f"a call of {kernel} at the sizes {sizes}, which no contract of the set has"
                )
            used.add(contract)
            return self._call(process, contract)

        functions = (process.function(name, partial(call, name)) for name in wiring.members())
        return process.words(*functions)

    def _call(self, process: Process, contract: Contract) -> Value | None:
        process.uses_stack(contract.stack)
        contents = frames.passed(process, contract)
        inputs, flag = frames.input_rows(contract, contents), None
        if contract.kernel in ("unpack", "evaluate_band", "public_map"):
            results = [self._at_points(contract, inputs)]
        elif contract.flag:
            results, flag = self._solving(process, contract, inputs)
        else:
            results = self._outcome(contract, inputs, ())[0]
        frames.deliver(contract, contents, results)
        return None if flag is None else (flag, *NO_VALUE[1:])

    def _outcome(self, contract: Contract, inputs: list[Cells], solved: Sequence[bool]) -> _Outcome:
        symbols = self._symbols
        key = (contract.name, tuple(solved), *map(symbols.name, inputs))
        if key not in self._known:
            words = list(map(symbols.to_elements, inputs))
            results, flag, systems = self.specification.kernel(contract, words, solved)
            if contract.kernel == "product":  # It makes parts of Rainbow's secret key.
                symbols.keep_whole(results[0])
            self._known[key] = list(map(symbols.to_bytes, results)), flag, systems
        return self._known[key]

    def _solving(
        self, process: Process, contract: Contract, inputs: list[Cells]
    ) -> tuple[list[Cells], int]:
        """After a solver has failed, what a later one says is secret and means nothing."""
        results, flag, systems = self._outcome(contract, inputs, [True] * _LAYERS)
        for place, system in enumerate(systems):
            if not self._solved(process, *system):
                before, left = [True] * place + [False], len(systems) - place - 1
                rests = product((False, True), repeat=left)
                flags = [
                    self._outcome(contract, inputs, [*before, *rest])[1] or 0 for rest in rests
                ]
                store, unclear = self._symbols.store, flags[0] ^ flags[-1]
                flag = store.xor(flags[0], store.conjoin(unclear, int(process.secret(1)[0])))
                return self._outcome(contract, inputs, before + [False] * left)[0], flag
        assert flag is not None
        return results, flag

    def _solved(self, process: Process, matrix: int, depth: int) -> bool:
        """Where block inversion succeeds, elimination does too."""
        path, solvable = process.path, partial(self.specification.solvable, matrix)
        if depth and not path.facts.get(solvable(0), True):
            path.facts[solvable(depth)] = False
        solver = "block inversion" if depth else "elimination"
        if solved := path.decide(solvable(depth), True, f"{solver} fails"):
            path.facts[solvable(0)] = True
        return solved

    def _at_points(self, contract: Contract, inputs: list[Cells]) -> Cells:
        """A kernel of verification, one point at a time, from the pattern signature."""
        symbols, single = self._symbols, at_one_point(contract)
        parts = [part for buffer in single.inputs for part in buffer.inputs]
        own = [k for k, part in enumerate(parts) if part.name in _OF_A_POINT]
        shared = tuple(symbols.name(rows) for k, rows in enumerate(inputs) if k not in own)
        points = np.hstack([inputs[k].reshape(-1, parts[k].count * parts[k].width) for k in own])
        ends = np.cumsum([parts[k].count * parts[k].width * symbols.per_byte for k in own])
        results = []
        for point in symbols.to_elements(points).reshape(len(points), -1):
            item, pattern = symbols.original(point)
            if (key := (single.name, shared, pattern.tobytes())) not in self._at_pattern:
                pieces = dict(zip(own, np.split(pattern, ends), strict=False))
                words = [
                    pieces[k] if k in own else symbols.to_elements(r) for k, r in enumerate(inputs)
                ]
                self._at_pattern[key] = self.specification.kernel(single, words, ())[0][0]
            result = self._at_pattern[key]
            results.append(result if item is None else symbols.copy(result, item))
        return symbols.to_bytes(np.concatenate(results))


@cache
def at_one_point(whole: Contract) -> Contract:
    """The contract of `evaluate_band` treats each point alone, and alike."""
    if "points" not in (sizes := dict(whole.sizes)):
        return whole
    return contracts.contract(whole.kernel, whole.backend, sizes | {"points": 1})
