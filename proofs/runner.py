"""Runs provers on the list of contracts: in shards, in several processes, into one report.

A prover is a module `oilproof.proofs.<name>` with `plan(contracts, library) -> Plan`.
"""

import hashlib
import os
import platform
import subprocess
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path

from oilproof import files, native, rows, tools
from oilproof.backends import BACKENDS
from oilproof.errors import BadInput, OilproofError, Unsupported
from oilproof.parameters import Scheme, find, schemes
from oilproof.proofs import whole, workers
from oilproof.proofs.contracts import KERNELS, Contract, contracts
from oilproof.proofs.model import linking
from oilproof.proofs.report import OPERATIONS, Gap, Plan, Report, Result, Task, kind_of, title

PROVERS = ("binary", "model", "saw")
LIBRARY_LIMIT = 64 << 20


@dataclass(frozen=True)
class Run:
    """A run that is planned, so every tool has been found, but not yet started.

    `named` says that the sets were asked for by name. They have `listed` claims for its
    provers, of which so many are `chosen` by kernel and back end.
    """

    library: Path
    library_sha256: str
    names: list[str]
    named: bool
    plans: dict[str, Plan]
    shard: tuple[int, int]
    listed: int
    chosen: int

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

        def ended(task: Task, found: list[Result]) -> None:
            results.extend(found)
            step(task.name)

        workers.finish(self.tasks, jobs, ended)
        results[:] = whole.settled(results)
        results.sort(
            key=lambda r: (
                (self.names.index(r.scheme), r.prover, r.backend, r.kernel)
                + tuple(r.sizes.values())
            )
        )
        versions = {name: plan.version for name, plan in self.plans.items()}
        gaps = [gap for plan in self.plans.values() for gap in plan.not_covered]
        return Report(
            self.library,
            self.library_sha256,
            versions,
            results,
            gaps,
            self.shard,
            self.names if self.named else (),
            self._left_out(results, gaps),
            [check for plan in self.plans.values() for check in plan.skipped],
        )

    def _left_out(self, results: list[Result], gaps: list[Gap]) -> dict[str, int]:
        """How many claims no prover of this run has tried, by reason."""
        declined = Counter((gap.scheme, title(gap)) for gap in gaps if kind_of(gap) == "contract")
        of_code = len(self.plans.keys() - {"model"})
        uncovered = sum(count == of_code for count in declined.values())
        uncovered += sum(kind_of(gap) != "contract" for gap in gaps)
        tried = len({(result.scheme, title(result)) for result in results})
        counts = {
            "not covered": uncovered,
            "of other kernels or back ends": self.listed - self.chosen,
            "in other shards": self.chosen - uncovered - tried,
        }
        return {reason: count for reason, count in counts.items() if count}


def prepare(
    names: Iterable[str | Scheme] | None = None,
    provers: Sequence[str] = ("binary",),
    library: Path | None = None,
    shard: tuple[int, int] = (1, 1),
    kernels: Sequence[str] = (),
    backends: Sequence[str] = (),
) -> Run:
    """Plans the proofs of these sets, or of every set. Shard (i, n) is the i-th of n, from 1.

    If any `kernels` or `backends` are named, only their contracts are tried. A whole operation is
    named as a kernel is, and brings in the contracts that it calls.
    """
    _require_known("prover", provers, (*PROVERS, "all"))
    listed, chosen = select(names, kernels, backends)
    every, wanted = select_operations(listed, kernels, backends)
    _require_shard(shard)
    provers = [name for name in PROVERS if name in provers or "all" in provers]
    # A proved link must not pass for a proof of the back end that was asked for.
    if backends and len(provers) > 1:
        provers = [name for name in provers if name != "model"]
    path = (library or _installed_library()).absolute()
    digest = hashlib.sha256(files.read_bytes(path, LIBRARY_LIMIT)).hexdigest()
    if "binary" in provers:
        _require_current(path)
        needed = {each for operation in wanted if kernels for each in operation.needs}
        chosen = list(filter(needed.union(chosen).__contains__, listed))
    else:
        every = wanted = []
    plans = {name: import_module(f"oilproof.proofs.{name}").plan(chosen, path) for name in provers}
    if wanted:
        own, more = plans["binary"], whole.plan(wanted, path)
        tasks, gaps = own.tasks + more.tasks, own.not_covered + more.not_covered
        plans["binary"] = replace(own, tasks=tasks, not_covered=gaps)

    def count(some: list[Contract]) -> int:
        links = len(linking.listed(some)) if "model" in provers else 0
        return links + len(some) * (provers != ["model"])

    order = list(dict.fromkeys(contract.scheme for contract in listed))
    counts = count(listed) + len(every), count(chosen) + len(wanted)
    return Run(path, digest, order, names is not None, plans, shard, *counts)


