"""`python -m oilproof.proofs claims|times PAGE` rewrites that table of a page.

`times` first proves every set, and writes nothing unless all of it holds.
"""

import argparse
import resource
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from oilproof import pages, tools
from oilproof.errors import OilproofError
from oilproof.parameters import find
from oilproof.proofs import claims, runner
from oilproof.proofs.report import PROVED, Report, counted, title

_TIMED = ("binary", "model")


def seconds(report: Report) -> str:
    """For each family and prover: the seconds of its quickest real set, and of its slowest."""
    sums: dict[tuple[str, str], dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for result in report.results:
        if (scheme := find(result.scheme)).status != "toy":
            sums[scheme.family, result.prover][scheme.name] += result.seconds

    def span(sets: dict[str, float]) -> str:
        return f"{min(sets.values()):.0f} to {max(sets.values()):.0f}" if sets else "-"

    rows = [[name, *(span(sums[key, p]) for p in _TIMED)] for key, name in claims.FAMILIES.items()]
    return pages.table(["Seconds for one set", *(f"`{prover}`" for prover in _TIMED)], rows)


def _times(jobs: int) -> str:
    start = time.monotonic()
    report = runner.prepare(provers=_TIMED).report(jobs, print)
    for result in report.results:
        if result.status != PROVED:
            raise OilproofError(
                f"{result.status}: {result.scheme} {title(result)}: {result.detail}"
            )
    usage, wall = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic() - start
    return (
        f"{seconds(report)}\n"
        f"All {counted(report.results)} took {wall / 60:.0f} minutes in {jobs} processes,\n"
        f"on an {pages.processor()}. The largest process took {usage.ru_maxrss / 2**20:.1f} GB."
    )


def _write(table: str, page: Path, jobs: int) -> None:
    text = _times(jobs) if table == "times" else claims.table(claims.every_row())
    pages.rewrite(page, table, text)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m oilproof.proofs", description=__doc__)
    parser.add_argument("table", choices=("claims", "times"))
    parser.add_argument("page", type=Path)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args(arguments)
    return tools.exit_status(lambda: _write(options.table, options.page, options.jobs))


if __name__ == "__main__":
    sys.exit(main())
