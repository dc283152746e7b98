"""Time our library beside the peers and the papers, and write docs/performance.md and its chart.

`make performance` runs this. PEERS has a folder for each back end, with SET.so for each set that
has a peer, and `shipped` with Rainbow's as they ship. Other builds go in folders below those.
"""

import argparse
import ctypes
import re
import sys
from collections.abc import Collection
from pathlib import Path

from oilproof import files, pages, tools
from oilproof.backends import BACKENDS
from oilproof.bench import gains, ratios, tables, targets
from oilproof.bench.operations import SECONDS, bench
from oilproof.bench.papers import experiments
from oilproof.bench.tables import MAIN, OPERATIONS, Run
from oilproof.errors import BadInput, Unsupported
from oilproof.native import backends, library_path
from oilproof.parameters import schemes

_SHIPPED = "shipped"


def _libraries(folder: Path) -> list[tuple[str, Path]]:
    """Each set's library, and those of any other builds in the folders below."""
    real = (s.name for s in schemes() if s.status != "toy")
    return [(name, path) for name in real for path in sorted(folder.rglob(f"{name}.so"))]


def _run(folder: Path, backend: str, seconds: float, only: Collection[str] | None) -> Run:
    timings = []
    for name, path in _libraries(folder):
        print(f"timing {path}", file=sys.stderr)
        timings.append(bench(name, path, backend, None, seconds, only))
    return Run(timings)


def _machine() -> str:
    library = library_path()
    compiler = re.search(rb"clang version [\d.]+|GCC: [ -~]+", library.read_bytes())
    version = ctypes.CDLL(str(library)).OpenSSL_version
    version.restype = ctypes.c_char_p
    return (
        f"Measured on {pages.processor()}, with {' '.join(version(0).decode().split()[:2])}.\n"
        f"Our compiler was {compiler[0].decode().replace(':', '') if compiler else 'not recorded'}."
    )


def write(page: Path, peers: Path, seconds: float) -> None:
    """Measure everything, and only then touch the page and the chart beside it."""
    timed = [backend for backend in BACKENDS if _libraries(peers / backend)]
    if MAIN not in timed:
        raise BadInput(f"no set has a library at {peers / MAIN / 'SET.so'}")
    if lacking := [backend for backend in timed if backend not in backends()]:
        raise Unsupported(f"this CPU cannot run the peers in {peers / lacking[0]}")
    machine = _machine()
    runs = {
        backend: _run(
            peers / backend, backend, seconds, None if backend == MAIN else targets.JUDGED
        )
        for backend in timed
    }
    shipped = _run(peers / _SHIPPED, MAIN, seconds, OPERATIONS)
    print("timing the papers' tables", file=sys.stderr)
    figures = [figure for run in experiments(MAIN, None, seconds) for figure in run()]
    chart = ratios.chart({backend: run.fair_ratios() for backend, run in runs.items()})
    blocks = tables.blocks(runs, shipped if shipped.sets else None) | gains.blocks(figures)
    blocks |= targets.blocks(runs)
    for name, text in (blocks | {"machine": machine}).items():
        pages.rewrite(page, name, text)
    files.write(page.with_suffix(".svg"), chart)
    print(blocks["headline"])


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m oilproof.bench.page", description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("peers", type=Path, metavar="PEERS")
    parser.add_argument("--seconds", type=float, default=SECONDS, help="for each set")
    options = parser.parse_args(arguments)
    return tools.exit_status(lambda: write(options.page, options.peers, options.seconds))


if __name__ == "__main__":
    sys.exit(main())