def prepare_foreign(
    names: Iterable[str | Scheme],
    library: Path,
    source: str,
    shard: tuple[int, int] = (1, 1),
    kernels: Sequence[str] = (),
) -> Run:
    """Plans the proofs of someone else's library, by the contracts that `source` names or holds."""
    # The decoder and numpy load only when there is something to prove.
    from oilproof.proofs.binary.image import Image
    from oilproof.proofs.foreign import reading, tasks

    _require_shard(shard)
    sets, path = list(dict.fromkeys(map(find, names))), reading.locate(source)
    image = Image(library.absolute())
    listed = tasks.read(path, sets, image)
    every = [contract.name for contracts in listed.values() for contract in contracts.functions]
    _require_known("kernel", kernels, list(dict.fromkeys(every)))
    plans = {"binary": tasks.plan(listed, image, kernels)}
    counts = len(every), sum(name in (kernels or every) for name in every)
    return Run(image.path, image.sha256, [s.name for s in sets], True, plans, shard, *counts)


def select(
    names: Iterable[str | Scheme] | None, kernels: Sequence[str], backends: Sequence[str]
) -> tuple[list[Contract], list[Contract]]:
    """The contracts of these sets, or of every set, and those of these kernels and back ends."""
    sets = list(dict.fromkeys(schemes() if names is None else map(find, names)))
    _require_known("kernel", kernels, [*KERNELS, *OPERATIONS])
    _require_known("back end", backends, list(BACKENDS))
    for scheme in sets:
        _require_in_c(scheme)
    listed = contracts(sets)
    if bare := {s.name for s in sets} - {contract.scheme for contract in listed}:
        raise OilproofError(f"there are no contracts for {', '.join(sorted(bare))}")
    return listed, [
        c
        for c in listed
        if c.kernel in (kernels or KERNELS) and c.backend in (backends or BACKENDS)
    ]


def select_operations(
    listed: Sequence[Contract], kernels: Sequence[str], backends: Sequence[str]
) -> tuple[list[whole.Operation], list[whole.Operation]]:
    """The same for the whole operations of the sets that have these contracts."""
    every = whole.operations(map(find, dict.fromkeys(c.scheme for c in listed)), BACKENDS)
    return every, [
        each
        for each in every
        if each.kernel in (kernels or OPERATIONS) and each.backend in (backends or BACKENDS)
    ]


def _require_shard(shard: tuple[int, int]) -> None:
    if not 1 <= shard[0] <= shard[1]:
        raise BadInput("a shard is I/N with I from 1 to N, such as 2/4")


def _require_known(kind: str, given: Iterable[str], known: Sequence[str]) -> None:
    for name in given:
        if name not in known:
            offered = get_close_matches(name[:40], known) if len(known) > 4 else None
            raise BadInput(f"unknown {kind} {name[:40]!r}: choose {', '.join(offered or known)}")


def _require_in_c(scheme: Scheme) -> None:
    """The kernels take their sizes as arguments, but their buffers fit only the table's sets."""
    if reason := next(rows.beyond_c(scheme), None):
        raise Unsupported(f"{scheme.name} has no kernels to prove: {reason}")
    for size in ("vinegar", "o", "n"):
        most = max(getattr(each, size) for each in schemes() if each.built_in)
        if getattr(scheme, size) > most:
            raise Unsupported(
                f"{scheme.name} has {size} = {getattr(scheme, size)}, and the library has room for "
                f"{most}: add the set to spec/parameters.toml, and build again"
            )


def _installed_library() -> Path:
    if platform.machine() != "x86_64":
        raise Unsupported(
            f"the provers read x86-64 code, and this machine is {platform.machine()}: "
            "name a library that was built for x86-64 with --library"
        )
    return native.require_built()


def _require_current(library: Path) -> None:
    """A proof of a checkout's own library would otherwise pass for one of its edited sources."""
    root = tools.checkout()
    if root is None or library.resolve() != native.library_path().resolve():
        return
    make = tools.require("make", "it tells whether the checkout's library is up to date")
    # The settings of a make that runs this program are not those of the library's.
    plain = {"PATH": os.pathsep.join(os.get_exec_path())}
    question = [str(make), "-q", "-C", str(root / "impl"), "lib/liboilproof.so"]
    if subprocess.run(question, env=plain, capture_output=True).returncode:
        raise OilproofError(f"{library} is stale, as its sources have changed: run `make library`")
