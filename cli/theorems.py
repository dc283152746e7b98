"""`oilproof theorems`: a computed verdict on each claim of the papers."""

import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from oilproof import kinds, parameters
from oilproof.attacks import counts
from oilproof.attacks.claims import catalogue
from oilproof.attacks.claims.evidence import CONFIDENCE
from oilproof.cli import options
from oilproof.cli.file_plan import FilePlan
from oilproof.errors import BadInput
from oilproof.streams import is_stream

PLOT_FORMATS = ("svg", "png", "pdf")
PLOT_SCHEMES = ("uov-slk-I", "rainbow-I-classic")
WIDTH = 100

Ids = Annotated[
    list[str] | None, typer.Argument(metavar="[ID]...", help="Claims to check. Default: all.")
]
Thorough = Annotated[
    bool, typer.Option("--thorough", help="Add levels III and V, and take 5 times the trials.")
]
Plot = Annotated[
    Path | None,
    typer.Option(
        "--plot",
        metavar="FILE",
        help="Also plot success, and leaked bits, against signatures, as .svg, .png or .pdf.",
    ),
]
PlotSchemes = Annotated[
    list[str] | None,
    typer.Option(
        "--plot-scheme",
        metavar="SCHEME",
        help=f"A set to plot; may be repeated. Default: {' and '.join(PLOT_SCHEMES)}.",
    ),
]


def command(
    ids: Ids = None,
    thorough: Thorough = False,
    plot: Plot = None,
    plot_schemes: PlotSchemes = None,
    force: options.Force = False,
    own_sets: options.Parameters = None,
    seed: options.ExperimentSeed = None,
    as_json: options.Json = False,
) -> None:
    """Check the papers' claims: status 0 if each verdict is the one that docs/theorems.md gives.

    The trials are the same in every run, unless --seed chooses others.
    """
    chosen, names = catalogue.select(ids or []), _plotted(plot, plot_schemes)
    start, cited = options.experiment_seed(seed, 0)
    plan = FilePlan({"--parameters": own_sets}, force=force, as_json=as_json)
    plot_file = plan.output("--plot", plot, kinds.CHART) if plot else None

    from oilproof.attacks.claims.lab import Lab

    lab, rows = Lab(start, thorough), []
    with options.progress("claims", len(chosen)) as step:
        for claim in chosen:
            rows.append(_row(catalogue.check(claim, lab)))
            if not as_json:
                _print_claim(rows[-1])
            step(claim.id)
    surprises = [row["id"] for row in rows if row["verdict"] != row["documented"]]
    if as_json:
        about = {"confidence": CONFIDENCE, "unexpected": surprises, "thorough": thorough}
        options.print_json({"claims": rows} | about | options.citation(seed=cited))
    else:
        options.print_table(("claim", "verdict"), [(row["id"], row["verdict"]) for row in rows])
        print(f"\nA range in brackets is a {CONFIDENCE:.3%} confidence interval.")
        print(f"NOT AS DOCUMENTED: {', '.join(surprises)}" if surprises else "All as documented.")
    if plot_file:
        from oilproof.attacks.claims import plot as figure

        with options.progress("plot", figure.steps(lab, names)) as step:
            plot_file.write(figure.plot(lab, names, _format(plot_file.path), step))
    if surprises:
        raise typer.Exit(1)


def _format(plot: Path) -> str:
    """A stream has no ending to go by, and gets the first format."""
    return plot.suffix[1:].lower() or (PLOT_FORMATS[0] if is_stream(plot) else "")


def _plotted(plot: Path | None, names: list[str] | None) -> list[str]:
    """The sets to plot. What is wrong is refused now, and not after minutes of work."""
    if plot is None:
        if names:
            raise BadInput("--plot-scheme needs --plot")
        return []
    if _format(plot) not in PLOT_FORMATS:
        raise BadInput(f"--plot needs a name that ends in .{', .'.join(PLOT_FORMATS)}, not {plot}")
    schemes = [parameters.find(name) for name in names or PLOT_SCHEMES]
    for scheme in schemes:
        counts.check(scheme, "leak", "minimal", "affine")
    return [scheme.name for scheme in schemes]


def _row(result: catalogue.Result) -> dict[str, Any]:
    from oilproof.proofs.coq.catalogue import for_claim

    claim = result.claim
    return {
        "id": claim.id,
        "verdict": result.verdict,
        "documented": claim.documented,
        "source": claim.source,
        "statement": claim.statement,
        "experiment": claim.experiment,
        "observations": [asdict(observation) for observation in result.observations],
        "correction": claim.correction or None,
        "coq": [theorem.name for theorem in for_claim(claim.id)],
    }


def _print_claim(row: dict[str, Any]) -> None:
    print(f"{row['id']}: {row['verdict']}")
    lines = [("claim", f"{row['statement']} ({row['source']})"), ("experiment", row["experiment"])]
    lines += [
        (f"{each['role']} {'ok' if each['agrees'] else 'NO'}", each["text"])
        for each in row["observations"]
    ]
    lines.append(("note" if row["documented"] == "holds" else "correction", row["correction"]))
    lines.append(("Coq", ", ".join(row["coq"])))
    for label, text in lines:
        if text:
            head = f"  {label:<14}"
            print(textwrap.fill(text, WIDTH, initial_indent=head, subsequent_indent=" " * 16))
    print(flush=True)
