"""A lesson as plain text."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from oilproof.spec.central import consecutive
from oilproof.teaching.lesson import Check, Grid, Item, Lesson, Value

WIDTH = 80
GAP = "    "


def render(lesson: Lesson) -> str:
    parts = [f"{lesson.title}\n{'=' * len(lesson.title)}"]
    for number, step in enumerate(lesson.steps, 1):
        title = f"{number}. {step.title}"
        parts += [f"{title}\n{'-' * len(title)}", *map(_item, step.items)]
    return "\n\n".join(parts) + "\n"


def _item(item: Item) -> str:
    if isinstance(item, str):
        return textwrap.fill(item, WIDTH)
    if isinstance(item, Check):
        line = f"[{'checked' if item.holds else 'FAILED'}] {item.statement}"
        return textwrap.fill(line, WIDTH, subsequent_indent="  ")
    if isinstance(item, Value):
        return textwrap.fill(f"{item.name}: {item.text}", WIDTH, subsequent_indent="  ")
    return figure(item)


def figure(grids: Sequence[Grid]) -> str:
    """The grids side by side, as many to a row as fit."""
    rows: list[list[list[str]]] = [[]]
    for grid in grids:
        lines = [grid.title, *_lines(grid)]
        lines = [line.ljust(max(map(len, lines))) for line in lines]
        if rows[-1] and sum(len(GAP + box[0]) for box in rows[-1]) + len(lines[0]) > WIDTH:
            rows.append([])
        rows[-1].append(lines)
    return "\n\n".join("\n".join(_side_by_side(row)) for row in rows)


def _side_by_side(boxes: list[list[str]]) -> Iterator[str]:
    for pieces in zip_longest(*boxes, fillvalue=""):
        padded = (piece.ljust(len(box[0])) for piece, box in zip(pieces, boxes, strict=True))
        yield GAP.join(padded).rstrip()


def _lines(grid: Grid) -> Iterator[str]:
    table: Sequence[Sequence[str]] = grid.entries
    down, across = consecutive(grid.heights), consecutive(grid.widths)
    if not table:
        table = [[grid.label(i, j) for j in range(len(across))] for i in range(len(down))]
        down, across = consecutive([1] * len(down)), consecutive([1] * len(across))
    heads, names = grid.column_labels, grid.row_labels or [""] * len(table)
    widest = max(len(entry) for row in table for entry in row)
    widths = [max(widest, len(head)) for head in heads or [""] * len(table[0])]
    margin = max(len(name) + 1 for name in names) if grid.row_labels else 0

    def line(cells: Sequence[str], between: str) -> str:
        return between.join(" ".join(cells[j].rjust(widths[j]) for j in part) for part in across)

    if heads:
        yield " " * (margin + 1) + line(heads, "   ")
    for group in down:
        if group.start:
            rule = line(["-" * width for width in widths], "-+-").replace(" ", "-")
            yield f"{'':{margin}}[{rule}]"
        for i in group:
            yield f"{names[i]:{margin}}[{line(table[i], ' | ')}]"
