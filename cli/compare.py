"""`oilproof compare`: test someone else's implementation."""

import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from oilproof import files, parameters
from oilproof.cli import options
from oilproof.cli.file_plan import FilePlan
from oilproof.errors import BadInput
from oilproof.streams import STANDARD


def command(
    name: options.SchemeName,
    target: Annotated[
        str,
        typer.Option(
            "--with",
            metavar="LIBRARY_OR_COMMAND",
            help="A shared library with the NIST interface, or a command that speaks JSON lines.",
        ),
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Save what reproduces each finding here.")
    ] = Path("findings"),
    stage: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Run only suite, exchange, hypothesis, audit or memory."),
    ] = None,
    replay: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Run only this JSON vector file, such as a finding."),
    ] = None,
    examples: Annotated[int, typer.Option(min=1, help="Cases for hypothesis to try.")] = 100,
    signatures: Annotated[
        int | None,
        typer.Option(min=2, help="Signatures to audit. Default: what its tests need, in 30 s."),
    ] = None,
    timeout: Annotated[float, typer.Option(help="Seconds that one operation may take.")] = 60,
    prefix: Annotated[
        str | None, typer.Option(help="The start of the symbols, in a library with several sets.")
    ] = None,
    guard: Annotated[
        bool,
        typer.Option(
            "--guard-pages",
            help="Keep the guard pages in all stages, even once the library has failed on them.",
        ),
    ] = False,
    seed: options.ExperimentSeed = None,
    force: options.Force = False,
    impl: options.Impl = None,
    library: options.Library = None,
    as_json: options.Json = False,
) -> None:
    """Test someone else's implementation against ours, in a child process.

    It runs the published suite, trades signatures under the peer's keys, searches with hypothesis,
    audits the peer's signatures for weak or reused vinegar, and checks how a library treats its
    caller's memory. Exit status 1 means a finding.
    """
    scheme = parameters.find(name)
    start, cited = options.experiment_seed(seed, 0)
    FilePlan({"--replay": replay, "--library": library})
    if out == STANDARD:
        raise BadInput("--out names a folder, which cannot be standard output")
    # Hypothesis would otherwise leave its caches in the user's folder.
    with tempfile.TemporaryDirectory() as scratch:
        from hypothesis.configuration import set_hypothesis_home_dir

        from oilproof.equivalence import implementation
        from oilproof.equivalence.compare import REPLAYING, STAGES, compare
        from oilproof.equivalence.peer import Peer

        set_hypothesis_home_dir(scratch)
        trusted = implementation(scheme, impl, library)
        try:
            with (
                Peer(scheme, target, timeout, prefix, guard) as peer,
                options.progress("compare") as step,
            ):
                report = compare(
                    peer,
                    trusted,
                    stages=stage or (REPLAYING if replay else STAGES),
                    vectors=replay or (),
                    examples=examples,
                    signatures=signatures,
                    seed=start,
                    step=step,
                )
        finally:
            set_hypothesis_home_dir(None)
    try:
        saved = report.save(out, force)
    except BadInput as error:
        options.warn(f"the findings are not saved: {error}")
        saved = [[] for _ in report.findings]
    findings = list(zip(report.findings, saved, strict=True))
    if as_json:
        rows = [asdict(f) | {"files": list(map(str, paths))} for f, paths in findings]
        options.print_json(asdict(report) | {"findings": rows} | options.citation(scheme, cited))
    else:
        options.print_table(
            ("stage", "ran", "failed", "skipped", ""),
            ((s.name, s.ran, s.failed, s.skipped, s.note) for s in report.stages),
        )
        if not report.seeded:
            print("note: the peer draws its own randomness, so not all bytes could be compared")
        for place in report.allowed:
            print(files.printable(f"allowed difference: {place}"))
        for finding, paths in findings:
            more = f" (and {finding.count - 1} more like it)" if finding.count > 1 else ""
            print(files.printable(f"finding: {finding.stage}: {finding.summary}{more}"))
            for path in paths:
                print(files.printable(f"  saved {path}"))
        print(f"{scheme.name}: {len(findings) or 'no'} finding{'' if len(findings) == 1 else 's'}")
    if findings:
        raise typer.Exit(1)
