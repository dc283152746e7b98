"""The specification side of a proof, which Cryptol itself writes out from the project's files.

Cryptol unfolds a contract's expression at its sizes and prints the term as SMT-LIB. So that the
term stays small, four functions are replaced by *markers*, operations that no kernel uses:

    field_mul     meant as the table that the field's own module gives on all pairs
    field_scale   meant as that table on each byte; its definition is tested at each width
    masked_sum    meant as `rows.Mask`; its definition is proved equal to that at each width
    eliminate     an unknown function, but in the proof of the kernel of that name
"""

import atexit
import operator
import re
import shutil
import tempfile
from collections.abc import Sequence
from functools import cache, reduce
from pathlib import Path
from random import Random

import numpy as np

from oilproof.cryptol import FOLDER, MODULES, Session
from oilproof.proofs.binary import meaning, rows, tables
from oilproof.proofs.binary.graph import Graph, parse
from oilproof.proofs.binary.numeric import numbers
from oilproof.proofs.binary.terms import Store
from oilproof.proofs.binary.values import Stop
from oilproof.proofs.contracts import MULTIPLIER_BYTES, Contract, Part
from oilproof.proofs.contracts.model import MODULE_MARK

# Cryptol 2.8 takes a word of 65536 bits apart, so the marker of `scale` makes no longer word. No
# square is 2: a constant scalar leaves `negate`, which stops the proof.
_INSTANCE = """module Marked = Kernels where

type bits = {bits}

field_mul : [8] -> [8] -> [8]
field_mul s b = if s * s == 2 then ~b else negate b

field_scale : {{w}} (fin w) => [8] -> [w] -> [w]
field_scale s row = if s * s == 2 then ~row else negate row
"""

# The definitions of these names become `open_<name>`.
SEALED = ("eliminate", "masked_sum")
_SEALS = (Path(__file__).parent / "Seals.cry").read_text()


def term(session: Session, arguments: dict[str, Part], types: Sequence[str], body: str) -> Graph:
    """The term of `body`, which has results of these types, over the rows of some named parts."""
    variables = " ".join(f"({name} : {part.type})" for name, part in arguments.items())
    with tempfile.TemporaryDirectory(prefix="oilproof-term-") as work:
        path = Path(work, "term.smt2")
        said = session.ask(
            f":set prover=offline\n:set smtfile={path}\n"
            f":sat \\{variables} (result_ : ({', '.join(types)})) -> result_ == ({body})",
            seconds=3600,
        )
        if not path.exists():
            raise Stop(f"Cryptol wrote no term: {' '.join(said.split())[:400]}")
        text = path.read_text()
    return parse(text, _widths([part.type for part in arguments.values()]), _widths(types))


def _widths(types: Sequence[str]) -> list[int]:
    """The width of each word that is not empty, in arrays of these types."""
    shapes = ([int(size) for size in re.findall(r"\d+", each)] for each in types)
    return [bits for *shape, bits in shapes for _ in range(reduce(operator.mul, shape, 1)) if bits]


def _row(width: int) -> Part:
    return Part("", (), width, 0, width)


