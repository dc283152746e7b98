"""The stage `memory`: tests that a library passes in plain buffers, under every other placement."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from oilproof.drbg import DRBG_SEED_BYTES, Drbg, Random
from oilproof.equivalence.arena import WITNESSES
from oilproof.equivalence.exchange import exchange
from oilproof.equivalence.peer import Peer
from oilproof.equivalence.placements import PLAIN, TRIALS, Placement
from oilproof.equivalence.report import Finding, Stage, cause
from oilproof.errors import SigningFailed
from oilproof.vectors import document
from oilproof.vectors.document import Json
from oilproof.vectors.interface import Fault, Hang
from oilproof.vectors.runner import Runner

# Each remainder of a 32-byte vector. The two after it differ in contents, and then in key, alone.
_LENGTHS = (*range(33), 32, 32)
_MOST_PLAIN_FAILURES = 10


@dataclass(frozen=True)
class _Failure:
    cause: str
    finding: Finding


class _Skipped(Exception):
    """The peer cannot be asked for this test."""


# A check is told how to name its trial in a finding.
_Check = Callable[[str], _Failure | None]


def messages(runner: Runner, rng: Random) -> Iterator[Json]:
    """Groups that sign and verify a message of each short length."""
    for lengths in (_LENGTHS[:-1], _LENGTHS[-1:]):
        key_seed, tests = rng(DRBG_SEED_BYTES), []
        pk, sk = runner.trusted_keys(key_seed)
        for length in lengths:
            seed, message = rng(DRBG_SEED_BYTES), rng(length)
            signature = runner.trusted.sign(sk, message, Drbg(seed))
            comment = f"a message of {length} bytes"
            tests.append(document.test(comment, ["Basic"], seed=seed, msg=message, sig=signature))
        yield {"type": "Sign", "key": document.key(key_seed, pk, sk), "tests": tests}


class Memory:
    """`findings` gets one for each cause. `plain` gets the failures that no placement causes."""

    def __init__(
        self, peer: Peer, runner: Runner, rng: Random, stage: Stage, step: Callable[[str], None]
    ) -> None:
        self._peer, self._runner, self._rng = peer, runner, rng
        self._stage, self._step = stage, step
        self.findings: dict[str, Finding] = {}
        self.plain: list[Finding] = []

    def run(self, groups: Iterable[Json]) -> None:
        """Under each placement, each kind of test runs as far as its first failure."""
        try:
            self._peer.placement = PLAIN
            kinds = self._passing(self._checks(groups))
            for placement in TRIALS:
                for checks in kinds.values():
                    self._passes(checks, placement)
            if "signature" in self._peer.symbols:
                self._peer.detached = True
                for placement in (PLAIN, *(each for each in TRIALS if not each.in_place)):
                    if not self._passes(kinds.get("Sign", ()), placement) and placement == PLAIN:
                        break
        finally:
            self._peer.detached = False

    def _checks(self, groups: Iterable[Json]) -> Iterator[tuple[str, _Check]]:
        for group in groups:
            # A digest is hundreds of signatures like the others.
            for test in group["tests"] if group["type"] != "Digest" else ():
                yield group["type"], partial(self._vector, {**group, "tests": [test]})
        if not self._runner.exact_keys:
            yield from [("KeyGen", self._own_keys)] * WITNESSES

    def _passing(self, checks: Iterable[tuple[str, _Check]]) -> dict[str, list[_Check]]:
        kinds: dict[str, list[_Check]] = {}
        for kind, check in checks:
            self._step(self._stage.name)
            try:
                failure = check("whatever the buffers")
            except _Skipped:
                self._stage.skipped += 1
                continue
            if not failure:
                kinds.setdefault(kind, []).append(check)
                continue
            self.plain.append(failure.finding)
            self._stage.skipped += 1
            self._stage.note = f"tests that fail in any buffers: {len(self.plain)}"
            if len(self.plain) == _MOST_PLAIN_FAILURES:
                self._stage.note += "; the rest were not tried"
                break
        return kinds

    def _passes(self, checks: Sequence[_Check], placement: Placement) -> bool:
        self._peer.placement = placement
        detached = f"{self._peer.symbols['signature']}, " if self._peer.detached else ""
        for check in checks:
            self._step(self._stage.name)
            self._stage.ran += 1
            if failure := check(f"{detached}with {placement.text}"):
                self._stage.failed += 1
                self.findings.setdefault(failure.cause, failure.finding)
                return False
        return True

    def _vector(self, group: Json, trial: str) -> _Failure | None:
        # A runner remembers the keys that the peer has made, so each check needs a new one.
        shared = self._runner
        runner = Runner(self._peer, shared.trusted, shared.exact_keys, shared.exact_signatures)
        runner.trusted_keys = shared.trusted_keys
        [outcome] = runner.run({"testGroups": [group]})
        if outcome.status == "skipped":
            raise _Skipped
        if not outcome.failed:
            return None
        place = f"{trial}: {outcome.test['comment'][:100]}"
        finding = Finding.of(self._peer.scheme, self._stage.name, place, [outcome])
        if outcome.status == "hung":
            self._stage.failed += 1
            self.findings[cause(outcome)] = finding
            raise Hang(outcome.detail)
        return _Failure(cause(outcome), finding)

    def _own_keys(self, trial: str) -> _Failure | None:
        try:
            finding = exchange(self._peer, self._runner.trusted, self._rng, 32)
        except (Fault, SigningFailed) as error:
            finding = Finding("", str(error))
            if isinstance(error, Hang):
                self._stage.failed += 1
                self.findings[str(error)] = Finding(self._stage.name, f"{trial}: {error}")
                raise
        if finding is None:
            return None
        named = replace(finding, stage=self._stage.name, summary=f"{trial}: {finding.summary}")
        return _Failure(finding.summary, named)
