"""Testing an implementation against ours: the suite, its keys, hypothesis, the audit, memory."""

import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from oilproof.attacks import weak_tests
from oilproof.drbg import DRBG_SEED_BYTES, Drbg
from oilproof.equivalence import memory, ours
from oilproof.equivalence.cases import cases
from oilproof.equivalence.exchange import exchange
from oilproof.equivalence.peer import Peer
from oilproof.equivalence.placements import PLAIN, STRICT
from oilproof.equivalence.properties import Agreement
from oilproof.equivalence.report import Finding, Report, Stage
from oilproof.errors import BadInput, SigningFailed, Unsupported
from oilproof.parameters import Scheme
from oilproof.vectors import check, document, published
from oilproof.vectors.document import Json
from oilproof.vectors.interface import Fault, Hang, Implementation
from oilproof.vectors.runner import OPERATIONS, Outcome, Runner

STAGES = ("suite", "exchange", "hypothesis", "audit", "memory")
REPLAYING = ("suite", "memory")
EXAMPLES = 100

# By default the audit takes so many signatures, and then what its tests need while the time lasts.
SIGNATURES, SIGNING_SECONDS = 64, 30

_EXCHANGES = 3
_MOST_CRASHES = 10


def compare(
    peer: Implementation,
    trusted: Implementation | None = None,
    *,
    stages: Sequence[str] = STAGES,
    vectors: Sequence[Path] = (),
    examples: int = EXAMPLES,
    signatures: int | None = None,
    seed: bytes = bytes(DRBG_SEED_BYTES),
    step: Callable[[str], None] = lambda stage: None,
) -> Report:
    """Run these stages. `vectors` are JSON files to run in place of the published suite.

    A peer may have the attributes `solvers` and `precompute`, to say what it offers.
    A run in which no test could be made is `Unsupported`.
    """
    if unknown := set(stages) - set(STAGES):
        raise BadInput(f"unknown stage {min(unknown)[:40]!r}: choose from {', '.join(STAGES)}")
    if vectors and not set(stages) & set(REPLAYING):
        raise BadInput(f"vector files are run by the stages {' and '.join(REPLAYING)} alone")
    loaded = _load(peer.scheme, vectors) if set(stages) & set(REPLAYING) else []
    run = _Comparison(peer, trusted or ours.implementation(peer.scheme), seed, step)
    work: dict[str, Callable[[Stage], None]] = {
        "suite": lambda stage: run.suite(stage, loaded),
        "exchange": run.exchange,
        "hypothesis": lambda stage: run.properties(stage, examples),
        "audit": lambda stage: run.audit(stage, signatures),
        "memory": lambda stage: run.memory(stage, loaded, more=not vectors),
    }
    report = run.report
    stopped = not run.attempt(Stage("start"), run.probe)
    if not stopped and "memory" not in stages:
        stopped = not run.attempt(Stage("start"), run.probe_strictly)
    report.stages = [Stage(name) for name in STAGES if name in stages]
    # What `memory` finds decides the buffers of the others.
    for stage in sorted(report.stages, key=lambda stage: stage.name != "memory"):
        if stopped:
            stage.note = "not run: the peer keeps failing"
        else:
            stopped = not run.attempt(stage, work[stage.name])
    report.findings = report.findings or run.unreported[:1]
    if not report.findings and not any(stage.ran for stage in report.stages):
        reasons = (f"{s.name}: {s.note or 'every test was skipped'}" for s in report.stages)
        raise Unsupported(f"nothing was tested ({'; '.join(reasons) or 'no stage was named'})")
    return report


def _load(scheme: Scheme, paths: Sequence[Path]) -> list[tuple[Path, Json]]:
    kinds, loaded = ("sign", "verify", "digest"), []
    for path in paths or [published.FOLDER / published.name(scheme, kind) for kind in kinds]:
        vectors = check.load(path)
        if vectors["algorithm"].strip().lower() != scheme.name.lower():
            raise BadInput(f"{path} is for {vectors['algorithm'][:40]}, not {scheme.name}")
        if any(group["type"] not in OPERATIONS for group in vectors["testGroups"]):
            raise BadInput(f"{path} holds inner values, which no peer can be asked for")
        loaded.append((path, vectors))
    return loaded


