"""Runs provers on the list of contracts: in shards, in several processes, into one report.

A prover is a module `oilproof.proofs.<name>` with `plan(contracts, library) -> Plan`.
"""

import hashlib
import multiprocessing
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from oilproof import files, native
from oilproof.errors import BadInput, OilproofError
from oilproof.parameters import Scheme, find, schemes
from oilproof.proofs.contracts import contracts
from oilproof.proofs.report import Plan, Report, Result, Task

PROVERS = ("binary", "saw")
LIBRARY_LIMIT = 64 << 20


@dataclass(frozen=True)
class Run:
    """A run that is planned, so every tool has been found, but not yet started."""

    library: Path
    library_sha256: str
    names: list[str]
    plans: dict[str, Plan]
    shard: tuple[int, int]

    @property
    def tasks(self) -> list[Task]:
        """This shard's tasks, dearest first. Each goes to the shard that has least so far."""
        index, count = self.shard
        every = [task for plan in self.plans.values() for task in plan.tasks]
        loads, mine = [0.0] * min(count, len(every)), []
        for task in sorted(every, key=lambda task: (-task.cost, task.name)):
            lightest = loads.index(min(loads))
            loads[lightest] += task.cost
            if lightest == index - 1:
                mine.append(task)
        return mine

    def report(self, jobs: int = 1, step: Callable[[str], None] = lambda _: None) -> Report:
        """Does the work in so many processes. `step` hears the name of each task that ends."""
        results: list[Result] = []
        for task, found in _finish(self.tasks, jobs):
            results += found
            step(task.name)
        results.sort(
            key=lambda r: (
                (self.names.index(r.scheme), r.prover, r.backend, r.kernel)
                + tuple(r.sizes.values())
            )
        )
        versions = {name: plan.version for name, plan in self.plans.items()}
        gaps = [gap for plan in self.plans.values() for gap in plan.not_covered]
        return Report(self.library, self.library_sha256, versions, results, gaps, self.shard)


def prepare(
    names: Iterable[str | Scheme] | None = None,
    provers: Sequence[str] = ("binary",),
    library: Path | None = None,
    shard: tuple[int, int] = (1, 1),
) -> Run:
    """Plans the proofs of these sets, or of every set. Shard (i, n) is the i-th of n, from 1."""
    sets = list(dict.fromkeys(schemes() if names is None else map(find, names)))
    for prover in provers:
        if prover not in PROVERS:
            raise BadInput(f"unknown prover {prover[:40]!r}: choose {', '.join(PROVERS)} or all")
    if not 1 <= shard[0] <= shard[1]:
        raise BadInput("a shard is I/N with I from 1 to N, such as 2/4")
    path = (library or native.library_path()).absolute()
    digest = hashlib.sha256(files.read_bytes(path, LIBRARY_LIMIT)).hexdigest()
    listed = contracts(sets)
    if bare := {s.name for s in sets} - {contract.scheme for contract in listed}:
        raise OilproofError(f"there are no contracts for {', '.join(sorted(bare))}")
    plans = {name: import_module(f"oilproof.proofs.{name}").plan(listed, path) for name in provers}
    return Run(path, digest, [s.name for s in sets], plans, shard)


def _finish(tasks: list[Task], jobs: int) -> Iterator[tuple[Task, list[Result]]]:
    if min(jobs, len(tasks)) <= 1:
        for task in tasks:
            yield task, task.run()
        return
    # A forked worker would inherit the locks of the progress bar's thread.
    context = multiprocessing.get_context("spawn")
    # Neither Python nor Cryptol gives memory back, so each task has a process of its own.
    pool = ProcessPoolExecutor(min(jobs, len(tasks)), context, max_tasks_per_child=1)
    try:
        started = {pool.submit(task.run): task for task in tasks}
        for future in as_completed(started):
            yield started[future], future.result()
        # Otherwise its thread races the interpreter's exit, which prints a traceback.
        pool.shutdown()
    except BrokenProcessPool:
        raise OilproofError("a prover's process died, perhaps for lack of memory") from None
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
