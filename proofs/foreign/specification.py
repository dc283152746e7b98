"""The Cryptol of a contract, in the specification of one set, as Cryptol itself writes it out.

The matrix product is the marker of model/links/Products.cry, and gets its meaning here.
"""

import atexit
import re
from collections.abc import Mapping
from functools import cache

import numpy as np

from oilproof import cryptol
from oilproof.cryptol import Session
from oilproof.cryptol.session import brief
from oilproof.errors import BadInput
from oilproof.parameters import Scheme
from oilproof.proofs import model
from oilproof.proofs.binary import export, meaning, numeric, rows, tables
from oilproof.proofs.binary.frames import rows_of
from oilproof.proofs.binary.graph import Graph, Node
from oilproof.proofs.binary.values import Cells, Stop, add_words, constant
from oilproof.proofs.foreign.field import field
from oilproof.proofs.foreign.records import Contract, Matrix
from oilproof.proofs.foreign.store import Matrix as Rows
from oilproof.proofs.foreign.store import Store
from oilproof.proofs.model.evaluation import COLUMN, NO_MARKER, PRODUCT

_MOST_TABLE_BYTES = 64
_CHECK_SECONDS = 60
_STORED = "'stored"

# Cryptol 2.8 works out a size such as n = v + m only where it meets a variable with a constraint.
_WITH_CONSTRAINT = "(f'`{{0}} where f' : {{k'}} (k' == 0) => {types}; f' {names} = {body})"


class Specification:
    def __init__(self, scheme: Scheme) -> None:
        self.field, self._mul = field(scheme.field), scheme.field.replace("-", "_")
        self._session = Session("Instance", cryptol.instance(scheme, marked=True), model.ROOT)
        atexit.register(self._session.close)
        self._tables: dict[str, list[int]] = {}

    def _function(self, contract: Contract, result: Matrix) -> str:
        """The Cryptol from the stored rows of each input to those of a result."""
        reads = contract.reads
        values = "".join(f"; {n} = {m.layout.value(n + _STORED)}" for n, m in reads.items())
        value = f"(({result.equals}) where mul = {self._mul}{values})"
        types = " -> ".join(f"{m.part.type[:-1]} + k']" for m in (*reads.values(), result))
        names = " ".join(name + _STORED for name in reads)
        return _WITH_CONSTRAINT.format(types=types, names=names, body=result.layout.stored(value))

    def _require_typed(self, expression: str) -> None:
        said = self._session.ask(f":type {expression}", _CHECK_SECONDS)
        if not said.startswith("("):
            cause = re.sub(
                r"(\[error\] )?(at )?<interactive>[\d:-]+,?", "", said.split("\n[error]")[0]
            )
            raise BadInput(f"Cryptol refuses it: {brief(cause)}")

    def check(self, contract: Contract, result: Matrix) -> None:
        """Refuses Cryptol that does not give a result's type."""
        self._require_typed(self._function(contract, result))

    def term(self, contract: Contract, result: Matrix) -> Graph:
        parts = {name + _STORED: matrix.part for name, matrix in contract.reads.items()}
        body = " ".join([self._function(contract, result), *parts])
        return meaning.simplified(export.term(self._session, parts, [result.part.type], body))

    def tables(self, text: str) -> list[int]:
        """For each byte of the table of an element `s`, that byte as a function of the element."""
        if text not in self._tables:
            bits, session = self.field.bits, self._session
            body = f"(({text}) where mul = {self._mul}; s = drop`{{{8 - bits}, {bits}}} byte)"
            self._require_typed(f"(\\byte -> length ({body} : [_][8])) : [8] -> Integer")
            said = session.ask(f"(\\(byte : [8]) -> length {body} : Integer) 0", _CHECK_SECONDS)
            if not said.isdigit() or not 0 < int(said) <= _MOST_TABLE_BYTES:
                raise BadInput(f"a table has 1 to {_MOST_TABLE_BYTES} bytes")
            try:
                term = export.term(session, {"byte": export.word(1)}, [f"[{said}][8]"], body)
                values = numeric.numbers(term, [np.arange(256)]).astype(np.uint8)
            except Stop as stop:
                raise BadInput(f"it may use only mul, logic, shifts and joins: {stop}") from None
            self._tables[text] = [tables.number(row.tobytes()) for row in values]
        return self._tables[text]


@cache
def specification(scheme: Scheme) -> Specification:
    """This process's specification of a set. Its Cryptol runs until the process ends."""
    return Specification(scheme)


def tabulated(store: Store, numbers: list[int], elements: Cells) -> Cells:
    """The table of each element."""
    return np.array([store.image(table, cell) for cell in elements.tolist() for table in numbers])


def evaluate(store: Store, term: Graph, contract: Contract, given: Mapping[str, Cells]) -> Cells:
    """The rows of a result, from the contents of each buffer, with elements in place of tables."""
    words = [row for m in contract.reads.values() for row in rows_of(m.part, given[m.buffer])]
    return np.array(_Evaluation(term, store).run(words))


class _Evaluation(meaning.Evaluation):
    _store: Store

    def __init__(self, term: Graph, store: Store) -> None:
        super().__init__(term, rows.Product(store, store.field.product))
        self._operations |= {"bvneg": self._marker, "bvadd": self._add}
        # For each name of a list of columns: that of all but the last, its place, and the column.
        self._lists: dict[int, tuple[int, int, Cells]] = {}
        self._named: dict[int, Rows] = {}

    def _add(self, node: Node, a: Cells, b: Cells) -> Cells:
        return self._trimmed(node, add_words(self._store, a[::-1].tolist(), b[::-1].tolist())[0])

    def _marker(self, node: Node, word: Cells) -> Cells:
        store, (kind, name) = self._store, word[:2].tolist() if len(word) > 2 else (0, 0)
        if node.width % 8:
            raise Stop("the Cryptol multiplies vectors that are not whole bytes")
        if kind == COLUMN:
            longer = store.atom("a list of columns") + len(self._lists)
            place = int.from_bytes(constant(word[2:4].tolist(), "a place"))
            self._lists[longer] = name, place, word[4:]
            return np.full(len(word), longer)
        if kind != PRODUCT or name not in self._lists:
            raise Stop(NO_MARKER)
        if name not in self._named:
            columns, earlier = {}, name
            while earlier in self._lists:
                earlier, place, columns[place] = self._lists[earlier]
            # A place counts from the top of the word, and the elements of a byte from its bottom.
            last = len(store.field.places) - 1
            self._named[name] = store.matrix(
                np.array([columns[k ^ last] for k in range(len(columns))])
            )
        matrix = self._named[name]
        count, width = matrix.shape
        return np.concatenate(
            [word[:-width], matrix.combine(store.elements(word[2:-width])[:count])]
        )
