"""SAW as a prover for the runner: which contracts go together, and what becomes of each."""

import math
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from oilproof import tools
from oilproof.errors import BadInput
from oilproof.lifeline import Lifeline
from oilproof.parameters import find
from oilproof.proofs.contracts import Contract
from oilproof.proofs.report import Gap, Plan, Result, Task
from oilproof.proofs.saw import coverage, session
from oilproof.proofs.saw.bitcode import SOURCES, clang
from oilproof.proofs.saw.gf31 import script_for
from oilproof.proofs.saw.install import version
from oilproof.proofs.saw.steps import Step

NAME = "saw"
DEFAULT_SECONDS = 1200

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
    """The contracts that share lemmas, and so a process, under a name for each such batch."""
    found = defaultdict(list)
    for each in contracts:
        scheme, sizes = find(each.scheme), dict(each.sizes)
        tiled = each.kernel.startswith("derive") or each.kernel in ("product", "combine4")
        part = (
            "keys and batches" if tiled or sizes.get("points", 1) > 1 else "signing and verifying"
        )
        oil = " and ".join(map(str, scheme.oil))
        found[f"{each.backend} {each.field} with oil {oil}, {part}"].append(each)
    return found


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
        goals = {each.name: script.claim(each) for each in contracts}
        waiting, seconds = list(contracts), 0.0

        def heard(step: Step, verdict: session.Verdict) -> None:
            nonlocal seconds
            seconds += verdict.seconds
            ended = [each for each in waiting if goals[each.name].name == step.name]
            for each in ended:
                waiting.remove(each)
                result = Result(
                    each.scheme,
                    each.kernel,
                    each.backend,
                    NAME,
                    verdict.status,
                    round(seconds, 2),
                    tuple(sorted({s.symbol for s in step.closure().values()} - {""})),
                    dict(each.sizes),
                    verdict.detail,
                )
                results.append(result)
                listener(each, result)
            seconds = 0 if ended else seconds

        session.run(script, list(goals.values()), limit, heard)
    return results


def _tell(contract: Contract, result: Result) -> None:
    """A batch takes minutes, so where there is no progress bar each contract gets a line."""
    if not sys.stderr.isatty():
        tools.notice(f"saw: {result.status} {contract.scheme} {contract.name}")


def plan(contracts: Sequence[Contract], library: Path) -> Plan:
    """What SAW will do. It reads the sources, and not the library that was built from them."""
    prover, limit = version(), time_limit()
    clang()
    tools.require("z3", "SAW needs it, so install the Python package z3-solver")
    tasks = [
        Task(name, partial(prove, batch, limit, _tell), _cost(batch))
        for name, batch in batches(filter(coverage.attempts, contracts)).items()
    ]
    gaps = [
        Gap(
            c.scheme, c.kernel, c.backend, NAME, "SAW has not been seen to finish it", dict(c.sizes)
        )
        for c in contracts
        if not coverage.attempts(c)
    ]
    return Plan(prover, tasks, gaps)


def _cost(batch: list[Contract]) -> float:
    return sum(coverage.entries()[name]["seconds"] for name in {each.name for each in batch})
