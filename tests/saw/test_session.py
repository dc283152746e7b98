"""How a session watches memory, and what it makes of a lack. A program stands in for SAW."""

import os
import shlex
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

from oilproof.proofs.saw import session
from oilproof.proofs.saw.script import BEGUN, ENDED, SCRIPT
from oilproof.proofs.saw.steps import Step

# The name of each step ends in the room that it takes, of 10, and nothing is ever freed.
STAND_IN = f"""\
print("@canary x\\n" * {session.CANARIES}, end="")
held = 0
for name in open("{SCRIPT}").read().split():
    print("{BEGUN}", name, flush=True)
    held += int(name[1:])
    if held > 10:
        raise SystemExit("heap overflow")
    print("{ENDED}", name)
"""


def verdicts(names, folder, monkeypatch):
    program = folder / "saw"
    program.write_text(f"#!/bin/sh\nexec {shlex.join([sys.executable, '-c', STAND_IN])}\n")
    program.chmod(0o755)
    monkeypatch.setattr(session, "program", lambda: str(program))

    def write(steps):
        (folder / SCRIPT).write_text(" ".join(step.name for step in steps))

    heard = []
    script, goals = SimpleNamespace(folder=folder, write=write), [Step(n, n, "") for n in names]
    session.run(script, goals, 60, lambda _, verdict: heard.append(verdict))
    return heard


def test_a_goal_that_fits_alone_gets_a_new_process(tmp_path, monkeypatch):
    heard = verdicts(["a6", "b6", "c6"], tmp_path, monkeypatch)
    assert [verdict.status for verdict in heard] == ["proved"] * 3


def test_a_goal_that_does_not_fit_alone_is_unknown(tmp_path, monkeypatch):
    heard = verdicts(["a6", "b11", "c6"], tmp_path, monkeypatch)
    assert [verdict.status for verdict in heard] == ["proved", "unknown", "proved"]
    assert "out of memory" in heard[1].detail


def test_a_process_that_ends_during_the_count_is_passed_over(monkeypatch):
    def gone(call):
        def patched(path, *arguments, **options):
            if path == Path("/proc/1/stat"):
                raise ProcessLookupError
            return call(path, *arguments, **options)

        return patched

    for name in ("stat", "open"):
        monkeypatch.setattr(Path, name, gone(getattr(Path, name)))
    assert session._usage(os.getpgrp())[1] > 0


def test_a_process_whose_name_is_not_text_is_counted(tmp_path):
    (program := tmp_path / os.fsdecode(b"a) \xff")).symlink_to("/bin/sh")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([program, "-c", "echo; read _"], process_group=0, **pipes) as run:
        run.stdout.readline()
        assert session._usage(run.pid)[1] > 0
