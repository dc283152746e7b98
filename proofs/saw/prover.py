"""SAW as a prover for the runner: which contracts go together, and what becomes of each."""

import math
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from importlib import metadata
from pathlib import Path

from oilproof import tools
from oilproof.backends import BACKENDS
from oilproof.errors import BadInput
from oilproof.lifeline import Lifeline
from oilproof.parameters import find
from oilproof.proofs.contracts import Contract
from oilproof.proofs.report import Gap, Plan, Result, Task
from oilproof.proofs.saw import chain, scope
from oilproof.proofs.saw.bitcode import SOURCES, clang
from oilproof.proofs.saw.gf31 import script_for
from oilproof.proofs.saw.install import version

NAME = "saw"
DEFAULT_SECONDS = 1200

_PARTS = {
    **dict.fromkeys(("derive", "derive_layers", "expand_rotations"), "keys"),
    **dict.fromkeys(("evaluate_band", "public_map", "product", "combine4"), "verifying"),
}

Listener = Callable[[Contract, Result], None]


def time_limit() -> float:
    """The processor seconds that one goal may take: $OILPROOF_SAW_SECONDS, or the default."""
    try:
        seconds = float(os.environ.get("OILPROOF_SAW_SECONDS") or DEFAULT_SECONDS)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise BadInput("OILPROOF_SAW_SECONDS must be a positive number")
    return seconds


def batches(contracts: Iterable[Contract]) -> dict[str, list[Contract]]:
    """The contracts that share the most lemmas, under a name for each such batch."""
    found = defaultdict(list)
    for each in contracts:
        scheme = find(each.scheme)
        sizes = ", ".join(map(str, (scheme.vinegar, *scheme.oil)))
        part = _PARTS.get(each.kernel, "signing")
        found[f"{each.backend} {each.field} ({sizes}), {part}"].append(each)
    return found


def provers() -> str:
    """The versions of SAW and of the z3 that it is given."""
    return f"{version()} with z3 {metadata.version('z3-solver')}"


def prove(
    contracts: Sequence[Contract],
    limit: float = DEFAULT_SECONDS,
    listener: Listener = lambda *_: None,
    sources: Path = SOURCES,
) -> list[Result]:
    """Proves contracts of one back end and field. `listener` hears of each as it ends."""
    results: list[Result] = []
    with Lifeline("oilproof-saw-") as lifeline:
        script = script_for(contracts[0].backend, contracts[0].field, lifeline.folder, sources)
        named = {each.name: script.claim(each) for each in contracts}
        for goal, verdict in chain.prove(script, list(named.values()), provers(), limit):
            symbols = {step.symbol for step in goal.closure().values()} - {""}
            for each in (each for each in contracts if named[each.name] is goal):
                result = Result(
                    each.scheme,
                    each.kernel,
                    each.backend,
                    NAME,
                    verdict.status,
                    round(verdict.seconds, 2),
                    tuple(sorted(symbols)),
                    dict(each.sizes),
                    verdict.detail,
                )
                results.append(result)
                listener(each, result)
    return results


def _tell(contract: Contract, result: Result) -> None:
    """A batch takes minutes, so where there is no progress bar each contract gets a line."""
    if not sys.stderr.isatty():
        tools.notice(f"saw: {result.status} {contract.scheme} {contract.name}")


def plan(contracts: Sequence[Contract], library: Path) -> Plan:
    """What SAW will do. It reads the sources, and not the library that was built from them."""
    prover, limit = provers(), time_limit()
    clang()
    tools.require("z3", "SAW needs it, so install the Python package z3-solver")
    reasons = [(each, scope.gap(each) or _untraceable(each)) for each in contracts]
    tasks = [
        Task(name, partial(prove, batch, limit, _tell), _cost(batch))
        for name, batch in batches(each for each, reason in reasons if not reason).items()
    ]
    gaps = [
        Gap(c.scheme, c.kernel, c.backend, NAME, why, dict(c.sizes)) for c, why in reasons if why
    ]
    return Plan(prover, tasks, gaps)


def _untraceable(contract: Contract) -> str:
    """The calls that a kernel makes are found by running it."""
    needed = BACKENDS[contract.backend].features
    lacking = [feature for feature in needed if feature not in _cpu_flags()]
    return f"this CPU cannot trace it: it has no {', '.join(lacking)}" if lacking else ""


@cache
def _cpu_flags() -> set[str]:
    return set(Path("/proc/cpuinfo").read_text().replace("_", ".").split())


def _cost(batch: list[Contract]) -> float:
    """It grows with the bytes that the kernels read."""
    distinct = {each.name: each for each in batch}.values()
    return sum(buffer.length for each in distinct for buffer in each.inputs)
