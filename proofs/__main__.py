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
from oilproof.proofs import claims, failures, runner
from oilproof.proofs.report import OPERATIONS, Result, counted, kind_of, title

_KINDS = {"contract": "Kernels", "operation": "Operations", "link": "Links"}


def seconds(results: Sequence[Result]) -> str:
    """For each family and kind of claim: the seconds of its quickest real set and its slowest."""
    sums: dict[tuple[str, str], dict[str, float]] = defaultdict(lambda: defaultdict(float))
    # One proof of an operation serves every back end.
    once = {(r.scheme, r.kernel if r.kernel in OPERATIONS else title(r)): r for r in results}
    for result in once.values():
        if (scheme := find(result.scheme)).status != "toy":
            sums[scheme.family, kind_of(result)][scheme.name] += result.seconds

    def span(sets: dict[str, float]) -> str:
        return f"{min(sets.values()):.0f} to {max(sets.values()):.0f}" if sets else "-"

    rows = [[name, *(span(sums[key, k]) for k in _KINDS)] for key, name in claims.FAMILIES.items()]
    return pages.table(["Seconds for one set", *_KINDS.values()], rows)


def _times(jobs: int) -> str:
    results, said = [], []
    for prover in ("binary", "model"):
        start = time.monotonic()
        report = runner.prepare(provers=[prover]).report(jobs, print)
        if not report.holds:
            print(*failures.lines(report.results), sep="\n")
            raise OilproofError(f"not all is proved by {prover}, so no time is written")
        minutes = (time.monotonic() - start) / 60
        results += report.results
        said.append(f"`{prover}` proved {counted(report.results)} in {minutes:.0f} minutes.")
        print(said[-1])
    gigabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
    return "\n".join(
        [
            seconds(results),
            *said,
            f"Each ran in {jobs} processes, on an {pages.processor()}.",
            f"The largest process took {gigabytes:.1f} GB.",
        ]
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
