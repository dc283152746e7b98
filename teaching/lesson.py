"""What a lesson is made of: steps of text, block matrices and checks, ready for any display."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from oilproof.spec.algebra import Matrix, Vector
from oilproof.spec.central import consecutive

# A matrix with a longer side than this is shown by its shape alone.
LARGEST_SHOWN = 24

# Some rows or columns that belong together: "vinegar", "oil" or "plain", and how many.
Group = tuple[str, int]


@dataclass(frozen=True)
class Grid:
    """A matrix cut into blocks. `entries` is empty if there are too many to show.

    A block's kind is "zero" or "identity" if its entries make it so. Otherwise it is "vinegar",
    "oil", "mixed" or "plain", after the variables that it joins. The labels say what each row and
    column of the entries stands for, if anything.
    """

    name: str
    heights: tuple[int, ...]
    widths: tuple[int, ...]
    kinds: tuple[tuple[str, ...], ...]
    entries: tuple[tuple[str, ...], ...]
    row_labels: tuple[str, ...] = ()
    column_labels: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        rows, columns = sum(self.heights), sum(self.widths)
        if self.entries:
            return self.name
        return f"{self.name} ({f'{columns} elements' if rows == 1 else f'{rows} × {columns}'})"

    def label(self, i: int, j: int) -> str:
        """What stands for a block whose entries are not shown."""
        kind, height, width = self.kinds[i][j], self.heights[i], self.widths[j]
        size = f"{width}" if sum(self.heights) == 1 else f"{height}×{width}"
        return size if kind == "plain" else f"{size} {kind}"


@dataclass(frozen=True)
class Check:
    """A statement, and whether it was computed to hold."""

    statement: str
    holds: bool


@dataclass(frozen=True)
class Value:
    """Something to print as it is, such as bytes in hex."""

    name: str
    text: str


# A paragraph, a row of matrices, a check or a value.
Item = str | tuple[Grid, ...] | Check | Value


@dataclass(frozen=True)
class Step:
    title: str
    items: tuple[Item, ...]


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: tuple[Step, ...]

    @property
    def holds(self) -> bool:
        items = (item for step in self.steps for item in step.items)
        return all(item.holds for item in items if isinstance(item, Check))

    def as_json(self) -> dict[str, Any]:
        steps = [{"title": s.title, "items": list(map(_as_json, s.items))} for s in self.steps]
        return {"title": self.title, "holds": self.holds, "steps": steps}


def _as_json(item: Item) -> dict[str, Any]:
    if isinstance(item, str):
        return {"type": "text", "text": item}
    if isinstance(item, tuple):
        return {"type": "matrices", "matrices": list(map(asdict, item))}
    return {"type": "check" if isinstance(item, Check) else "value", **asdict(item)}


def variables(vinegar: int, oil: int | Sequence[int]) -> list[Group]:
    """The groups of the variables of a central map."""
    layers = oil if isinstance(oil, Sequence) else [oil]
    return [("vinegar", vinegar), *(("oil", size) for size in layers)]


def halves(side: int) -> list[Group]:
    """The groups that cut a square matrix into quarters."""
    return [("plain", side // 2), ("plain", side - side // 2)]


def numeral(number: int, order: int) -> str:
    """The integer of an element as it is shown: in hex if elements are strings of bits."""
    return str(number) if order % 2 else f"{number:0{len(f'{int(order) - 1:X}')}X}"


def grid(
    name: str,
    value: Matrix | Vector,
    columns: Sequence[Group] | None = None,
    rows: Sequence[Group] | None = None,
    number: Callable[[Any], int] | None = None,
    largest: int = LARGEST_SHOWN,
) -> Grid:
    """A matrix, or a vector as one row. A square matrix has its rows grouped like its columns.

    `number` gives the integer of an element.
    """
    M = value if hasattr(value, "ncols") else value.row()
    columns = columns or [("plain", M.ncols())]
    rows = rows or (columns if M.is_square() else [("plain", M.nrows())])
    heights, widths = (tuple(int(size) for _, size in groups) for groups in (rows, columns))
    kinds = tuple(
        tuple(
            _kind(M[down.start : down.stop, across.start : across.stop], {first, second})
            for (second, _), across in zip(columns, consecutive(widths), strict=True)
        )
        for (first, _), down in zip(rows, consecutive(heights), strict=True)
    )
    if max(M.dimensions()) > largest:
        return Grid(name, heights, widths, kinds, ())
    field = M.base_ring()

    def text(element: Any) -> str:
        if field.degree() == 1:
            return str(element)
        return numeral(number(element) if number else int(element.to_integer()), field.order())

    return Grid(name, heights, widths, kinds, tuple(tuple(map(text, row)) for row in M.rows()))


def _kind(block: Matrix, roles: set[str]) -> str:
    if block.is_zero():
        return "zero"
    if block.is_square() and block.is_one():
        return "identity"
    named = roles - {"plain"}
    return "mixed" if len(named) == 2 else (named or roles).pop()
