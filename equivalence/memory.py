"""The stage `memory`: tests that a library passes in plain buffers, under every other placement."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import partial

from oilproof.drbg import DRBG_SEED_BYTES, Random
from oilproof.equivalence import groups
from oilproof.equivalence.arena import WITNESSES
from oilproof.equivalence.exchange import exchange
from oilproof.equivalence.findings import Failure
from oilproof.equivalence.peer import Peer
from oilproof.equivalence.placements import PLAIN, TRIALS, Placement
from oilproof.equivalence.report import Stage
from oilproof.equivalence.run import Run
from oilproof.errors import Unsupported
from oilproof.vectors.document import Json
from oilproof.vectors.runner import Runner

# Each remainder of a 32-byte vector. The two after it differ in contents, and then in key, alone.
_LENGTHS = (*range(33), 32, 32)

# It raises `Unsupported` if the peer cannot be asked.
_Check = Callable[[], Failure | None]


def messages(runner: Runner, rng: Random) -> Iterator[Json]:
    """Groups that sign and verify a message of each short length."""
    for lengths in (_LENGTHS[:-1], _LENGTHS[-1:]):
        cases = ((f"a message of {n} bytes", rng(DRBG_SEED_BYTES), rng(n)) for n in lengths)
        yield groups.sign(runner, rng(DRBG_SEED_BYTES), cases)


class Memory:
    """`misused` tells whether some placement made a test fail."""

    def __init__(self, run: Run, peer: Peer, stage: Stage, rng: Random) -> None:
        self._run, self._peer, self._stage, self._rng = run, peer, stage, rng
        self.misused = False

    def passing(self, given: Iterable[Json], reported: bool = True) -> dict[str, list[_Check]]:
        """The tests that pass in plain buffers, by their type."""
        self._peer.placement, checks = PLAIN, dict(self._checks(given))
        kinds: dict[str, list[_Check]] = {}
        with self._run.progress(f"{self._stage.name}, in plain buffers", len(checks)) as step:
            for check, failure in self._tried(checks, step):
                if not failure:
                    kinds.setdefault(checks[check], []).append(check)
                    continue
                self._stage.reasons["it fails the test in any buffers"] += 1
                if reported or failure.outcome == "hung":
                    self._run.report.add(failure)
                    self._run.waited(failure)
        return kinds

    def place(
        self, kinds: dict[str, list[_Check]], placements: Sequence[Placement] = TRIALS
    ) -> None:
        """Under each placement, each type of test runs as far as its first failure."""
        roles, apart = self._peer.symbols.keys(), [each for each in placements if not each.in_place]
        attached = placements if roles & {"sign", "open"} else apart
        trials = [(kind, placement, False) for placement in attached for kind in kinds]
        if roles >= {"sign", "signature"} and "Sign" in kinds:
            trials += [("Sign", placement, True) for placement in (PLAIN, *apart)]
        total = sum(len(kinds[kind]) for kind, _, _ in trials)
        try:
            with self._run.progress(self._stage.name, total) as step:
                for kind, self._peer.placement, self._peer.detached in trials:
                    if not self._passes(kind, kinds[kind], step) and self._peer.placement == PLAIN:
                        break
        finally:
            self._peer.detached = False

    def _checks(self, given: Iterable[Json]) -> Iterator[tuple[_Check, str]]:
        runner = self._run.runner
        for group in given:
            # A digest is hundreds of signatures like the others.
            for test in group["tests"] if group["type"] != "Digest" else ():
                check = partial(self._vector, {**group, "tests": [test]})
                if group["type"] != "Sign":
                    yield partial(check, runner.operations), group["type"]
                    continue
                # Apart, so that a verifier's misuse hides none of the signer's.
                yield partial(check, tuple({*runner.operations} - {"verify"})), "Sign"
                if "verify" in runner.operations and "sig" in test and "skPatch" not in test:
                    yield partial(check, ("verify",)), "Verify"
        if "keygen" in runner.operations and not runner.exact_keys:
            for _ in range(WITNESSES):
                yield partial(self._own_keys, self._rng(DRBG_SEED_BYTES)), "KeyGen"

    def _tried(
        self, checks: Iterable[_Check], step: Callable[[], None]
    ) -> Iterator[tuple[_Check, Failure | None]]:
        for check in checks:
            step()
            try:
                yield check, check()
            except Unsupported as error:
                self._stage.reasons[str(error)] += 1

    def _passes(self, kind: str, checks: Sequence[_Check], step: Callable[[], None]) -> bool:
        detached = f"{self._peer.symbols['signature']}, " if self._peer.detached else ""
        trial = f"{detached}with {self._peer.placement.text}"
        for _, failure in self._tried(checks, step):
            self._stage.ran += 1
            if failure:
                self.misused, what = True, failure.summary.partition(": ")[2] or failure.summary
                misuse = replace(failure, stage=self._stage.name, outcome="memory", kind=what)
                test, summary = f"{kind}, {trial}", f"{trial}: {failure.summary}"
                self._run.fail(self._stage, replace(misuse, test=test, summary=summary))
                self._run.waited(failure)
                return False
        return True

    def _vector(self, group: Json, operations: tuple[str, ...]) -> Failure | None:
        runner = copy(self._run.runner)
        runner.operations = operations
        runner.forget_keys()
        [outcome] = runner.run({"testGroups": [group]})
        if outcome.status == "skipped":
            raise Unsupported(outcome.detail)
        comment = outcome.test["comment"][:100]
        return Failure.of(self._stage.name, comment, outcome) if outcome.failed else None

    def _own_keys(self, seed: bytes) -> Failure | None:
        return next(exchange(self._run.runner, seed), None)
