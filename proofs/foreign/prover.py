"""Proves one contract of a file: runs its calls on symbols, and compares their results."""

import sys
from functools import cache, partial

import numpy as np

from oilproof.proofs.binary.frames import rows_of
from oilproof.proofs.binary.image import Image
from oilproof.proofs.binary.rows import defined
from oilproof.proofs.binary.values import Cells, Stop
from oilproof.proofs.foreign import polynomials, solvers
from oilproof.proofs.foreign.evidence import Contents, Witness
from oilproof.proofs.foreign.expressions import Expressions
from oilproof.proofs.foreign.lifting import Lifter
from oilproof.proofs.foreign.machine import Machine, Outcome
from oilproof.proofs.foreign.products import Calls, Lemmas
from oilproof.proofs.foreign.records import IDENTITY, Contract, Matrix, Product
from oilproof.proofs.foreign.specification import Specification, evaluate, tabulated
from oilproof.proofs.foreign.store import Store
from oilproof.proofs.foreign.verdict import Verdict, judge

# A pivot is made of those before it, and of each sum on the way.
_DEPTH = 100_000

# In what a buffer should hold, a byte that the contract leaves free.
_FREE = -1


def prove(
    image: Image, specification: Specification, contract: Contract, products: list[Product]
) -> Verdict:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(_DEPTH)
    try:
        return _Proof(image, specification, contract).verdict(products)
    finally:
        sys.setrecursionlimit(limit)


class _Proof:
    def __init__(self, image: Image, specification: Specification, contract: Contract) -> None:
        self._image, self._specification, self._contract = image, specification, contract
        self._store = store = Store(specification.field)
        self._machine = Machine(image, store)
        # A search for a pivot among the two elements of one byte would become a single table.
        atoms = store.apart if contract.solves else lambda name, n: store.atoms((name, 0), n)
        self._given = {
            buffer.name: atoms(buffer.name, buffer.length) for buffer in contract.buffers
        }
        self._witness = Witness(image, contract, store, self._laid_out)
        self._term = cache(partial(specification.term, contract))

    def _laid_out(self, given: Contents) -> Contents:
        store, tables = self._store, self._specification.tables
        return given | {
            b.name: tabulated(store, tables(b.tables), store.elements(given[b.name]))
            for b in self._contract.buffers
            if b.tables
        }

    def _expected(self, given: Contents) -> Contents:
        """Each buffer that may be written, as it should be afterwards."""
        contract = self._contract
        after = {
            b.name: np.full(b.length, _FREE) if b.scratch else given[b.name].copy()
            for b in contract.buffers
            if b.written
        }
        for result in contract.writes.values():
            rows = rows_of(result.part, after[result.buffer])
            if contract.solves:
                rows[:] = _FREE
            else:
                rows[:] = defined(evaluate(self._store, self._term(result), contract, given))
        return after

    def verdict(self, products: list[Product]) -> Verdict:
        verdict, lemmas = Verdict(), Lemmas(self._image, self._specification)
        try:
            self._check(Calls(lemmas, self._store, products))
        except Stop as stop:
            verdict.fault(str(stop), self._counterexample(stop))
        verdict.symbols = self._machine.ran | lemmas.machine.ran
        judge(verdict, self._machine, self._contract, self._witness)
        return verdict

    def _check(self, calls: Calls) -> None:
        contract, expected, seen = self._contract, None, set()
        written = {buffer.name for buffer in contract.buffers if buffer.written}
        contents, size = self._laid_out(self._given), contract.solves.size if contract.solves else 0
        for outcome in self._machine.outcomes(contract.calls, contents, written, calls.hooks):
            returned = self._machine.memory.split(outcome.returned, size)
            if (key := (returned, *(outcome.contents[name].tobytes() for name in written))) in seen:
                continue
            seen.add(key)
            for name, due in (expected := expected or self._expected(self._given)).items():
                self._compare(name, outcome.contents[name], due)
            if contract.solves:
                self._check_equation(outcome, returned)

    def _compare(self, name: str, found: Cells, due: Cells) -> None:
        places = np.flatnonzero(due != _FREE)
        if wrong := polynomials.difference(self._store, found[places], due[places]):
            place, obstacle = wrong
            line = f"byte {places[place]} of `{name}` is not shown to be the specified value"
            raise Stop(f"{line}: {obstacle}" if obstacle else line)

    def _check_equation(self, outcome: Outcome, returned: tuple[int, ...]) -> None:
        contract, field = self._contract, self._store.field
        assert (equation := contract.solves)
        ring, places = Expressions(field), range(len(field.places))
        lifter = Lifter(self._store, ring)

        def elements(cells: Cells | tuple[int, ...]) -> list[int]:
            return [lifter.element(int(cell), k) for cell in cells for k in places]

        def rows(matrix: Matrix, contents: Contents) -> solvers.Square:
            stored = list(map(elements, rows_of(matrix.part, contents[matrix.buffer])))
            return solvers.transposed(stored) if matrix.layout.kind == "Col" else stored

        matrix = rows(contract.reads[equation.matrix], self._given)
        success, failure = (
            elements(tuple(value.to_bytes(equation.size, "little")))
            for value in (equation.success, equation.failure)
        )
        changes = [ring.add(pair) for pair in zip(elements(returned), failure, strict=True)]
        steps = [a ^ b for a, b in zip(success, failure, strict=True)]
        k = next(k for k, step in enumerate(steps) if step)
        flag = ring.times([field.inverses[steps[k]], changes[k]])
        if changes != [ring.times([step, flag]) for step in steps]:
            raise Stop("it is not shown to return just the values for success and failure")
        overlooked = solvers.check_flag(ring, matrix, pivots := solvers.pivots_of(ring, flag))
        ring.nonzero.update(pivots)
        result = rows(contract.writes[equation.unknown], outcome.contents)
        if equation.right == IDENTITY:
            solvers.check_inverse(ring, matrix, result)
        else:
            (right,) = rows(contract.reads[equation.right], self._given)
            solvers.check_solution(ring, matrix, result[0], right)
        if overlooked:
            raise overlooked

    def _counterexample(self, stop: Stop) -> list[str] | None:
        """Code that the machine cannot read is not run either."""
        if "has no model" in str(stop):
            return None
        try:
            if not self._contract.solves:
                return self._witness.wrong_result(self._expected)
        except Stop:
            return None
        exchanged = (stop.step, stop.row) if isinstance(stop, solvers.Overlooked) else None
        return self._witness.wrong_solution(exchanged)
