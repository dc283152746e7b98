"""`oilproof compare`: test someone else's implementation."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from oilproof import files, parameters
from oilproof.cli import options
from oilproof.cli.file_plan import FilePlan
from oilproof.equivalence.findings import Known
from oilproof.equivalence.report import Report
from oilproof.errors import BadInput, OilproofError
from oilproof.streams import STANDARD
from oilproof.tools import notice


def command(
    name: options.SchemeName,
    target: Annotated[
        str,
        typer.Option(
            "--with",
            metavar="LIBRARY_OR_COMMAND",
            help="A shared library with NIST's interface, liboqs, or a command that speaks JSON.",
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
    known: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Names of failures to expect, one on each line."),
    ] = None,
    examples: Annotated[int, typer.Option(min=1, help="Cases for hypothesis to try.")] = 100,
    signatures: Annotated[
        int | None,
        typer.Option(min=2, help="Signatures to audit. Default: what its tests need, in 30 s."),
    ] = None,
    timeout: Annotated[float, typer.Option(help="Seconds that one operation may take.")] = 60,
    prefix: Annotated[
        str | None,
        typer.Option(help="The start of a library's symbols, or an algorithm of liboqs."),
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
    caller's memory. Exit status 1 means a finding that is not known.
    """
    scheme = parameters.find(name)
    start, cited = options.experiment_seed(seed, 0)
    FilePlan({"--replay": replay, "--library": library, "--known": known})
    if out == STANDARD:
        raise BadInput("--out names a folder, which cannot be standard output")
    report = Report(scheme.name, Known(known), lambda failure: notice(f"found: {failure.name}"))
    stopped = None
    # Hypothesis would otherwise leave its caches in the user's folder.
    with tempfile.TemporaryDirectory() as scratch:
        from hypothesis.configuration import set_hypothesis_home_dir

        from oilproof.equivalence import implementation
        from oilproof.equivalence.compare import REPLAYING, STAGES, compare
        from oilproof.equivalence.peer import Peer

        set_hypothesis_home_dir(scratch)
        trusted = implementation(scheme, impl, library)
        try:
            with Peer(scheme, target, timeout, prefix, guard) as peer:
                compare(
                    peer,
                    trusted,
                    stages=stage or (REPLAYING if replay else STAGES),
                    vectors=replay or (),
                    examples=examples,
                    signatures=signatures,
                    seed=start,
                    report=report,
                    progress=options.progress,
                )
        # Sage answers SIGHUP with an exit.
        except (KeyboardInterrupt, SystemExit, OilproofError) as error:
            if not report.findings:
                raise
            stopped = error
        finally:
            set_hypothesis_home_dir(None)
    try:
        saved = report.save(out, force)
    except BadInput as error:
        options.warn(f"the findings are not saved: {error}")
        saved = [[] for _ in report.findings]
    if as_json:
        options.print_json(_json(report, saved) | options.citation(scheme, cited))
    else:
        _print_text(report, saved)
    if report.findings:
        raise stopped or typer.Exit(1)


def _json(report: Report, saved: list[list[Path]]) -> dict[str, object]:
    return {
        "scheme": report.scheme,
        "seeded": report.seeded,
        "operations": report.operations,
        "complete": report.complete,
        "stages": [vars(stage) | {"skipped": stage.skipped} for stage in report.stages],
        "findings": [
            finding.json() | {"files": list(map(str, paths))}
            for finding, paths in zip(report.findings, saved, strict=True)
        ],
        "known": [finding.json() for finding in report.known],
        "known_unused": report.expected.unused,
        "allowed": report.allowed,
    }


def _print_text(report: Report, saved: list[list[Path]]) -> None:
    options.print_table(
        ("stage", "ran", "failed", "skipped", ""),
        ((s.name, s.ran, s.failed, s.skipped, s.note) for s in report.stages),
    )
    lines = [
        f"skipped: {s.name}: {n}, as {why}" for s in report.stages for why, n in s.reasons.items()
    ]
    if not report.seeded:
        lines.append("note: the peer draws its own randomness, so not all bytes could be compared")
    lines += [f"allowed difference: {place}" for place in report.allowed]
    lines += [f"note: listed as known, but not seen: {name}" for name in report.expected.unused]
    lines += [f"known: {name}" for finding in report.known for name in finding.failures]
    for finding, paths in zip(report.findings, saved, strict=True):
        lines += finding.lines(paths)
    count = f"{len(saved) or 'no'} {'new ' * bool(report.known)}finding{'s' * (len(saved) != 1)}"
    for line in [*lines, f"{report.scheme}: {count}{'' if report.complete else ' so far'}"]:
        print(files.printable(line))
