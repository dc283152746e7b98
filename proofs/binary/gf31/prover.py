"""Proves that a kernel's machine code equals its Cryptol, over GF(31).

A leaf runs on residues, byte by byte, and must give the polynomials that its Cryptol gives. Any
other kernel only moves bytes and calls leaves. There `multiply_add` is an unknown function of whole
rows, and each call is replaced by the leaf's Cryptol. That leaves a lemma: the leaf at exactly
those sizes, which is then proved in the first way.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from oilproof.errors import BadInput
from oilproof.proofs import contracts
from oilproof.proofs.binary import counterexample, frames, x86
from oilproof.proofs.binary.gf31.export import Specification, by_names, by_residues, evaluate
from oilproof.proofs.binary.gf31.residues import Residues
from oilproof.proofs.binary.gf31.words import MODELS
from oilproof.proofs.binary.image import Image
from oilproof.proofs.binary.machine import NO_VALUE, Machine
from oilproof.proofs.binary.memory import Value
from oilproof.proofs.binary.prover import Verdict, blame
from oilproof.proofs.binary.values import UNDEFINED, Cells, Stop, constant, unpack
from oilproof.proofs.contracts import Contract
from oilproof.proofs.contracts.gf31 import GF31_LEAVES
from oilproof.proofs.report import PROVED, REFUTED, UNKNOWN


class Prover:
    """Proofs about one library. They share their lemmas."""

    def __init__(self, image: Image, specification: Specification) -> None:
        self.image, self.specification = image, specification
        self.lemmas: dict[str, Verdict] = {}

    def prove(self, contract: Contract) -> Verdict:
        """Whether the contract holds for all inputs."""
        if contract.name not in self.lemmas:
            self.lemmas[contract.name] = self._prove(contract)
        return self.lemmas[contract.name]

    def _prove(self, contract: Contract) -> Verdict:
        run = _Run(self.image, self.specification, contract)
        try:
            place = run.compare()
        except Stop as stop:
            return Verdict(UNKNOWN, frozenset(run.machine.functions()), str(stop))
        symbols, callees = frozenset(run.machine.functions()), list(run.callees.values())
        del run
        for callee in callees:
            lemma = self.prove(callee)
            symbols |= lemma.symbols
            if lemma.status != PROVED:
                return blame(symbols, callee, lemma)
        if not place:
            return Verdict(PROVED, symbols)
        # The code is now known to stay within its buffers, so it is safe to run.
        refuted, evidence = counterexample.search(self.image, self.specification, contract)
        detail = f"{place.name} is not shown to be the specified value; {evidence}"
        return Verdict(REFUTED if refuted else UNKNOWN, symbols, detail)


class _Run:
    """One symbolic run of a kernel, with values of its own."""

    def __init__(self, image: Image, specification: Specification, contract: Contract) -> None:
        self._specification, self._contract = specification, contract
        self._domain = Residues()
        self._is_leaf = contract.kernel in GF31_LEAVES
        self._multiply_add = (by_residues if self._is_leaf else by_names)(self._domain)
        self.machine = x86.machine(image, self._domain, MODELS)
        self.callees: dict[tuple[str, bytes], Contract] = {}

    def compare(self) -> frames.Difference | None:
        """The first byte that is not shown to be the specified one."""
        contract, same = self._contract, self._domain.same
        given = [self._domain.unknown(buffer.length) for buffer in contract.buffers]
        found, wanted = ([cells.copy() for cells in given] for _ in range(2))
        hooks = {
            f"oilproof_{contract.backend}_{leaf}": partial(self._call, leaf)
            for leaf in GF31_LEAVES
            if not self._is_leaf
        }
        flag = frames.run(self.machine, contract, found, hooks)
        due = self._specify(contract, wanted)
        if self._is_leaf:
            for ours, theirs in zip(found, wanted, strict=True):
                equal = np.array(list(map(same, ours.tolist(), theirs.tolist())))
                ours[equal] = theirs[equal]
        return frames.difference(contract, found, wanted, (flag, due))

    def _specify(self, contract: Contract, contents: Sequence[Cells]) -> int:
        """Does to the buffers what the Cryptol says, and gives the flag."""
        parts = [rows.copy() for rows in frames.input_rows(contract, contents)]
        if any(rows.min() < 0 for rows in parts):
            raise Stop(f"{contract.name} is given bytes that are not initialised")
        graph = self._specification.graph(contract)
        words = [row for rows in parts for row in rows]
        outputs = evaluate(graph, self._domain, self._multiply_add, words)
        ends = np.cumsum([part.count * part.width for _, part in contract.results], dtype=np.int64)
        frames.deliver(contract, contents, np.split(np.concatenate(outputs), ends))
        return int(outputs[-1][0]) if contract.flag else UNDEFINED

    def _call(self, leaf: str, machine: Machine) -> Value | None:
        struct = machine.memory.load(machine.argument(0), 8 * len(contracts.KERNELS[leaf].members))
        if (leaf, struct) not in self.callees:
            sizes = np.frombuffer(constant(unpack(struct), "a size"), np.uint64).tolist()
            try:
                callee = contracts.contract(leaf, self._contract.backend, sizes, "gf31")
            except BadInput as error:
                raise Stop(f"a call of {leaf} at {sizes}: {error}") from None
            self.callees[leaf, struct] = callee
        callee = self.callees[leaf, struct]
        flag = self._specify(callee, frames.passed(machine, callee))
        return (flag, *NO_VALUE[1:]) if callee.flag else None
