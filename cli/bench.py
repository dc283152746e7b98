"""`oilproof bench`: cycles for each operation, beside a peer's or the papers'."""

from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from oilproof import kinds, parameters
from oilproof.backends import BACKENDS
from oilproof.cli import options
from oilproof.cli.file_plan import FilePlan
from oilproof.errors import BadInput

if TYPE_CHECKING:
    from oilproof.bench import Result

_PLACEHOLDER = "{scheme}"
_MOST_SECONDS = 3600


def command(
    names: options.SchemeNames = None,
    peer: Annotated[
        str | None,
        typer.Option(
            "--with",
            metavar="LIBRARY",
            help="Also time this library with NIST's interface. {scheme} stands for a set's name.",
        ),
    ] = None,
    papers: Annotated[
        bool, typer.Option("--papers", help="Measure the papers' tables again instead.")
    ] = False,
    seconds: Annotated[
        float, typer.Option("--seconds", metavar="S", help="Time each set for about so long.")
    ] = 1.0,
    chart: Annotated[
        Path | None, typer.Option("--chart", metavar="FILE", help="Draw the ratios, as SVG.")
    ] = None,
    force: options.Force = False,
    impl: Annotated[
        str | None,
        typer.Option(
            "--impl", metavar="NAME", help=f"{', '.join(BACKENDS)}. Default: the fastest."
        ),
    ] = None,
    library: options.Library = None,
    as_json: options.Json = False,
) -> None:
    """Count the cycles of each operation, as the median of interleaved calls.

    With no name it times every set but the toys, or each for which --with has a library.
    """
    from oilproof.bench import bench, ratios

    if not 0 <= seconds <= _MOST_SECONDS:
        raise BadInput(f"--seconds must lie between 0 and {_MOST_SECONDS}")
    if papers:
        if names or peer or chart:
            raise BadInput("--papers chooses its own sets, and takes neither --with nor --chart")
        _papers(impl, library, seconds, as_json)
        return
    if chart and not peer:
        raise BadInput("--chart draws ratios, so it needs --with")
    chosen = _choose(names, peer)
    inputs = {"--with": list(dict.fromkeys(chosen.values())), "--library": library}
    plan = FilePlan(inputs, force=force, as_json=as_json)
    chart_file = plan.output("--chart", chart, kinds.CHART) if chart else None
    results: list[Result] = []
    with options.progress("timing", len(chosen)) as step:
        for name, path in chosen.items():
            results += bench(name, path, impl, library, seconds)
            step(name)
    if chart_file:
        chart_file.write(ratios.chart({"": ratios.ratios(results)}))
    _report(results, as_json)


def _choose(names: list[str] | None, peer: str | None) -> dict[str, Path | None]:
    """The sets to time, each with its peer."""
    real = [scheme.name for scheme in parameters.schemes() if scheme.status != "toy"]
    wanted = [parameters.find(name).name for name in names] if names else real
    if peer is None:
        return dict.fromkeys(wanted)
    if _PLACEHOLDER not in peer and len(set(wanted)) > 1:
        raise BadInput(
            f"name the one set that --with implements, or put {_PLACEHOLDER} in its path"
        )
    paths = {name: Path(peer.replace(_PLACEHOLDER, name)) for name in wanted}
    found: dict[str, Path | None] = {n: path for n, path in paths.items() if names or path.exists()}
    if not found:
        raise BadInput(f"no set has a library at {peer}")
    return found


def _report(results: "list[Result]", as_json: bool) -> None:
    from oilproof.bench import ratios
    from oilproof.bench.operations import PEER

    compared = ratios.ratios(results)
    tokens = {r.scheme: r.token_bytes for r in results if r.token_bytes}
    if as_json:
        report: dict[str, object] = {"results": [asdict(result) for result in results]}
        if compared:
            report |= {"ratios": list(map(asdict, compared)), "mean": ratios.mean(compared)}
        options.print_json(report)
        return
    peers = {(r.scheme, r.operation): r.cycles for r in results if r.impl == PEER}
    by_name = {(each.scheme, each.operation): round(each.ratio, 2) for each in compared}
    header = ("set", "impl", "operation", "cycles", *(("peer", "peer/ours") if compared else ()))
    rows = [
        (r.scheme, r.impl, r.operation, r.cycles, peers.get(key, ""), by_name.get(key, ""))
        for r in results
        if r.impl != PEER and (key := (r.scheme, r.operation))
    ]
    options.print_table(header, (row[: len(header)] for row in rows))
    for name, size in tokens.items():
        print(f"{name}: a token has {size} bytes")
    if compared:
        print(f"geometric mean of peer/ours: {ratios.mean(compared):.2f}")


def _papers(impl: str | None, library: Path | None, seconds: float, as_json: bool) -> None:
    from oilproof.bench.papers import Figure, experiments

    runs = experiments(impl, library, seconds)
    figures: list[Figure] = []
    with options.progress("timing", len(runs)) as step:
        for run in runs:
            figures += run()
            step()
    figures.sort(key=lambda figure: figure.table)
    if as_json:
        options.print_json({"figures": [asdict(figure) for figure in figures]})
        return
    for table, cells in groupby(figures, lambda figure: figure.table):
        print("{}, Table {}".format(*table.split()))
        rows = [(f.subject, f.quantity, f.unit, f.paper or "", f.measured) for f in cells]
        options.print_table(("", "", "", "paper", "measured"), rows)
        print()
