"""Reads a contract file, for one set and one library."""

import re
from collections.abc import Collection
from dataclasses import replace
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from oilproof import files
from oilproof.cryptol.instances import specification
from oilproof.errors import BadInput, located
from oilproof.parameters import Scheme
from oilproof.proofs.binary.frames import within
from oilproof.proofs.foreign.layouts import MOST_BYTES, Sizes
from oilproof.proofs.foreign.records import (
    IDENTITY,
    MOST_PADDING,
    ROLES,
    Buffer,
    Call,
    Contract,
    Contracts,
    Equation,
    Matrix,
    Product,
)
from oilproof.proofs.report import LANGUAGE, OPERATIONS

SHIPPED = Path(__file__).with_name("libraries")

_MOST_FILE_BYTES = 1 << 18
_MOST_TEXT = 2000
_MOST_SIZE_TEXT = 200
_MOST_ARGUMENTS = 16
_ALIGNMENTS = (1, 2, 4, 8, 16, 32, 64)

_NAME = r"[A-Za-z_][A-Za-z0-9_]{0,63}"
_CONDITIONS = ("sets", "if_symbol")
_TYPES = {str: "text", int: "a number", bool: "true or false", dict: "a table", list: "a list"}

Table = dict[str, Any]


def locate(name: str) -> Path:
    """A file that ships, or else the file of this name."""
    shipped = {path.stem: path for path in sorted(SHIPPED.glob("*.toml"))}
    if name not in shipped and not Path(name).exists():
        raise BadInput(f"--contracts {name[:200]} is no file, and none of {', '.join(shipped)}")
    return shipped.get(name, Path(name))


def sizes_of(scheme: Scheme) -> dict[str, int]:
    """The sizes that a file may name."""
    return specification(scheme)[1] | {"n": scheme.n, "m": scheme.m, "q": scheme.q}


def read(path: Path, scheme: Scheme, symbols: Collection[str]) -> Contracts:
    """The entries that apply to a set, and to a library that has these symbols."""
    table, reader = files.read_toml(path, _MOST_FILE_BYTES), _Reader(scheme, symbols)
    functions: dict[str, Contract] = {}
    products = []
    with located(str(path)):
        _only(table, ("sets", "where", "product", "function"))
        if not reader.applies(table):
            raise BadInput(f"it is for {', '.join(reader.texts(table, 'sets'))}, not {scheme.name}")
        for kind in ("where", "product", "function"):
            for number, entry in enumerate(_get(table, kind, (list,), []), 1):
                name = entry.get("name") if isinstance(entry, dict) else None
                with located(f"{kind} {name[:64] if isinstance(name, str) else number}"):
                    if not isinstance(entry, dict):
                        raise BadInput(f"it must start with [[{kind}]]")
                    if not reader.applies(entry):
                        continue
                    if kind == "where":
                        reader.define(entry)
                    elif kind == "product":
                        products.append(reader.product(entry))
                    elif (contract := reader.contract(entry)).name in functions:
                        raise BadInput("an earlier function has this name")
                    else:
                        functions[contract.name] = contract
        if not functions:
            raise BadInput(f"it has no [[function]] for {scheme.name}")
    name = files.printable(path.name if path.stem == LANGUAGE else path.stem, 40)
    return Contracts(name, list(functions.values()), products)


def _only(table: Table, keys: Collection[str]) -> None:
    for key in table:
        if key not in keys:
            offered = get_close_matches(key[:40], list(keys), 1) or keys
            raise BadInput(f"unknown key {key[:40]!r}: choose {', '.join(offered)}")


def _get(table: Table, key: str, types: tuple[type, ...], default: Any = None) -> Any:
    """Without a default the key must be there."""
    if (value := table.get(key, default)) is None:
        raise BadInput(f"{key} is missing")
    if type(value) not in types:
        raise BadInput(f"{key[:64]} must be {' or '.join(_TYPES[each] for each in types)}")
    return value