class _GiveUp(Exception):
    """Going on would cost a timeout or a restart for each test."""


class _Comparison:
    def __init__(
        self,
        peer: Implementation,
        trusted: Implementation,
        seed: bytes,
        step: Callable[[str], None],
    ) -> None:
        self.peer, self.trusted, self.step = peer, trusted, step
        self.seed, self.rng = seed, Drbg(seed)
        self.scheme = peer.scheme
        self.runner = Runner(peer, trusted)
        self.report = Report(self.scheme.name)
        self.library = peer if isinstance(peer, Peer) and peer.symbols else None
        # Failures that `memory` set aside as another stage's to report.
        self.unreported: list[Finding] = []

    def attempt(self, stage: Stage, work: Callable[[Stage], None]) -> bool:
        """Whether the peer is fit for another stage."""
        try:
            work(stage)
        except _GiveUp:
            return False
        except (Fault, SigningFailed) as error:
            self._found(stage, str(error))
            return not isinstance(error, Hang)
        return True

    def probe(self, stage: Stage) -> None:
        """Learn whether the peer draws from the generator that it is given."""
        draws = []
        if self.library:
            self.library.placement = PLAIN

        def rng(length: int) -> bytes:
            draws.append(length)
            return self.rng(length)

        self.peer.keygen(rng)
        self.runner.exact_keys = self.report.seeded = bool(draws)
        draws.clear()
        self.peer.sign(self.trusted.keygen(self.rng)[1], b"oilproof", rng)
        # Rainbow's format derives the vinegar and the salt from the key and the message.
        self.runner.exact_signatures = bool(draws) or self.scheme.format == "rainbow"
        self.report.seeded &= self.runner.exact_signatures

    def probe_strictly(self, stage: Stage) -> None:
        """In place of `memory`: learn whether the library can bear strict buffers at all."""
        if not self.library:
            return
        self.library.placement, rng = STRICT, Drbg(bytes(DRBG_SEED_BYTES))
        pk, sk = self.trusted.keygen(rng)
        try:
            self.peer.keygen(rng)
            self.peer.verify(pk, b"oilproof", self.peer.sign(sk, b"oilproof", rng))
        except Hang:
            raise
        except (Fault, SigningFailed) as error:
            self._found(stage, f"with {STRICT.text}: {error}")
            self._place(self.library, misused=True)

    def memory(self, stage: Stage, loaded: Sequence[tuple[Path, Json]], more: bool) -> None:
        if not self.library:
            stage.note = "not run: only a shared library works in our buffers"
            return
        # A generator of its own, so that a seed gives the other stages the same cases without it.
        rng = Drbg(bytes(255 - byte for byte in self.seed))
        groups = [group for _, vectors in loaded for group in vectors["testGroups"]]
        groups += memory.messages(self.runner, rng) if more else ()
        trials = memory.Memory(self.library, self.runner, rng, stage, self.step)
        try:
            trials.run(groups)
        except Hang:
            raise _GiveUp from None
        finally:
            self.report.findings += trials.findings.values()
            self.unreported = trials.plain
            self._place(self.library, misused=bool(trials.findings))

    def _place(self, library: Peer, misused: bool) -> None:
        """A misuse that is already reported would hide all that the other stages look for."""
        library.placement = PLAIN if misused and not library.guard else STRICT

    def suite(self, stage: Stage, loaded: Sequence[tuple[Path, Json]]) -> None:
        for path, vectors in loaded:
            self._tally(stage, f"{path.name} ", self.runner.run(vectors))

    def exchange(self, stage: Stage) -> None:
        for index in range(_EXCHANGES):
            self.step(stage.name)
            stage.ran += 1
            if finding := exchange(self.peer, self.trusted, self.rng, 33 * index):
                return self._found(stage, finding.summary, finding.files)

    def properties(self, stage: Stage, examples: int) -> None:
        solvers = getattr(self.peer, "solvers", ("gauss",))
        strategy = cases(self.scheme, solvers, getattr(self.peer, "precompute", False))
        stage.ran, outcome = Agreement(self.runner).search(
            strategy, examples, self.rng(16), lambda: self.step(stage.name)
        )
        if outcome:
            stage.failed = 1
            place = outcome.test["comment"]
            self.report.findings.append(Finding.of(self.scheme, stage.name, place, [outcome]))
            if outcome.status == "hung":
                raise _GiveUp

    def audit(self, stage: Stage, count: int | None) -> None:
        try:
            from oilproof.attacks.audit import audit
        except ModuleNotFoundError as error:
            stage.skipped = count or SIGNATURES
            stage.note = f"skipped: the audit needs Sage ({error})"
            return
        tests, deadline = weak_tests.tests(self.scheme), time.monotonic() + SIGNING_SECONDS
        # A toy has so few vinegars that a long run of honest ones would repeat one.
        wanted = SIGNATURES if self.scheme.status == "toy" else max(test.needs for test in tests)
        pk, sk = self.trusted.keygen(self.rng)
        signatures = []
        for index in range(count or wanted):
            if not count and index >= SIGNATURES and time.monotonic() > deadline:
                break
            self.step(stage.name)
            message = f"message {index}".encode()
            signatures.append(self.peer.sign(sk, message, self.rng))
            stage.ran += 1
            if not self.trusted.verify(pk, message, signatures[-1]):
                kept = {"pk": pk, "msg": message, "sig": signatures[-1]}
                return self._found(stage, "the peer made an invalid signature", kept)
        result = audit(self.scheme, pk, signatures, most_grouped=SIGNATURES)
        short = [test for test in tests if test.lacks(result.distinct)]
        stage.note = (
            f"{result.searched}; {len(tests) - len(short)} of {len(tests)} tests for weak vinegar"
        )
        if short:
            stage.note += f" in full, and all with --signatures {max(test.needs for test in short)}"
        kept = {"pk": pk, "sigs": "".join(f"{each.hex()}\n" for each in signatures).encode()}
        if result.reuse_found:
            shared = f"{sum(map(len, result.groups))} of {len(signatures)} signatures"
            self._found(stage, f"{shared} share vinegar, which gives away the key", kept)
        elif result.weak_found:
            found = "; ".join(pattern.text for pattern in result.weak.patterns)
            loss = "gives away" if result.key else "weakens"
            self._found(stage, f"weak vinegar, which {loss} the key: {found}", kept)

    def _found(self, stage: Stage, summary: str, kept: dict[str, bytes] | None = None) -> None:
        stage.failed += 1
        self.report.findings.append(Finding(stage.name, summary, files=kept or {}))

    def _tally(self, stage: Stage, source: str, outcomes: Iterable[Outcome]) -> None:
        failures: dict[tuple[str, ...], list[Outcome]] = {}
        crashes = 0
        for outcome in outcomes:
            self.step(stage.name)
            stage.skipped += outcome.status == "skipped"
            stage.ran += outcome.status != "skipped"
            stage.failed += outcome.failed
            if outcome.status == "allowed":
                self.report.allowed.append(f"{source}{document.place(outcome.test)}")
            if outcome.failed:
                failures.setdefault(tuple(outcome.test["flags"]), []).append(outcome)
            crashes += {"crashed": 1, "hung": _MOST_CRASHES}.get(outcome.status, 0)
            if crashes >= _MOST_CRASHES:
                break
        for same in failures.values():
            place = source + document.place(same[0].test)
            self.report.findings.append(Finding.of(self.scheme, stage.name, place, same))
        if crashes >= _MOST_CRASHES:
            stage.note = "stopped early"
            raise _GiveUp
