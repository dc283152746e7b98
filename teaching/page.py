"""A lesson as one HTML page that loads nothing else. Matrices are SVG, so they fit any screen."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import accumulate

from oilproof.teaching.lesson import Check, Grid, Item, Lesson, Value

# Each kind of block: its colour, and what the legend calls it.
KINDS = {
    "vinegar": ("#f6c6d4", "vinegar"),
    "mixed": ("#c5e0f5", "mixed: vinegar × oil"),
    "oil": ("#f7dc7a", "oil"),
    "plain": ("#e3e1ee", "other"),
    "identity": ("#cfe8cf", "identity block"),
    "zero": ("#ffffff", "zero block"),
}

# In pixels: the side of an entry, and the longer side and the thinnest block of a bare shape.
CELL, SHAPE, THINNEST = 26, 280, 28

STYLE = """
:root { color-scheme: light dark; }
body { font: 1rem/1.55 system-ui, sans-serif; max-width: 62rem; margin: 0 auto; padding: 1rem; }
h1 { font-size: 1.6rem; line-height: 1.2; }
h2 { font-size: 1.2rem; margin-top: 2.2rem; border-top: 1px solid #8886; padding-top: 1rem; }
p { max-width: 44rem; }
code { overflow-wrap: anywhere; }
"""
ELEMENT_STYLE = """
.legend span { white-space: nowrap; margin-right: 1rem; }
.legend i { display: inline-block; width: 1em; height: 1em; border: 1px solid #555;
  margin-right: .3em; vertical-align: -.15em; }
.checked, .failed { border-left: 4px solid #2e8b57; padding-left: .6rem; }
.failed { border-color: #d22; font-weight: bold; }
"""


def render(lesson: Lesson) -> str:
    steps = list(enumerate(lesson.steps, 1))
    contents = "".join(f'<li><a href="#step-{i}">{escape(s.title)}</a></li>' for i, s in steps)
    lines = [
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(lesson.title)}</title>\n<style>{STYLE}{ELEMENT_STYLE}</style>",
        f"<h1>{escape(lesson.title)}</h1>\n<nav><ol>{contents}</ol></nav>",
        legend(),
    ]
    for number, step in steps:
        lines += [f'<h2 id="step-{number}">{number}. {escape(step.title)}</h2>']
        lines += map(element, step.items)
    return "\n".join([*lines, "</html>\n"])


def legend() -> str:
    keys = (
        f'<span><i style="background:{colour}"></i>{name}</span>' for colour, name in KINDS.values()
    )
    return f'<p class="legend">{" ".join(keys)}</p>'


def element(item: Item) -> str:
    if isinstance(item, str):
        return f"<p>{escape(item)}</p>"
    if isinstance(item, Check):
        verdict = "checked" if item.holds else "failed"
        return f'<p class="{verdict}">{verdict.title()}: {escape(item.statement)}</p>'
    if isinstance(item, Value):
        return f"<p><b>{escape(item.name)}:</b> <code>{escape(item.text)}</code></p>"
    return figure(item)


def figure(grids: Sequence[Grid]) -> str:
    """The grids side by side. The styles are inline, since a notebook lacks our style sheet."""
    figures = "".join(
        f'<figure style="margin:0;max-width:100%"><figcaption>{escape(grid.title)}</figcaption>'
        f"{_svg(grid)}</figure>"
        for grid in grids
    )
    return f'<div style="display:flex;flex-wrap:wrap;gap:1rem 1.5rem;margin:1rem 0">{figures}</div>'


def _svg(grid: Grid) -> str:
    scale = CELL if grid.entries else SHAPE / max(sum(grid.heights), sum(grid.widths))
    # A lone block has no neighbour to be in proportion with, and its title gives its size.
    if not grid.entries and len(grid.heights) == len(grid.widths) == 1:
        scale /= 2.5
    ys, xs = (
        list(
            accumulate(
                (max(round(size * scale), 0 if grid.entries else THINNEST) for size in sizes),
                initial=1 + CELL * bool(labels),
            )
        )
        for sizes, labels in ((grid.heights, grid.column_labels), (grid.widths, grid.row_labels))
    )
    width, height = xs[-1] + 1, ys[-1] + 1
    return (
        f'<svg viewBox="0 0 {width} {height}" width="{width}" style="max-width:100%;height:auto" '
        f'role="img" aria-label="{escape(grid.title)}" font-family="monospace" font-size="13" '
        f'text-anchor="middle" fill="#111">{"".join(_shapes(grid, xs, ys))}</svg>'
    )


def _shapes(grid: Grid, xs: list[int], ys: list[int]) -> Iterator[str]:
    def middle(edges: list[int], place: int) -> int:
        return edges[0] + place * CELL + CELL // 2

    for i, kinds in enumerate(grid.kinds):
        for j, kind in enumerate(kinds):
            width, height = xs[j + 1] - xs[j], ys[i + 1] - ys[i]
            yield (
                f'<rect x="{xs[j]}" y="{ys[i]}" width="{width}" height="{height}" '
                f'fill="{KINDS[kind][0]}" stroke="#555"/>'
            )
            if not grid.entries:
                words = grid.label(i, j).split() if height > THINNEST else [grid.label(i, j)]
                for line, word in enumerate(words):
                    y = ys[i] + height // 2 + 15 * line - 7 * (len(words) - 1)
                    yield _text(xs[j] + width // 2, y, word, room=width - 4)
    for i, row in enumerate(grid.entries):
        for j, entry in enumerate(row):
            yield _text(middle(xs, j), middle(ys, i), entry, room=CELL - 2)
    labels = [(middle(xs, j), CELL // 2 + 3, head) for j, head in enumerate(grid.column_labels)]
    labels += [(CELL // 2 - 1, middle(ys, i), name) for i, name in enumerate(grid.row_labels)]
    # They lie outside the blocks, on the page's own background.
    for x, y, label in labels:
        yield f'<text x="{x}" y="{y + 4}" font-size="11" fill="currentColor">{escape(label)}</text>'


def _text(x: int, y: int, text: str, room: int) -> str:
    """Text centred at a point: grey if it is zero, and smaller if it would not fit."""
    grey = "" if text.strip("0") else ' fill="#777"'
    size = "" if 8 * len(text) <= room else f' font-size="{13 * room // (8 * len(text))}"'
    return f'<text x="{x}" y="{y + 4}"{grey}{size}>{escape(text)}</text>'
