"""The figure of `oilproof theorems --plot`: success against the number of signatures, leaked bits
against signatures, and the Circulant UOV paper's figure 2 beside the exact formula."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from oilproof.attacks import counts
from oilproof.attacks.claims import circulant, trade_off
from oilproof.attacks.claims.evidence import Share
from oilproof.attacks.claims.lab import Lab
from oilproof.attacks.demonstration import attack
from oilproof.attacks.forgery import judge
from oilproof.parameters import find

PANELS = (("reuse", "equivalent"), ("leak", "equivalent"), ("leak", "affine"))
STYLES = {"minimal": ("#0072b2", "o", "ours"), "paper": ("#d55e00", "s", "the paper's")}
CURVES = (("#0072b2", "o"), ("#d55e00", "s"), ("#009e73", "^"))
SHOWN_CONFIDENCE = 0.95


@dataclass(frozen=True)
class Panel:
    """For each method: its bound, and its share of accepted forgeries by number of signatures."""

    title: str
    bounds: dict[str, int]
    curves: dict[str, dict[int, Share]]


def trials(lab: Lab) -> range:
    return lab.trials(4)


def measure(lab: Lab, name: str, kind: str, form: str, step: Callable[[], None]) -> Panel:
    """Each trial is a fresh transcript, cut at each length. An unlucky one is not drawn again."""
    lab.start(f"{name} {kind} {form}")
    victim = lab.victim(name, form)
    bounds = {method: counts.needed(victim.scheme, kind, method, form) for method in STYLES}
    longest = bounds["paper"] + 2
    results: dict[str, dict[int, list[object]]] = {
        method: {k: [] for k in sorted({1, max(bound - 1, 1), bound, bound + 1, longest})}
        for method, bound in bounds.items()
    }
    for _ in trials(lab):
        seen = victim.transcript(kind, longest)
        for method, by_count in results.items():
            for count, outcomes in by_count.items():
                outcomes.append(attack(victim.pk, seen.first(count), method, lab.rng).signature)
        step()
    curves = {m: {k: Share.of(o) for k, o in by_count.items()} for m, by_count in results.items()}
    title = "reused vinegar" if kind == "reuse" else f"leaked vinegar, {form} key"
    return Panel(f"{name}: {title}", bounds, curves)


def steps(lab: Lab, names: Sequence[str]) -> int:
    leaks = sum(map(len, trade_off.series(find(names[0])).values()))
    return len(names) * len(PANELS) * len(trials(lab)) + leaks


def plot(lab: Lab, names: Sequence[str], file_format: str, step: Callable[[], None]) -> bytes:
    """The figure's file. `step` is called so many times as `steps` says."""
    figure = Figure(figsize=(12, 2.8 * (len(names) + 2)), layout="constrained")
    grid = figure.add_gridspec(len(names) + 2, len(PANELS))
    for row, name in enumerate(names):
        for column, (kind, form) in enumerate(PANELS):
            _draw(figure.add_subplot(grid[row, column]), measure(lab, name, kind, form, step))
    _draw_trade_off(figure.add_subplot(grid[-2, :]), lab, names[0], step)
    _draw_circulant(figure.add_subplot(grid[-1, :]), lab)
    judges = sorted({judge(find(name)) for name in names})
    figure.suptitle(
        f"Forgeries that {' or '.join(judges)} accepts, in {len(trials(lab))} trials a point; "
        f"bars are {SHOWN_CONFIDENCE:.0%} intervals"
    )
    image = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "oilproof"}):
        figure.savefig(image, format=file_format)
    return image.getvalue()


def _points(axes: Any, shares: dict[int, Share], **style: object) -> None:
    means = [share.successes / share.trials for share in shares.values()]
    lows, highs = zip(*(share.interval(SHOWN_CONFIDENCE) for share in shares.values()), strict=True)
    axes.plot(list(shares), means, markersize=4, **style)
    axes.vlines(list(shares), lows, highs, color=style["color"], alpha=0.35)


def _draw(axes: Any, panel: Panel) -> None:
    for method, (colour, marker, whose) in STYLES.items():
        bound = panel.bounds[method]
        _points(axes, panel.curves[method], color=colour, marker=marker)
        axes.axvline(bound, color=colour, linestyle="--", linewidth=1, label=f"{whose}: {bound}")
    axes.set(xscale="log", xlabel="signatures", ylabel="success", ylim=(-0.05, 1.05))
    axes.set_title(panel.title, fontsize=10)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.legend(loc="center", fontsize=9)


def _draw_trade_off(axes: Any, lab: Lab, name: str, step: Callable[[], None]) -> None:
    curves = zip(trade_off.series(find(name)).items(), CURVES, strict=False)
    for (label, flaws), (colour, marker) in curves:
        points = []
        for flaw in flaws:
            points.append(trade_off.measure(lab, name, flaw))
            step()
        bits = [point.bits for point in points]
        axes.plot(bits, [point.predicted for point in points], color=colour, linewidth=1)
        axes.plot(bits, [p.measured for p in points], marker, color=colour, label=label)
    axes.set(xscale="log", yscale="log", xlabel="leaked bits in each signature")
    axes.set(ylabel="signatures needed")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("{x:g}")
    title = f"{name}: partial leaks. A line is the predicted median, and a point one transcript"
    axes.set_title(title, fontsize=10)
    axes.legend(loc="lower left", fontsize=9)


def _draw_circulant(axes: Any, lab: Lab) -> None:
    lab.start("figure 2")
    sizes, each = circulant.FIGURE_SIZES, lab.trials(200)
    exact = [float(circulant.exact_chance(circulant.Q, o)) for o in sizes]
    axes.plot(sizes, exact, color=STYLES["minimal"][0], linewidth=1, label="exact formula")
    sampled = {o: circulant.sampled_chance(o, each) for o in sizes}
    label = f"{len(each):,} trials"
    _points(axes, sampled, color=STYLES["paper"][0], marker="s", linestyle="", label=label)
    axes.axhline(30 / 31, color="grey", linestyle="--", linewidth=1, label="30/31")
    axes.set(xlabel="o", ylabel="invertible")
    axes.set_title("Circulant UOV, figure 2: circulant matrices over GF(31)", fontsize=10)
    axes.legend(loc="lower center", fontsize=9, ncols=3)
