"""`oilproof vectors`: write the vector files of a set, or check a file from anywhere."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from oilproof import files, parameters
from oilproof.cli import options
from oilproof.cli.file_plan import FilePlan

MOST_NAMED = 10

app = typer.Typer(help="Make and check test vectors.")


@app.command()
def make(
    name: options.SchemeName,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write into.")],
    count: Annotated[
        int, typer.Option(min=1, max=10_000, help="Records in the .req and .rsp files.")
    ] = 1,
    full_keys: Annotated[
        bool, typer.Option("--full-keys", help="Write large keys in full, beside seed and digest.")
    ] = False,
    seed: options.Seed = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Write NIST and JSON vector files, with values from the Sage specification.

    Without --seed they are the official known answers and the published suite.
    """
    from oilproof.vectors import rsp

    scheme = parameters.find(name)
    start = rsp.NIST_SEED if seed is None else options.seed_bytes(seed)
    from oilproof.vectors import make as making

    plan = FilePlan({}, as_json=as_json)
    for path in making.paths(scheme, out, count):
        plan.reserve("--out", path)
    with options.progress("vectors") as step:
        paths = making.write(scheme, out, start, count, full_keys, step, force)
    if as_json:
        options.print_json({"scheme": scheme.name, "files": list(map(str, paths))})
    else:
        print("\n".join(map(files.printable, paths)))


@app.command()
def check(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="A .rsp or JSON vector file.")],
    name: Annotated[
        str | None,
        typer.Option("--scheme", metavar="SCHEME", help="The set, if the file does not tell."),
    ] = None,
    impl: options.Impl = None,
    library: options.Library = None,
    as_json: options.Json = False,
) -> None:
    """Check a vector file, and name the first record and field that differ."""
    from oilproof.equivalence import implementation
    from oilproof.vectors import check as checking

    scheme = None if name is None else parameters.find(name)
    with options.progress("records") as step:
        result = checking.check(path, lambda s: implementation(s, impl, library), scheme, step)
    if repeated := result.repeated:
        more = f" and {len(repeated) - MOST_NAMED:,} more" if len(repeated) > MOST_NAMED else ""
        options.warn(f"{path} has repeated records: {', '.join(repeated[:MOST_NAMED])}{more}")
    if as_json:
        options.print_json(asdict(result))
    else:
        count = f"{result.checked} record{'' if result.checked == 1 else 's'}"
        line = f"{count} checked, with no difference"
        if found := result.difference:
            line = f"{found.record} differs in {found.field}: {found.detail} ({count} agreed first)"
        print(files.printable(f"{result.algorithm}: {line}"))
    if result.difference:
        raise typer.Exit(1)
