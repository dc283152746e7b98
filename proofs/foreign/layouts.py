"""The sizes and layouts that a contract file writes as text, such as `32 + Tri(v, m)`.

The layouts are those of docs/formats.md. In a sum, one stands for its length in bytes.
"""

import ast
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from oilproof.errors import BadInput
from oilproof.parameters import triangle
from oilproof.proofs.contracts import Part

MOST_BYTES = 8 << 20

_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
}

# From a layout's sizes: the shape of its array of rows, and last the elements in a row.
_SHAPES: dict[str, Callable[..., tuple[int, ...]]] = {
    "Vector": lambda n: (n,),
    "Col": lambda r, c: (c, r),
    "Row": lambda r, c: (r, c),
    "Rect": lambda r, c, e: (r, c, e),
    "Tri": lambda r, e: (triangle(r), e),
}
_KNOWN = "Vector(n), Col(r, c), Row(r, c), Rect(r, c, e) or Tri(r, e)"


@dataclass(frozen=True)
class Layout:
    """`part` has its rows of bytes, from offset 0 on and with no gaps."""

    kind: str
    sizes: tuple[int, ...]
    part: Part

    def value(self, stored: str) -> str:
        """The Cryptol for the specification's value, from that for the stored rows."""
        if self.kind == "Row":
            return _transposed(stored, *self.sizes)
        return f"full`{{{self.sizes[0]}}} {stored}" if self.kind == "Tri" else stored

    def stored(self, value: str) -> str:
        """The opposite."""
        if self.kind == "Row":
            return _transposed(value, *reversed(self.sizes))
        return f"triangle`{{{self.sizes[0]}}} {value}" if self.kind == "Tri" else value


def _transposed(words: str, count: int, length: int) -> str:
    return f"map pack`{{{count}}} (transpose (map elements`{{{length}}} {words}))"


@dataclass(frozen=True)
class Sizes:
    """The `names` that the text may use. They include `bits`, those of an element."""

    names: Mapping[str, int]

    def number(self, text: str) -> int:
        return self._number(_parsed(text))

    def layout(self, text: str) -> Layout:
        return self._layout(_parsed(text))

    def _number(self, node: ast.expr) -> int:
        match node:
            case ast.Constant(value=int(value)) if not isinstance(value, bool):
                pass
            case ast.Name(id=name) if name in self.names:
                value = self.names[name]
            case ast.Name(id=name):
                raise BadInput(f"{name[:40]} is none of the sizes {', '.join(self.names)}")
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                first, second = self._number(left), self._number(right)
                if isinstance(op, ast.Div) and not second:
                    raise BadInput(f"{ast.unparse(node)[:60]} divides by 0")
                value = _OPERATORS[type(op)](first, second)
            case ast.Call():
                part = self._layout(node).part
                value = part.count * part.width
            case _:
                raise BadInput(
                    f"{ast.unparse(node)[:60]} is no size: use names, numbers and + - * /"
                )
        if not 0 <= value <= MOST_BYTES:
            raise BadInput(f"{ast.unparse(node)[:60]} is not from 0 to {MOST_BYTES}")
        return value

    def _layout(self, node: ast.expr) -> Layout:
        match node:
            case ast.Call(func=ast.Name(id=kind), args=arguments, keywords=[]) if (
                kind in _SHAPES and len(arguments) == _SHAPES[kind].__code__.co_argcount
            ):
                sizes = tuple(map(self._number, arguments))
            case _:
                raise BadInput(f"{ast.unparse(node)[:60]} is none of {_KNOWN}")
        *shape, length = _SHAPES[kind](*sizes)
        width, spare = divmod(length * self.names["bits"], 8)
        if spare or not all(sizes):
            cause = "rows that are not whole bytes" if spare else "a size of 0"
            raise BadInput(f"{ast.unparse(node)[:60]} has {cause}")
        return Layout(kind, sizes, Part("", tuple(shape), width, 0, width))


def _parsed(text: str) -> ast.expr:
    try:
        return ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError):
        raise BadInput(f"{text[:60]!r} is no size and no layout") from None
