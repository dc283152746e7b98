"""Proves goals in short-lived processes, and sees that the chain of their lemmas is whole.

SAW never frees a term. So one process proves a few steps, and is granted the claims that they need.
Each step that SAW proves leaves a mark in the cache, under a key that covers its own text, the
code, the libraries, the provers' versions and the claim of each step that it was granted. A goal is
proved only when it and every step beneath it has its mark. Steps form no cycle: each is made from
steps that exist already.
"""

import fcntl
import hashlib
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path

from oilproof import files, tools
from oilproof.proofs.report import PROVED, UNKNOWN
from oilproof.proofs.saw import session
from oilproof.proofs.saw.script import Script
from oilproof.proofs.saw.session import Verdict
from oilproof.proofs.saw.steps import Step

_STEPS_AT_ONCE = 200


def cache_folder() -> Path:
    return Path(os.environ.get("OILPROOF_SAW_CACHE") or tools.directory() / "saw-cache")


class Marks:
    """The steps that SAW has proved on this machine, and those that some process is proving."""

    def __init__(self, script: Script, provers: str, steps: Iterable[Step]) -> None:
        self._folder = cache_folder()
        with files.naming("write", self._folder):
            self._folder.mkdir(parents=True, exist_ok=True)
            self._locks = os.open(self._folder / "locks", os.O_WRONLY | os.O_CREAT, 0o666)
        self._keys = {
            step.name: hashlib.sha256(f"{provers} {script.key(step)}".encode()).hexdigest()
            for step in steps
        }

    def has(self, step: Step) -> bool:
        return (self._folder / self._keys[step.name]).exists()

    def add(self, step: Step) -> None:
        with files.naming("write", self._folder):
            (self._folder / self._keys[step.name]).touch()

    def take(self, step: Step) -> bool:
        """Whether the step falls to this process: each key locks a byte of its own."""
        try:
            fcntl.lockf(
                self._locks, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, int(self._keys[step.name][:15], 16)
            )
        except (BlockingIOError, PermissionError):
            return False
        return not self.has(step)

    def release(self) -> None:
        fcntl.lockf(self._locks, fcntl.LOCK_UN)

    def close(self) -> None:
        os.close(self._locks)


def _verdict(goal: Step, beneath: Sequence[Step], tried: dict[str, Verdict]) -> Verdict:
    """On a goal of which no step is open. It takes over the seconds of the steps that were run."""
    seconds = sum(tried[step.name].seconds for step in beneath if step.name in tried)
    for step in beneath:
        if step.name in tried and (found := tried[step.name]).status != PROVED:
            if step.title == goal.title:
                return Verdict(found.status, seconds, found.detail)
            return Verdict(UNKNOWN, seconds, f"it needs {step.title}: {found.detail}")
    for step in beneath:
        if step.name in tried:
            tried[step.name] = Verdict(PROVED, 0)
    cached = sum(step.name not in tried for step in beneath)
    return Verdict(
        PROVED, seconds, f"{cached} of its {len(beneath)} steps from the cache" * bool(cached)
    )


def prove(
    script: Script, goals: Sequence[Step], provers: str, limit: float
) -> Iterator[tuple[Step, Verdict]]:
    """The verdict on each goal, as it ends. A step may take `limit` seconds."""
    waiting = {goal: list(goal.closure().values()) for goal in goals}
    steps = {step.name: step for beneath in waiting.values() for step in beneath}
    tried: dict[str, Verdict] = {}
    room = _STEPS_AT_ONCE
    with closing(Marks(script, provers, steps.values())) as marks:
        while waiting:
            failed = {name for name, verdict in tried.items() if verdict.status != PROVED}
            open_steps = {name for name, step in steps.items() if not marks.has(step)}
            wanted: dict[str, Step] = {}
            for goal, beneath in list(waiting.items()):
                own = {step.name: step for step in beneath if step.name in open_steps}
                if not own or failed & own.keys():
                    yield goal, _verdict(goal, waiting.pop(goal), tried)
                else:
                    wanted |= own
            job = list(islice(filter(marks.take, wanted.values()), room))
            if job:
                script.write(job)
                for name, verdict in session.run(script.folder, limit):
                    tried[name] = verdict
                    if verdict.status == PROVED:
                        marks.add(steps[name])
                # A process loads all of its steps first, though it may be full after a few.
                room = min(_STEPS_AT_ONCE, 3 * sum(step.name in tried for step in job) + 10)
            elif waiting:
                time.sleep(0.5)
            marks.release()
