"""What two implementations of one set must agree on, for any case.

Each case becomes vectors with the values of the trusted one, so that a failure is a file.
"""

import random
import time
from collections.abc import Callable, Iterator
from functools import lru_cache, partial

import hypothesis
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample

from oilproof.drbg import Drbg
from oilproof.equivalence import groups
from oilproof.equivalence.cases import Case, Change
from oilproof.errors import SigningFailed
from oilproof.secret_keys import CraftedKey
from oilproof.vectors import document
from oilproof.vectors.document import Json
from oilproof.vectors.runner import Outcome, Runner

_CHANGES = {
    "flip": "a flipped bit in",
    "cut": "a cut in",
    "extend": "more after",
    "zero": "zeros for",
}


class Agreement:
    """The same keys, the same signature, each side accepts it, and the same verdict on a change.

    `outcomes` has those of each case that has run. That keeps a peer that fails only at times from
    derailing a search, and lets a second search retrace the first.
    """

    def __init__(
        self, runner: Runner, cases: st.SearchStrategy[Case], examples: int, seed: bytes = b""
    ) -> None:
        self._runner, self._trusted = runner, runner.trusted
        self._cases, self._examples, self._seed = cases, examples, seed
        self._key = lru_cache(4)(partial(groups.key, runner))
        self.outcomes: dict[Case, list[Outcome]] = {}

    def explore(self, each: Callable[[list[Outcome]], None]) -> None:
        """Run all the examples, whatever fails, and give the outcomes of each to `each`."""

        def run(case: Case) -> bool:
            if case not in self.outcomes:
                each(self._run(case))
            return False

        self._find(run)

    def shrink(self, like: Callable[[Outcome], bool], deadline: float) -> Outcome | None:
        """The smallest such outcome that is reached before `time.monotonic` is the deadline."""

        def fails(case: Case) -> bool:
            if case not in self.outcomes and time.monotonic() < deadline:
                self._run(case)
            return any(map(like, self.outcomes.get(case, ())))

        smallest = self._find(fails)
        return next(filter(like, self.outcomes[smallest])) if smallest else None

    def _run(self, case: Case) -> list[Outcome]:
        self.outcomes[case] = [*self._runner.run({"testGroups": self._groups(case)})]
        return self.outcomes[case]

    def _find(self, condition: Callable[[Case], bool]) -> Case | None:
        settings = hypothesis.settings(
            max_examples=self._examples,
            deadline=None,
            database=None,
            derandomize=False,
            phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        try:
            rng = random.Random(self._seed)
            return hypothesis.find(self._cases, condition, settings=settings, random=rng)
        except NoSuchExample:
            return None

    def _groups(self, case: Case) -> Iterator[Json]:
        key, (pk, sk) = self._key(case.key_seed), self._runner.trusted_keys(case.key_seed)
        yield groups.keygen(key, "a random key pair", "Shrunk")
        try:
            signature: bytes | None = self._trusted.sign(
                CraftedKey(document.patched(sk, case.patch)) if case.zeros else sk,
                case.message,
                Drbg(case.seed),
                solver=case.solver,
                precompute=case.precompute,
            )
        except SigningFailed:
            signature = None
        test = document.test(
            "a random message",
            ["CraftedKey" if case.zeros else "Basic", "Shrunk"],
            "valid" if signature else "invalid",
            skPatch=case.patch or None,
            seed=case.seed,
            msg=case.message,
            sig=signature,
            **document.options(case.solver, case.precompute),
        )
        yield {"type": "Sign", "key": key, "tests": [test]}
        if signature and (change := case.change):
            parts = {"pk": pk, "msg": case.message, "sig": signature}
            parts[change.part] = change.apply(parts[change.part])
            valid = self._trusted.verify(parts["pk"], parts["msg"], parts["sig"])
            test = document.test(
                f"a random case, with {_CHANGES[change.action]} {change.part}",
                [_flag(change, signature, parts["sig"], self._trusted.scheme.salt_bytes), "Shrunk"],
                "valid" if valid else "invalid",
                pkPatch=document.patch(pk, parts["pk"]) or None,
                msg=parts["msg"],
                sig=parts["sig"],
            )
            yield {"type": "Verify", "key": key, "tests": [test]}


def _flag(change: Change, old: bytes, new: bytes, salt_bytes: int) -> str:
    """That of the published tests which make such a change."""
    if change.part != "sig":
        return "ChangedKey" if change.part == "pk" else "ChangedMessage"
    if len(old) != len(new):
        return "WrongLength"
    return "ChangedSalt" if old[:-salt_bytes] == new[:-salt_bytes] else "ChangedVector"
