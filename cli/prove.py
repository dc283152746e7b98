"""`oilproof prove`: the library against its Cryptol specification, for all inputs."""

import os
import re
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from oilproof import files, kinds
from oilproof.cli import options
from oilproof.cli.file_plan import FilePlan
from oilproof.errors import BadInput, OilproofError
from oilproof.proofs import failures
from oilproof.proofs.report import PROVED, STATUSES, Report, counted, tally

# Each process may need a gigabyte at level V.
_DEFAULT_JOBS = 2


def command(
    names: options.SchemeNames = None,
    provers: Annotated[
        list[str] | None,
        typer.Option(
            "--prover",
            metavar="NAME",
            help="binary (the default), model, saw or all. May be repeated.",
        ),
    ] = None,
    only_list: Annotated[
        bool, typer.Option("--list", help="Prove nothing, but show what each prover covers.")
    ] = False,
    kernels: Annotated[
        list[str] | None,
        typer.Option(
            "--kernel", metavar="NAME", help="Only this kernel or operation. May be repeated."
        ),
    ] = None,
    backends: Annotated[
        list[str] | None,
        typer.Option("--backend", metavar="NAME", help="Only this back end. May be repeated."),
    ] = None,
    jobs: Annotated[
        int, typer.Option("--jobs", metavar="N", min=1, help="Work in up to N processes.")
    ] = _DEFAULT_JOBS,
    shard: Annotated[
        str, typer.Option("--shard", metavar="I/N", help="Do the I-th of N shares of the work.")
    ] = "1/1",
    junit: Annotated[
        Path | None, typer.Option("--junit", metavar="FILE", help="Also write a JUnit report.")
    ] = None,
    force: options.Force = False,
    library: options.Library = None,
    contracts: Annotated[
        str | None,
        typer.Option(
            "--contracts",
            metavar="NAME_OR_FILE",
            help="Prove someone else's --library: pqov, mqsign, or a contract file.",
        ),
    ] = None,
    own_sets: options.Parameters = None,
    as_json: options.Json = False,
) -> None:
    """Prove the exported operations and their kernels equal to their Cryptol, for all inputs.

    Every set is proved when none is named. Exit status 1 means that some claim is refuted or
    unknown, and 2 that nothing was proved, or nothing of a set that was named.
    """
    from oilproof.proofs import runner

    if contracts is not None and not (names and library):
        raise BadInput("--contracts needs a set, and the --library that it describes")
    if contracts is not None and (only_list or backends or _plain(provers) not in ([], ["binary"])):
        raise BadInput("--contracts is for the binary prover, and takes no --list or --backend")
    if only_list:
        if junit:
            raise BadInput("--list proves nothing, so it writes no --junit report")
        return _list(names, _plain(kernels), _plain(backends), as_json)
    if not (share := re.fullmatch(r"\s*(\d{1,6})\s*/\s*(\d{1,6})\s*", shard)):
        raise BadInput("--shard takes I/N, such as 2/4")
    inputs = {"--library": library, "--parameters": own_sets}
    inputs["--contracts"] = Path(contracts) if contracts else None
    plan = FilePlan(inputs, force=force, as_json=as_json)
    output = plan.output("--junit", junit, kinds.JUNIT) if junit else None
    part = int(share[1]), int(share[2])
    if contracts is not None and names and library:
        run = runner.prepare_foreign(names, library, contracts, part, _plain(kernels))
    else:
        chosen = _plain(provers or ["binary"])
        run = runner.prepare(
            names or None, chosen, library, part, _plain(kernels), _plain(backends)
        )
    with options.progress("proving", len(run.tasks)) as step:
        report = run.report(min(jobs, os.cpu_count() or 1), step)
    if output:
        output.write(report.junit())
    if as_json:
        options.print_json(report.json())
    else:
        _show(report)
    if any(result.status != PROVED for result in report.results):
        raise typer.Exit(1)
    if report.shortfall:
        raise OilproofError(f"{report.shortfall}; left out: {report.omissions}")


def _plain(names: list[str] | None) -> list[str]:
    return [name.strip().lower() for name in names or ()]


def _list(names: list[str] | None, kernels: list[str], backends: list[str], as_json: bool) -> None:
    from oilproof.proofs import claims, runner

    listed, chosen = runner.select(names or None, kernels, backends)
    rows = claims.rows(chosen, runner.select_operations(listed, kernels, backends)[1])
    if as_json:
        return options.print_json({"kernels": [asdict(row) for row in rows]})
    lines = [
        (row.scheme, row.kernel, *map(claims.brief, row.provers.values()), ", ".join(row.coq))
        for row in rows
    ]
    options.print_table(("set", "kernel", *claims.PROVERS, "coq"), lines)


def _show(report: Report) -> None:
    print(f"library: {files.printable(report.library, 4096)}")
    for name, version in report.provers.items():
        print(f"prover: {name} ({version})")
    rows = []
    for key, group in groupby(report.results, lambda r: (r.scheme, r.prover, r.backend)):
        results = list(group)
        rows.append((*key, len({r.kernel for r in results}), *tally(results).values()))
    options.print_table(("set", "prover", "back end", "kernels", *STATUSES), rows)
    scopes: dict[str, dict[str, None]] = {}
    for result in report.results:
        for line in result.scope if result.status == PROVED else ():
            scopes.setdefault(line, {})[result.kernel] = None
    for line, operations in sorted(scopes.items()):
        print(f"{files.printable(line, 2000)} ({', '.join(operations)})")
    failed = [result for result in report.results if result.status != PROVED]
    for line in failures.lines(failed):
        print(line)
    for name, reason in dict.fromkeys((gap.prover, gap.reason) for gap in report.not_covered):
        own = (gap for gap in report.not_covered if (gap.prover, gap.reason) == (name, reason))
        print(f"not covered by {name}: {counted(own)} ({reason})")
    print(report.verdict)
