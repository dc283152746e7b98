"""Calls of a matrix-vector product as lemmas, so that key generation need not run byte by byte.

At each size at which such a function is called, its code is first proved to be that product. A
call that does not meet the lemma's conditions runs like any other code.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import combinations

import numpy as np

from oilproof.proofs.binary import machine, tables
from oilproof.proofs.binary.image import Image
from oilproof.proofs.binary.machine import ARGUMENTS, Hook
from oilproof.proofs.binary.memory import overlap
from oilproof.proofs.binary.values import CELL, Stop, unpack
from oilproof.proofs.foreign import polynomials
from oilproof.proofs.foreign.findings import Access
from oilproof.proofs.foreign.layouts import MOST_BYTES
from oilproof.proofs.foreign.machine import Declined, Machine
from oilproof.proofs.foreign.records import Call, Product
from oilproof.proofs.foreign.specification import Specification, tabulated
from oilproof.proofs.foreign.store import Matrix, Store


class Lemmas:
    """`machine` runs their proofs, in a store of its own."""

    def __init__(self, image: Image, specification: Specification) -> None:
        self._specification, self._store = specification, Store(specification.field)
        self.machine = Machine(image, self._store)
        self._proved: dict[tuple[Product, int, int], list[Access] | None] = {}

    def tables(self, product: Product) -> list[int]:
        return self._specification.tables(product.tables) if product.tables else []

    def needs(self, product: Product, width: int, count: int) -> list[Access] | None:
        """The accesses that must be aligned, or None if the function needs more than that."""
        if (key := (product, width, count)) not in self._proved:
            try:
                self._proved[key] = self._prove(*key)
            except Stop as stop:
                name = f"{product.call.symbol}(bytes={width}, columns={count})"
                raise Stop(f"{name} is not shown to be a product: {stop}; it is called") from None
        return self._proved[key]

    def _prove(self, product: Product, width: int, count: int) -> list[Access] | None:
        store, sizes = self._store, {"bytes": width, "columns": count}
        vector = store.atoms("vector", -(-count // len(store.field.places)))
        scalars, matrix = store.elements(vector)[:count], store.atoms("matrix", width * count)
        if product.tables:
            vector = tabulated(store, self.tables(product), scalars)
        call = Call(
            product.call.symbol, tuple(sizes.get(str(a), a) for a in product.call.arguments)
        )
        contents = {"out": store.atoms("out", width), "matrix": matrix, "vector": vector}
        wanted = store.matrix(matrix.reshape(count, width)).combine(scalars)
        for outcome in self.machine.outcomes([call], contents, {"out"}):
            if wrong := polynomials.difference(store, outcome.contents["out"], wanted):
                raise Stop(wrong[1] or f"byte {wrong[0]} differs")
        findings = self.machine.memory.findings
        if findings.overruns or findings.steered or findings.allocates:
            return None
        return list(findings.aligned.values())


class Calls:
    """The hooks of one proof."""

    def __init__(self, lemmas: Lemmas, store: Store, products: list[Product]) -> None:
        self._lemmas, self._store = lemmas, store
        self.hooks: Mapping[str, Hook] = {p.call.symbol: partial(self._call, p) for p in products}
        self._matrix: tuple[int, bytes, Matrix] | None = None
        self._scalars: dict[str, dict[bytes, int | None]] = {p.tables: {} for p in products}
        self._functions: dict[tuple[str, tuple[int, ...]], int | None] = {}

    def _call(self, product: Product, caller: machine.Machine) -> None:
        memory, decline = caller.memory, Declined(product.call.symbol)
        values = [caller.registers[register] for register in ARGUMENTS]
        given = {
            str(r): v
            for r, v in zip(product.call.arguments, values, strict=False)
            if isinstance(v, int)
        }
        width, count = given.get("bytes", 0), given.get("columns", 0)
        if len(given) < len(product.call.arguments) or not 0 < width * count <= MOST_BYTES:
            raise decline
        each = len(self._lemmas.tables(product))
        vector = count * each or -(-count // len(self._store.field.places))
        lengths = {"out": width, "matrix": width * count, "vector": vector}
        spans = [(given[role], length) for role, length in lengths.items()]
        if any(overlap(*a, *b) for a, b in combinations(spans, 2)):
            raise decline
        if (needs := self._lemmas.needs(product, width, count)) is None:
            raise decline
        run = memory.load(given["vector"], vector)
        if each:
            pieces = [run[k : k + CELL * each] for k in range(0, len(run), CELL * each)]
            known = self._scalars[product.tables]
            known.update((p, self._scalar(product, p)) for p in pieces if p not in known)
            if None in (scalars := list(map(known.__getitem__, pieces))):
                raise decline
        else:
            scalars = list(self._store.elements(np.frombuffer(run, np.int64))[:count])
        run = memory.load(given["matrix"], width * count)
        if not self._matrix or self._matrix[:2] != (width, run):
            self._matrix = (
                width,
                run,
                self._store.matrix(np.frombuffer(run, np.int64).reshape(count, width)),
            )
        result = self._matrix[2].combine(np.array(scalars))
        site = caller.at
        for access in needs:
            caller.at = access.at
            memory.require_aligned(given[access.buffer] + access.offset, access.size)
        caller.at = site
        memory.store(given["out"], result.tobytes())

    def _scalar(self, product: Product, run: bytes) -> int | None:
        """The element whose table these cells are, if they are one."""
        if min(cells := unpack(run)) < 0:
            return None
        numbers, atoms = zip(*map(self._store.view, cells), strict=True)
        if len({*atoms} - {0}) > 1:
            return None
        if (key := (product.tables, numbers)) not in self._functions:
            elements = {
                row: s
                for s, row in enumerate(
                    _rows(self._lemmas.tables(product))[: self._store.field.order]
                )
            }
            found = [elements.get(row, -1) for row in _rows(numbers)]
            self._functions[key] = None if min(found) < 0 else tables.number(bytes(found))
        function = self._functions[key]
        return None if function is None else self._store.image(function, max(atoms))


def _rows(numbers: Sequence[int]) -> list[tuple[int, ...]]:
    """For each value of a byte, the entry of each of some tables."""
    return list(zip(*map(tables.entries, numbers), strict=True))
