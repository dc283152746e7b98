"""Testing an implementation against ours: the suite, its keys, hypothesis, the audit, memory."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from oilproof.attacks.progress import Progress, silent
from oilproof.drbg import DRBG_SEED_BYTES, Drbg, Random
from oilproof.equivalence import groups, memory, ours, vinegar
from oilproof.equivalence.cases import cases
from oilproof.equivalence.exchange import exchange
from oilproof.equivalence.findings import Failure
from oilproof.equivalence.in_process import InProcess
from oilproof.equivalence.peer import Peer
from oilproof.equivalence.placements import PLAIN, STRICT
from oilproof.equivalence.properties import Agreement
from oilproof.equivalence.report import Report, Stage
from oilproof.equivalence.run import GiveUp, Run
from oilproof.errors import BadInput, SigningFailed, Unsupported
from oilproof.parameters import Scheme
from oilproof.vectors import check, document, published
from oilproof.vectors.document import Json
from oilproof.vectors.interface import LACKING, Fault, Hang, Implementation
from oilproof.vectors.runner import OPERATIONS, Outcome, Runner, steps

STAGES = ("suite", "exchange", "hypothesis", "audit", "memory")
REPLAYING = ("suite", "exchange", "memory")
EXAMPLES = 100

_EXCHANGES = 3
_SHRINK_SECONDS = 30
_NOT_RUN, _CUT_SHORT = "not run", "stopped early"

_Files = Sequence[tuple[Path, Json]]


def compare(
    peer: Implementation,
    trusted: Implementation | None = None,
    *,
    stages: Sequence[str] = STAGES,
    vectors: Sequence[Path] = (),
    examples: int = EXAMPLES,
    signatures: int | None = None,
    seed: bytes = bytes(DRBG_SEED_BYTES),
    report: Report | None = None,
    progress: Progress = silent,
) -> Report:
    """Run these stages. `vectors` are JSON files to run in place of the published suite.

    A `report` that is given is filled as the run goes, so that it outlasts an interruption.
    A run in which no test could be made is `Unsupported`.
    """
    if unknown := set(stages) - set(STAGES):
        raise BadInput(f"unknown stage {min(unknown)[:40]!r}: choose from {', '.join(STAGES)}")
    if vectors and not set(stages) & set(REPLAYING):
        raise BadInput(f"vector files are run by the stages {', '.join(REPLAYING)} alone")
    loaded = _load(peer.scheme, vectors) if vectors or {"suite", "memory"} & set(stages) else []
    report, tested = report or Report(peer.scheme.name), peer
    if not isinstance(tested, Peer):
        tested = InProcess(peer)
    runner = Runner(tested, trusted or ours.implementation(peer.scheme))
    run = _Comparison(tested, Run(runner, report, progress), seed)
    work: dict[str, Callable[[Stage], None]] = {
        "suite": lambda stage: run.suite(stage, loaded),
        "exchange": lambda stage: run.exchange(stage, loaded if vectors else ()),
        "hypothesis": lambda stage: run.properties(stage, examples),
        "audit": lambda stage: vinegar.audit(run.run, stage, run.rng, signatures),
        "memory": lambda stage: run.memory(stage, loaded, more=not vectors),
    }
    report.operations = runner.operations
    report.stages = [Stage(name, note=_NOT_RUN) for name in STAGES if name in stages]
    try:
        run.probe(strictly="memory" not in stages)
        # What `memory` finds decides the buffers of the others.
        for stage in sorted(report.stages, key=lambda stage: stage.name != "memory"):
            stage.note = _CUT_SHORT
            work[stage.name](stage)
            stage.note = stage.note.removeprefix(_CUT_SHORT)
        report.complete = True
    except GiveUp:
        for stage in report.stages:
            stage.note += ": the peer keeps hanging" * (stage.note in (_NOT_RUN, _CUT_SHORT))
        if not report.findings:
            raise Unsupported("the peer keeps hanging, so not every test could be run") from None
    if not report.findings and not any(stage.ran for stage in report.stages):
        reasons = (
            f"{s.name}: {s.note or ', '.join(s.reasons) or 'no test'}" for s in report.stages
        )
        raise Unsupported(f"nothing was tested ({'; '.join(reasons) or 'no stage was named'})")
    return report


def _load(scheme: Scheme, paths: Sequence[Path]) -> _Files:
    kinds, loaded = ("verify", "sign", "digest"), []
    for path in paths or [published.FOLDER / published.name(scheme, kind) for kind in kinds]:
        vectors = check.load(path)
        if vectors["algorithm"].strip().lower() != scheme.name.lower():
            raise BadInput(f"{path} is for {vectors['algorithm'][:40]}, not {scheme.name}")
        if any(group["type"] not in OPERATIONS for group in vectors["testGroups"]):
            raise BadInput(f"{path} holds inner values, which no peer can be asked for")
        loaded.append((path, vectors))
    return loaded


def _groups(loaded: _Files) -> list[Json]:
    return [group for _, vectors in loaded for group in vectors["testGroups"]]


class _Comparison:
    def __init__(self, peer: Peer | InProcess, run: Run, seed: bytes) -> None:
        self.peer, self.run, self.runner, self.report = peer, run, run.runner, run.report
        self.library = peer if isinstance(peer, Peer) and peer.symbols else None
        # `memory` has a generator of its own, so that a seed gives the other stages the same
        # cases without it.
        self.rng, self.memory_rng = Drbg(seed), Drbg(bytes(255 - byte for byte in seed))

    def probe(self, strictly: bool) -> None:
        """Learn whether the peer draws from the generator that it is given, and, in place of
        `memory`, whether a library can bear strict buffers at all."""
        runner, seed = self.runner, self.rng(DRBG_SEED_BYTES)
        keys = groups.keygen(groups.key(runner, seed), "the first key pair")
        case = "the first message", self.rng(DRBG_SEED_BYTES), b"oilproof"
        signed, sk = groups.sign(runner, seed, [case]), runner.trusted_keys(seed)[1]
        if self.library:
            self.library.placement = PLAIN
        if "keygen" in runner.operations:
            runner.exact_keys = self._draws(keys, self.peer.keygen)
        if "sign" in runner.operations:
            draws = self._draws(signed, partial(self.peer.sign, sk, case[2]))
            # Rainbow's format derives the vinegar and the salt from the key and the message.
            runner.exact_signatures = draws or self.peer.scheme.format == "rainbow"
        self.report.seeded = runner.exact_keys and runner.exact_signatures
        if self.library and strictly:
            trials = memory.Memory(self.run, self.library, Stage("start"), self.memory_rng)
            trials.place(trials.passing([keys, signed], reported=False), [STRICT])
            self._place(self.library, trials.misused)

    def _draws(self, group: Json, operation: Callable[[Random], object]) -> bool:
        """Whether it draws from our generator. One that fails is held to our bytes."""
        drbg, draws = Drbg(bytes.fromhex(group["tests"][0]["seed"])), []

        def rng(length: int) -> bytes:
            draws.append(length)
            return drbg(length)

        try:
            operation(rng)
        except (Fault, SigningFailed) as error:
            self.report.add(Failure.raised("start", group, error))
            if isinstance(error, Hang):
                raise GiveUp from None
            return True
        return bool(draws)

    def memory(self, stage: Stage, loaded: _Files, more: bool) -> None:
        if not self.library:
            stage.note = f"{_NOT_RUN}: only a shared library works in our buffers"
            return
        own = memory.messages(self.runner, self.memory_rng) if more else ()
        trials = memory.Memory(self.run, self.library, stage, self.memory_rng)
        trials.place(trials.passing([*_groups(loaded), *own]))
        self._place(self.library, trials.misused)

    def _place(self, library: Peer, misused: bool) -> None:
        """A misuse that is already reported would hide all that the other stages look for."""
        library.placement = PLAIN if misused and not library.guard else STRICT

    def suite(self, stage: Stage, loaded: _Files) -> None:
        with self.run.progress(stage.name, sum(steps(vectors) for _, vectors in loaded)) as step:
            for path, vectors in loaded:
                for outcome in self.runner.run(vectors, step):
                    place = f"{path.name} {document.place(outcome.test)}"
                    if outcome.status == "skipped":
                        stage.reasons[outcome.detail] += 1
                        continue
                    stage.ran += 1
                    if outcome.status == "allowed":
                        self.report.allowed.append(place)
                    elif outcome.failed:
                        self.run.fail(stage, Failure.of(stage.name, place, outcome))

    def exchange(self, stage: Stage, replayed: _Files) -> None:
        tests = (t for g in _groups(replayed) if g["type"] == "KeyGen" for t in g["tests"])
        seeds = [bytes.fromhex(test["seed"]) for test in tests]
        seeds += [self.rng(DRBG_SEED_BYTES) for _ in range(0 if replayed else _EXCHANGES)]
        with self.run.progress(stage.name, len(seeds)) as step:
            for seed in seeds:
                if "keygen" not in self.runner.operations:
                    stage.reasons[LACKING["keygen"]] += 1
                    continue
                step()
                stage.ran += 1
                for failure in exchange(self.runner, seed):
                    self.run.fail(stage, failure)

    def properties(self, stage: Stage, examples: int) -> None:
        """Every case runs, whatever fails. Then each failure that made a new finding is shrunk."""
        strategy = cases(self.peer.scheme, self.peer.solvers, self.peer.precompute)
        agreement = Agreement(self.runner, strategy, examples, self.rng(16))
        new: list[Failure] = []

        def failure(outcome: Outcome) -> Failure:
            return Failure.of(stage.name, outcome.test["comment"], outcome)

        def like(first: Failure, outcome: Outcome) -> bool:
            other = failure(outcome)
            return (other.name, other.kind) == (first.name, first.kind)

        def tally(outcomes: list[Outcome]) -> None:
            step()
            if all(outcome.status == "skipped" for outcome in outcomes):
                stage.reasons[outcomes[-1].detail] += 1
                return
            stage.ran += 1
            failures = [failure(outcome) for outcome in outcomes if outcome.failed]
            stage.failed += bool(failures)
            for each in failures:
                if self.report.add(each):
                    new.append(each)
                self.run.waited(each)

        with self.run.progress(stage.name, examples) as step:
            agreement.explore(tally)
        deadline = time.monotonic() + _SHRINK_SECONDS
        for first in new:
            if smallest := agreement.shrink(partial(like, first), deadline):
                self.report.add(failure(smallest))
