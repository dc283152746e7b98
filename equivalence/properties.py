"""What two implementations of one set must agree on, for any case.

Each case becomes vectors with the values of the trusted one, so that a failure is a file.
"""

import random
import time
from collections.abc import Callable, Iterator
from functools import lru_cache

import hypothesis
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample

from oilproof.drbg import Drbg
from oilproof.equivalence.cases import Case
from oilproof.errors import SigningFailed
from oilproof.secret_keys import CraftedKey
from oilproof.vectors import document
from oilproof.vectors.document import Json
from oilproof.vectors.runner import Outcome, Runner

_SHRINK_SECONDS = 30


class Agreement:
    """The same keys, the same signature, each side accepts it, and the same verdict on a change."""

    def __init__(self, runner: Runner) -> None:
        self._runner, self._trusted = runner, runner.trusted
        self._key = lru_cache(4)(self._keygen)

    def failure(self, case: Case) -> Outcome | None:
        """The first test of this case that the implementation fails."""
        outcomes = self._runner.run({"testGroups": self._groups(case)})
        return next((outcome for outcome in outcomes if outcome.failed), None)

    def search(
        self,
        cases: st.SearchStrategy[Case],
        examples: int,
        seed: bytes = b"",
        step: Callable[[], None] = lambda: None,
    ) -> tuple[int, Outcome | None]:
        """How many different cases ran, and the smallest failure that hypothesis could find."""
        seen: dict[Case, Outcome | None] = {}
        deadline = float("inf")

        # Remembering each answer keeps a peer that fails only at times from derailing the search.
        def fails(case: Case) -> bool:
            nonlocal deadline
            if case not in seen and time.monotonic() < deadline:
                step()
                if outcome := seen.setdefault(case, self.failure(case)):
                    allowed = 0 if outcome.status == "hung" else _SHRINK_SECONDS
                    deadline = min(deadline, time.monotonic() + allowed)
            return seen.get(case) is not None

        settings = hypothesis.settings(
            max_examples=examples,
            deadline=None,
            database=None,
            derandomize=False,
            phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        try:
            smallest = hypothesis.find(cases, fails, settings=settings, random=random.Random(seed))
        except NoSuchExample:
            return len(seen), None
        return len(seen), seen[smallest]

    def _keygen(self, seed: bytes) -> tuple[Json, bytes, bytes]:
        pk, sk = self._runner.trusted_keys(seed)
        return document.key(seed, pk, sk), pk, sk

    def _groups(self, case: Case) -> Iterator[Json]:
        key, pk, sk = self._key(case.key_seed)
        yield {"type": "KeyGen", "tests": [document.test("a key pair", ["Shrunk"], **key)]}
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
            f"a message of {len(case.message)} bytes",
            ["Shrunk", "CraftedKey"] if case.zeros else ["Shrunk"],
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
                f"a signature, after a {change.action} of {change.part}",
                ["Shrunk"],
                "valid" if valid else "invalid",
                pkPatch=document.patch(pk, parts["pk"]) or None,
                msg=parts["msg"],
                sig=parts["sig"],
            )
            yield {"type": "Verify", "key": key, "tests": [test]}
