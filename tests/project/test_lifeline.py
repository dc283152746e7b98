"""Cryptol, SAW, their solvers and their folders go when the process that started them goes."""

import os
import select
import signal
import subprocess
import sys

import pytest

from oilproof.lifeline import Lifeline

# Either tool, stuck in a solver. Both hold a named pipe open for as long as they live.
STAND_IN = """#!/bin/sh
exec 3>"$ALIVE"
sleep 120 &
echo >&3
wait
"""

PARENTS = {
    "cryptol": "from oilproof.cryptol import Session; Session('GF256')",
    "saw": """
from types import SimpleNamespace
from oilproof.proofs.saw import prover
from oilproof.proofs.saw.steps import Step

def script_for(backend, field, folder, sources):
    (folder / "proofs.saw").touch()
    step = Step("a", "a", "", "")
    return SimpleNamespace(folder=folder, claim=lambda _: step, write=len, key=repr)

prover.script_for, prover.provers = script_for, str
prover.prove([SimpleNamespace(name="a", backend="avx2", field="gf256")])
""",
    # The forked process lives until its standard input ends.
    "forked": """
import os, signal
from oilproof.lifeline import Lifeline

with Lifeline("oilproof-") as lifeline:
    if not os.fork():
        os.setsid()
        os._exit(len(os.read(0, 1)))
    lifeline.start(["saw"]).wait()
""",
    # A busy machine may run the child for a long while before `Popen` returns to its parent.
    "starting": """
import subprocess, time
from oilproof.lifeline import Lifeline

class Stalled(subprocess.Popen):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        time.sleep(1)

with Lifeline("oilproof-") as lifeline:
    subprocess.Popen = Stalled
    lifeline.start(["saw"]).wait()
""",
}


def heard(pipe):
    assert select.select([pipe], [], [], 60)[0]
    return os.read(pipe, 1)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("parent", PARENTS)
@pytest.mark.usefixtures("saw_cache")
def test_nothing_outlives_the_parent(tmp_path, parent, ending, eventually):
    for name in ("cryptol", "saw"):
        (tmp_path / name).write_text(STAND_IN)
        (tmp_path / name).chmod(0o755)
    (temporary := tmp_path / "two words").mkdir()
    os.mkfifo(tmp_path / "alive")
    alive = os.open(tmp_path / "alive", os.O_RDONLY | os.O_NONBLOCK)
    environment = os.environ | {
        "PATH": f"{tmp_path}:{os.environ['PATH']}",
        "OILPROOF_CRYPTOL": "",
        "TMPDIR": str(temporary),
        "ALIVE": str(tmp_path / "alive"),
    }
    # A test run in the background starts with Ctrl-C ignored.
    start = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    command = [sys.executable, "-c", start + PARENTS[parent]]
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment, process_group=0) as run:
        assert heard(alive) == b"\n" and os.listdir(temporary)
        os.killpg(run.pid, ending)
        assert run.wait() == -ending
        assert heard(alive) == b""
        assert eventually(lambda: not os.listdir(temporary), 60)
    os.close(alive)


def test_a_folder_goes_with_a_parent_that_is_killed_as_it_makes_it(tmp_path, eventually):
    program = """
import os
from oilproof.lifeline import Lifeline

def last(*arguments, make=os.mkdir):
    make(*arguments)
    os.kill(os.getpid(), 9)

os.mkdir = last
Lifeline("oilproof-")
"""
    run = subprocess.run([sys.executable, "-c", program], env=os.environ | {"TMPDIR": tmp_path})
    assert run.returncode == -9 and eventually(lambda: not os.listdir(tmp_path), 60)


def test_closing_removes_a_private_folder_whatever_the_child_left_there():
    with Lifeline("oilproof-") as lifeline:
        assert lifeline.folder.stat().st_mode & 0o777 == 0o700
        assert not lifeline.start(["sh", "-c", 'cd "$TMPDIR"; mkdir -p a/b; chmod 0 a']).wait()
    assert not lifeline.folder.exists()


def test_ctrl_c_is_not_lost_in_a_hook_that_runs_at_a_fork():
    program = """
import os, signal
from oilproof.lifeline import Lifeline

def interrupt():
    os.kill(os.getpid(), signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
os.register_at_fork(after_in_parent=interrupt)
with Lifeline("oilproof-") as lifeline:
    lifeline.start(["true"]).wait()
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == -signal.SIGINT
