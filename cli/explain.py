"""`oilproof explain`: one key, signature and verification, step by step."""

import io
import sys
from pathlib import Path
from typing import Annotated

import typer

from oilproof import kinds, parameters
from oilproof.cli import options
from oilproof.cli.file_plan import FilePlan
from oilproof.drbg import Drbg


def command(
    name: options.SchemeName,
    html: Annotated[
        Path | None,
        typer.Option("--html", metavar="FILE", help="Write the steps as one web page instead."),
    ] = None,
    solver: Annotated[
        str, typer.Option("--solver", metavar="NAME", help="gauss, bmi1 or bmi2.")
    ] = "gauss",
    own_sets: options.Parameters = None,
    seed: options.ExperimentSeed = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Walk through one key, signature and verification.

    A toy set such as toy-uov shows every number, and a real set shapes and sizes. Without --seed
    the key is always the same.
    """
    scheme = parameters.find(name)
    solver = solver.lower()
    scheme.depth(solver)
    start, cited = options.experiment_seed(seed, 0)
    plan = FilePlan({"--parameters": own_sets}, force=force, as_json=as_json)
    page_file = html and plan.output("--html", html, kinds.PAGE)

    from oilproof.teaching import page, text
    from oilproof.teaching.explain import explain

    lesson = explain(scheme, Drbg(start), solver)
    if page_file:
        page_file.write(page.render(lesson))
    if as_json:
        about = {"version": 1, "scheme": scheme.name} | options.citation(scheme, cited)
        options.print_json(about | lesson.as_json())
    elif html is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            # A terminal that is not UTF-8 lacks some of the mathematical signs.
            sys.stdout.reconfigure(errors="replace")
        print(text.render(lesson), end="")
    if not lesson.holds:
        raise typer.Exit(1)