class Specification:
    """The Cryptol files of one folder, over one field."""

    def __init__(self, field: str, folder: Path = FOLDER) -> None:
        self.field, self.folder = field, folder
        self._real = Session(MODULES[field], folder=folder)
        atexit.register(self._real.close)
        self.product = _product(self._real)
        (bits,) = self._real.words("`bits : [8]")[0]
        self._session = _marked(bits, folder)
        self._checked: set[tuple[str, int]] = set()
        self._tables: dict[str, list[int]] = {}

    def graph(self, contract: Contract, sealed: bool = False) -> Graph:
        """A contract's term. If `sealed`, as its callers see it."""
        body = contract.body
        if contract.kernel in SEALED and not sealed:
            body = re.sub(rf"(?<={re.escape(MODULE_MARK)})(?={contract.kernel}\b)", "open_", body)
        parts = tuple(part for buffer in contract.inputs for part in buffer.inputs)
        export = _small_term if sealed else _term
        graph = export(self._session, parts, contract.result_types, body.replace(MODULE_MARK, ""))
        for operation, bits in {(n.operation, n.width) for n in graph.nodes.values()}:
            if (operation, bits) not in self._checked:
                if operation == "masked_sum":
                    self._check_masked_sum(bits // 16)
                elif operation == "sum" and bits % 8 == 0:
                    self._check_scale(bits // 8)
                self._checked.add((operation, bits))
        return graph

    def _check_scale(self, width: int) -> None:
        rng = Random(width)
        scalar, row = rng.randrange(2, 16), rng.randbytes(width)
        due = row.translate(tables.entries(tables.row(self.product, scalar)))
        if self._real.call("field_scale", [bytes([scalar]), row]) != due:
            raise Stop(f"Cryptol's scale is not mul on each byte of a row of {width}")

    def _check_masked_sum(self, width: int) -> None:
        arguments, store = {"mask": _row(width), "column": _row(width)}, Store()
        graph = term(self._session, arguments, ["[8]"], f"open_masked_sum`{{{width}}} mask column")
        product = rows.Product(store, self.product)
        mask, column = store.atoms("mask", width), store.atoms("column", width)
        (value,) = meaning.evaluate(meaning.simplified(graph), product, [mask, column])
        if value[0] != rows.Mask(store, mask).sum(column):
            raise Stop("Cryptol's masked_sum is not the sum of the masked bytes")

    def tables(self, function: str, width: int) -> list[int]:
        """The table of each byte of a Cryptol function of one scalar."""
        if function not in self._tables:
            graph = _term(self._session, (_SCALAR,), (f"[{8 * width}]",), f"{function} s")
            store = Store()
            scalar = store.atoms("scalar", 1)
            (value,) = meaning.evaluate(graph, rows.Product(store, self.product), [scalar])
            views = [store.view(cell) for cell in rows.defined(value).tolist()]
            if {atom for _, atom in views} - {0, int(scalar[0])}:
                raise Stop(f"Cryptol's {function} does not come to one table for each byte")
            self._tables[function] = [table for table, _ in views]
        return self._tables[function]

    def multiplier(self, backend: str) -> list[int]:
        return self.tables(f"multiplier_{backend}", MULTIPLIER_BYTES[backend])


_SCALAR = Part("s", (), 1, 0, 1)


def _term(session: Session, parts: tuple[Part, ...], types: tuple[str, ...], body: str) -> Graph:
    return meaning.simplified(term(session, {part.name: part for part in parts}, types, body))


_small_term = cache(_term)


@cache
def specification(field: str, folder: Path = FOLDER) -> Specification:
    """This process's specification of a field. Its Cryptol runs until the process ends."""
    return Specification(field, folder)


@cache
def _marked(bits: int, folder: Path) -> Session:
    with tempfile.TemporaryDirectory(prefix="oilproof-marked-") as work:
        copy = Path(
            shutil.copytree(folder, Path(work, "cryptol"), ignore=lambda *_: ["__pycache__"])
        )
        for path in (copy / "Kernels.cry", *copy.glob("parts/*.cry")):
            text = re.sub(rf"^(?=({'|'.join(SEALED)})\b)", "open_", path.read_text(), flags=re.M)
            path.write_text(text + _SEALS * (path.name == "Kernels.cry"))
        session = Session("Marked", _INSTANCE.format(bits=bits), copy)
    atexit.register(session.close)
    return session


def _product(session: Session) -> int:
    """The table of `field_mul`, once `field_scale` is seen to apply it, at three places.

    These are what the markers replace. `mul` and `scale` stay in the term, whatever they do.
    """
    s, b = np.divmod(np.arange(65536), 256)
    mul = term(session, {"s": _row(1), "b": _row(1)}, ["[8]"], "field_mul s b")
    table = numbers(mul, [s, b])[0].reshape(256, 256)
    places = {16: b, 8: (b + s) % 256, 0: 255 - b}
    scale = term(session, {"s": _row(1), "row": _row(3)}, ["[24]"], "field_scale s row")
    (scaled,) = numbers(scale, [s, np.sum([byte << at for at, byte in places.items()], axis=0)])
    if any((scaled >> at & 255 != table[s, byte]).any() for at, byte in places.items()):
        raise Stop("Cryptol's scale is not mul on each byte")
    if table[0].any() or table[:, 0].any():
        raise Stop("Cryptol's mul is not 0 where a factor is")
    return tables.number(table.astype(np.uint8).tobytes())
