"""A peer's cycles over ours, as numbers and as a chart."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from oilproof.bench.operations import PEER
from oilproof.bench.timing import Result
from oilproof.errors import MissingTool


@dataclass(frozen=True)
class Ratio:
    """Above 1, ours is the faster."""

    scheme: str
    operation: str
    ratio: float


def ratios(results: Sequence[Result]) -> list[Ratio]:
    """One for each operation that both sides ran."""
    peer = {(r.scheme, r.operation): r.cycles for r in results if r.impl == PEER}
    return [
        Ratio(r.scheme, r.operation, round(peer[r.scheme, r.operation] / r.cycles, 3))
        for r in results
        if r.impl != PEER and (r.scheme, r.operation) in peer
    ]


def mean(found: Sequence[Ratio]) -> float:
    return round(geometric_mean(each.ratio for each in found), 3)


def chart(panels: Mapping[str, Sequence[Ratio]]) -> bytes:
    """An SVG picture of titled panels, with a line for each set and a mark for each operation."""
    try:
        from matplotlib import rc_context
        from matplotlib.figure import Figure
    except ImportError:
        raise MissingTool("a chart needs matplotlib: `pip install matplotlib`") from None
    names = list(dict.fromkeys(each.scheme for found in panels.values() for each in found))
    size = (3 + 4 * len(panels), 1.5 + 0.19 * len(names))
    figure = Figure(figsize=size, layout="constrained")
    (row,) = figure.subplots(1, len(panels), sharex=True, sharey=True, squeeze=False)
    for axes, (title, found) in zip(row, panels.items(), strict=True):
        for operation, marker in (("keygen", "s"), ("sign", "o"), ("verify", "D")):
            marks = [each for each in found if each.operation == operation]
            lines = [names.index(each.scheme) for each in marks]
            axes.scatter([each.ratio for each in marks], lines, 20, marker=marker, label=operation)
        axes.axvline(1, color="black", linewidth=1)
        axes.set_xscale("log", base=2)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.set(title=title, xlabel="the peer's cycles over ours", ylim=(len(names) - 0.4, -0.6))
        axes.set_yticks(range(len(names)), names, fontsize=8)
        axes.grid(alpha=0.3)
    legend = row[0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside upper center", ncols=3, frameon=False)
    picture = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "oilproof"}):
        figure.savefig(picture, format="svg", metadata={"Date": None, "Creator": None})
    return picture.getvalue()