class _Reader:
    def __init__(self, scheme: Scheme, symbols: Collection[str]) -> None:
        self._scheme, self._symbols, self._sizes = scheme, symbols, Sizes(sizes_of(scheme))
        self._words = {name: str(size) for name, size in self._sizes.names.items()}

    def _text(self, table: Table, key: str, default: str | None = None) -> str:
        """One line, with each $word filled in. Cryptol would take a second line for a command."""
        text = _get(table, key, (str,), default)
        if len(text) <= _MOST_TEXT:
            text = " ".join(Template(text).safe_substitute(self._words).split())
        if len(text) > _MOST_TEXT or not (text.isascii() and text.isprintable()):
            raise BadInput(f"{key[:64]} must be at most {_MOST_TEXT} characters of plain ASCII")
        return str(text)

    def texts(self, table: Table, key: str, default: str | None = None) -> list[str]:
        given = _get(table, key, (str, list), default)
        return [self._text({key: t}, key) for t in ([given] if isinstance(given, str) else given)]

    def _size_text(self, table: Table, key: str) -> str:
        if len(text := self._text(table, key)) > _MOST_SIZE_TEXT:
            raise BadInput(f"{key} has more than {_MOST_SIZE_TEXT} characters")
        return text

    def _number(self, table: Table, key: str, default: int) -> int:
        text = self._size_text({key: str(_get(table, key, (int, str), default))}, key)
        with located(key):
            return self._sizes.number(text)

    def _name(self, name: str) -> str:
        if not re.fullmatch(_NAME, name) or name in (*self._sizes.names, IDENTITY):
            raise BadInput(f"{name[:64]!r} cannot name a matrix or a buffer")
        return name

    def applies(self, entry: Table) -> bool:
        sets, symbol = self.texts(entry, "sets", "*"), self._text(entry, "if_symbol", "")
        return any(fnmatchcase(self._scheme.name, each) for each in sets) and (
            not symbol or symbol in self._symbols
        )

    def define(self, entry: Table) -> None:
        for key in entry:
            if key not in _CONDITIONS:
                self._words[self._name(key)] = self._text(entry, key)

    @staticmethod
    def _call(text: str) -> tuple[str, list[str]]:
        if not (match := re.fullmatch(r"([\w.]+) ?\((.*)\)", text)):
            raise BadInput(f"{text[:80]!r} is not a symbol with its arguments in brackets")
        arguments, depth = [""], 0
        for character in match[2]:
            depth += (character == "(") - (character == ")")
            if character == "," and not depth:
                arguments.append("")
            else:
                arguments[-1] += character
        if len(arguments) > _MOST_ARGUMENTS:
            raise BadInput(f"a call has at most {_MOST_ARGUMENTS} arguments")
        return match[1], [argument.strip() for argument in arguments]

    def product(self, entry: Table) -> Product:
        _only(entry, (*_CONDITIONS, "call", "tables"))
        symbol, roles = self._call(self._text(entry, "call"))
        if sorted(roles) != sorted(ROLES):
            raise BadInput(f"call must have the arguments {', '.join(ROLES)}, in any order")
        return Product(Call(symbol, tuple(roles)), self._text(entry, "tables", ""))

    def contract(self, entry: Table) -> Contract:
        keys = ("name", "call", "reads", "writes", "equals", "solves", "returns", "buffers")
        _only(entry, (*keys, *_CONDITIONS))
        name = _get(entry, "name", (str,))
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,63}", name) or name in OPERATIONS:
            raise BadInput("name must be of a-z, 0-9 and _, and not that of a whole operation")
        reads, writes = (self._matrices(entry, key) for key in ("reads", "writes"))
        solves = self._equation(entry, reads, writes) if "solves" in entry else None
        if "returns" in entry and not solves or "equals" in entry and solves:
            raise BadInput("give either equals, or solves with its returns")
        if not solves:
            equals = _get(entry, "equals", (dict,))
            with located("equals"):
                _only(equals, writes)
                writes = {n: replace(m, equals=self._text(equals, n)) for n, m in writes.items()}
        buffers = self._buffers(_get(entry, "buffers", (dict,), {}), reads, writes)
        calls = []
        for symbol, texts in map(self._call, self.texts(entry, "call")):
            arguments = (t if t in buffers else self._argument(t) for t in texts)
            calls.append(Call(symbol, tuple(arguments)))
        if unused := [b for b in buffers if not any(b in call.arguments for call in calls)]:
            raise BadInput(f"the buffer {unused[0]} is no argument of the call")
        return Contract(name, tuple(calls), tuple(buffers.values()), reads, writes, solves)

    def _argument(self, text: str) -> int:
        if re.fullmatch(_NAME, text) and text not in self._sizes.names:
            raise BadInput(f"call: {text} is no buffer, and none of {', '.join(self._sizes.names)}")
        return self._number({"call": text}, "call", 0)

    def _matrices(self, entry: Table, key: str) -> dict[str, Matrix]:
        """Those of one buffer follow each other, unless one says where it is."""
        found: dict[str, Matrix] = {}
        ends: dict[str, int] = {}
        for name, given in _get(entry, key, (dict,)).items():
            with located(f"{key}.{name[:64]}"):
                table = given if isinstance(given, dict) else {"layout": given}
                _only(table, ("layout", "in", "at", "stride"))
                buffer = self._name(self._text(table, "in", self._name(name)))
                layout = self._sizes.layout(self._size_text(table, "layout"))
                offset = self._number(table, "at", ends.get(buffer, 0))
                stride = self._number(table, "stride", layout.part.width)
                part = replace(layout.part, name=name, offset=offset, stride=stride)
                if stride < part.width:
                    raise BadInput(f"stride is less than the {part.width} bytes of a row")
                found[name] = Matrix(buffer, layout, part)
                ends[buffer] = _end(found[name])
                if ends[buffer] > MOST_BYTES:
                    raise BadInput(f"its buffer would have more than {MOST_BYTES >> 20} MB")
        if not found:
            raise BadInput(f"{key} is empty")
        return found

    def _buffers(
        self, options: Table, reads: dict[str, Matrix], writes: dict[str, Matrix]
    ) -> dict[str, Buffer]:
        buffers, matrices = {}, [*reads.values(), *writes.values()]
        for name in dict.fromkeys([*(matrix.buffer for matrix in matrices), *options]):
            with located(f"buffers.{name[:64]}"):
                table = _get(options, self._name(name), (dict,), {})
                _only(table, ("bytes", "scratch", "tables", "align", "padding", "public"))
                least = max((_end(m) for m in matrices if m.buffer == name), default=0)
                results = [m.part for m in writes.values() if m.buffer == name]
                scratch, public = (_get(table, k, (bool,), False) for k in ("scratch", "public"))
                buffers[name] = buffer = Buffer(
                    name,
                    self._number(table, "bytes", least),
                    scratch or bool(results),
                    scratch,
                    self._text(table, "tables", ""),
                    self._number(table, "align", 1),
                    self._number(table, "padding", 0),
                    public,
                )
                if buffer.length < max(least, 1):
                    raise BadInput(f"bytes must be at least {max(least, 1)}")
                if buffer.align not in _ALIGNMENTS or buffer.padding > MOST_PADDING:
                    raise BadInput(
                        f"align is a power of 2 up to 64, and padding up to {MOST_PADDING}"
                    )
                if buffer.tables and buffer.written:
                    raise BadInput("a buffer of tables can only be read")
                if np.sum(within(results, least)) < sum(p.count * p.width for p in results):
                    raise BadInput("two of its results overlap")
        if sum(buffer.length for buffer in buffers.values()) > 2 * MOST_BYTES:
            raise BadInput(f"its buffers have more than {2 * MOST_BYTES >> 20} MB in all")
        return buffers

    def _equation(
        self, entry: Table, reads: dict[str, Matrix], writes: dict[str, Matrix]
    ) -> Equation:
        match = re.fullmatch(r"(\w+) ?\* ?(\w+) ?= ?(\w+)", self._text(entry, "solves"))
        if not match or match[1] not in reads or [match[2]] != list(writes):
            raise BadInput('solves must be "L * x = y" or "L * X = I", with one result, x or X')
        matrix, unknown, right = match.groups()
        side = reads[matrix].layout.sizes[0]
        square, vector = [("Col", (side, side)), ("Row", (side, side))], [("Vector", (side,))]
        due = [(matrix, reads, square), (unknown, writes, square if right == IDENTITY else vector)]
        for name, found, layouts in due + [(right, reads, vector)] * (right != IDENTITY):
            if (
                name not in found
                or (found[name].layout.kind, found[name].layout.sizes) not in layouts
            ):
                what = "a square Col or Row of side" if layouts is square else "a Vector of length"
                raise BadInput(f"solves: {name} must be {what} {side}")
        returns = _get(entry, "returns", (dict,), {})
        with located("returns"):
            _only(returns, ("success", "failure", "bytes"))
            if (size := _get(returns, "bytes", (int,), 4)) not in (1, 2, 4, 8):
                raise BadInput("bytes must be 1, 2, 4 or 8")
            success = _get(returns, "success", (int,), 1) % 256**size
            if success == (failure := _get(returns, "failure", (int,), 0) % 256**size):
                raise BadInput("success and failure must differ")
        return Equation(matrix, unknown, right, success, failure, size)


def _end(matrix: Matrix) -> int:
    part = matrix.part
    return part.offset + (part.count - 1) * part.stride + part.width
