"""What every test shares: hypothesis with the same examples each run, the program, and a wait."""

import gc
import os
import time
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from oilproof.cli.main import main

# No limit depends on time, so a loaded machine gives the same verdict.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    print_blob=True,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile(
    "explore", settings.get_profile("seeded"), derandomize=False, max_examples=1000
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))

# Sage's millions of objects make each full collection slow.
gc.set_threshold(100_000)


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    def refused(self, *words):
        """Whether this is status 2 and one line on standard error, which holds all the words."""
        lines = self.err.splitlines()
        return self.status == 2 and len(lines) == 1 and all(str(w) in lines[0] for w in words)


@pytest.fixture
def cli(capfd):
    """Run `oilproof` in this process: cli("schemes", "--json") gives its Outcome."""

    def run(*arguments):
        capfd.readouterr()
        status = main([str(argument) for argument in arguments])
        outcome = Outcome(status, *capfd.readouterr())
        assert "internal error" not in outcome.err
        return outcome

    return run


@pytest.fixture
def eventually():
    """Whether a condition comes to hold. The limit only ends a hang: no verdict rests on speed."""

    def wait(condition, seconds):
        deadline = time.monotonic() + seconds
        while not (holds := condition()) and time.monotonic() < deadline:
            time.sleep(0.01)
        return holds

    return wait


@pytest.fixture
def saw_cache(tmp_path, monkeypatch):
    """An empty cache of SAW's proofs, in the place of the user's."""
    monkeypatch.setenv("OILPROOF_SAW_CACHE", str(tmp_path / "saw-cache"))
