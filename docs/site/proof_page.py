"""The site's proof report: a run of `oilproof prove`, as a page."""

import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from oilproof.pages import table
from oilproof.proofs.report import PROVED, STATUSES, Gap, Report, Result, tally, title


def page(sets: Sequence[str]) -> str:
    """Proves the sets now, so the page is never older than the library."""
    command = [sys.executable, "-m", "oilproof", "prove", *sets, "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    when = datetime.now(UTC).strftime("%Y-%m-%d at %H:%M UTC")
    if done.stdout:
        body = "\n\n".join(parts(_report(json.loads(done.stdout), sets)))
    else:
        print(f"SKIPPED: the proofs. {done.stderr.strip()}", file=sys.stderr)
        body = f"**Skipped: no proof ran.**\n\n{_verbatim(done.stderr)}"
    return f"# Proof report\n\nFrom `{' '.join(['oilproof prove', *sets])}`, on {when}.\n\n{body}\n"


def _report(printed: dict[str, Any], sets: Sequence[str]) -> Report:
    return Report(
        Path(printed["library"]),
        printed["library_sha256"],
        printed["provers"],
        [Result(**each) for each in printed["results"]],
        [Gap(**each) for each in printed["not_covered"]],
        names=sets,
        left_out=printed["left_out"],
        skipped=printed["skipped"],
    )


def parts(report: Report) -> Iterator[str]:
    results = report.results
    proved = [result for result in results if result.status == PROVED]
    yield f"**{report.verdict}.** [Soundness](docs/soundness.md) lists what a proof trusts."
    yield f"- The library's sha256: `{report.library_sha256}`\n" + "\n".join(
        f"- The prover `{name}`: {version}" for name, version in report.provers.items()
    )
    groups: dict[tuple[str, str], list[Result]] = defaultdict(list)
    for result in sorted(results, key=lambda each: (each.scheme, title(each))):
        groups[result.scheme, result.backend].append(result)
    rows = ([f"`{s}`", f"`{b}`", *tally(group).values()] for (s, b), group in groups.items())
    yield table(["Set", "Back end", *map(str.title, STATUSES)], rows)

    for result in results:
        if result.status != PROVED:
            yield f"## {result.status.title()}: `{result.scheme} {title(result)}`"
            yield _verbatim(result.detail)
    if limits := sorted({line for result in proved for line in result.scope}):
        yield "## Limits of these proofs"
        yield "\n".join(f"- {line}" for line in limits)
    yield "## Each verdict"
    for (scheme, backend), group in groups.items():
        yield f"<details><summary>{scheme}, {backend}</summary>"
        yield _verbatim("\n".join(f"{result.status:8} {title(result)}" for result in group))
        yield "</details>"


def _verbatim(text: str) -> str:
    return f"~~~~text\n{text.strip()}\n~~~~"
