"""Shares the operations out into tasks. Sets that differ only in variant share their values."""

import gc
import time
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

from oilproof.parameters import Scheme, find
from oilproof.proofs import contracts
from oilproof.proofs.binary import loaded
from oilproof.proofs.binary.image import Image
from oilproof.proofs.binary.tasks import NAME, unchanged
from oilproof.proofs.binary.values import Stop
from oilproof.proofs.report import PROVED, UNKNOWN, Gap, Plan, Result, Task
from oilproof.proofs.whole import Operation, gap, scope
from oilproof.proofs.whole.lemmas import Lemmas
from oilproof.proofs.whole.prover import Outcome, Prover
from oilproof.proofs.whole.system import FUNCTIONS
from oilproof.proofs.workers import without_collector


def plan(chosen: Sequence[Operation], library: Path) -> Plan:
    shares: dict[str, list[Operation]] = defaultdict(list)
    gaps = []
    for each in chosen:
        if reason := gap(s := find(each.scheme)):
            gaps.append(Gap(each.scheme, each.kernel, each.backend, NAME, reason))
        else:
            sizes = "+".join(map(str, (s.vinegar, *s.oil)))
            # Rainbow's seeded keys share little with its classic ones, but for a process's memory.
            kind = "seeded " * (len(s.oil) == 2 and s.seeded_public_key) + s.format
            shares[f"operations of {kind} over {s.field} with {s.hash}, {sizes}"].append(each)
    image = Image(library)
    if loaded.possible():
        loaded.check(image, _modelled(image))
    tasks = [
        Task(name, partial(_run, library, image.sha256, share), _cost(share))
        for name, share in shares.items()
    ]
    return Plan("", tasks, gaps)


def _modelled(image: Image) -> list[str]:
    """The imports that a proof takes to be the C library's or libcrypto's."""
    names = {target for target in image.pointers.values() if isinstance(target, str)}
    return sorted(n for n in names if n in FUNCTIONS or n.startswith(("EVP_", "CRYPTO_")))


def _cost(share: list[Operation]) -> float:
    own = {(each.scheme, each.kernel) for each in share}
    return sum(1 + find(name).n ** 3 * len(find(name).oil) / 1_500_000 for name, _ in own)


@without_collector()
def _run(library: Path, sha256: str, share: list[Operation]) -> list[Result]:
    lemmas, start, results = Lemmas(unchanged(library, sha256)), time.perf_counter(), []
    prover = Prover(list({each.scheme: find(each.scheme) for each in share}.values()))
    share = sorted(share, key=lambda each: (each.scheme, each.kernel))
    for (name, operation), group in groupby(share, lambda each: (each.scheme, each.kernel)):
        outcome = prover.prove(lemmas, scheme := find(name), operation)
        gc.collect()
        seconds, start = round(time.perf_counter() - start, 3), time.perf_counter()
        results += [_result(scheme, each, outcome, lemmas, seconds) for each in group]
    return results


def _result(
    scheme: Scheme, operation: Operation, outcome: Outcome, lemmas: Lemmas, seconds: float
) -> Result:
    """One proof serves each back end, once that is shown to get its own table and keystream."""
    detail, symbols, backend = outcome.failure, outcome.symbols, operation.backend
    try:
        symbols |= lemmas.chooses(backend) | lemmas.encrypts(backend, outcome.runs)
    except Stop as stop:
        detail = str(stop)
    called = (contracts.contract(c.kernel, backend, dict(c.sizes), c.field) for c in outcome.called)
    return Result(
        scheme.name,
        operation.kernel,
        backend,
        NAME,
        UNKNOWN if detail else PROVED,
        seconds,
        tuple(sorted(symbols)),
        detail=detail,
        calls=tuple(sorted(each.name for each in called)),
        scope=tuple(scope.lines(scheme, operation.kernel)),
    )
