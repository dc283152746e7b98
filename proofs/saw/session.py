"""Runs one script in SAW, with limits of time for each step and of memory for the process.

A step counts only when SAW prints the line that follows it in the script: SAW stops at the first
statement that fails. It keeps every term that it has made, so a process that has grown is ended
between two steps, and a step is out of memory only if it is so as the first of its process.
"""

import os
import re
import select
import subprocess
import sysconfig
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from oilproof import tools
from oilproof.errors import OilproofError
from oilproof.lifeline import Lifeline
from oilproof.proofs.report import PROVED, REFUTED, UNKNOWN
from oilproof.proofs.saw.install import program
from oilproof.proofs.saw.script import BEGUN, ENDED, FINISHED, READ, SCRIPT

CANARIES = 8
MEMORY_LIMIT = 4_000_000_000

_MARKER = re.compile(rf"(?:\[[\d:.]+\] )?({BEGUN}|{ENDED}|{READ}|{FINISHED}|@canary) (.*)")
_CHATTER = re.compile(
    r"^(Matching|Found a single|Branching|Applied|Registering|Verifying)"
    r"|^(Simulating|Checking|Starting|Stack trace)"
    r"|^\s*(variant|\(builtin\) in|\w+\.saw:\S+ (in|\(at top level))"
)
_MEMORY_ERROR = re.compile(r"Error during memory (load|store)|[Uu]ndefined behavior")
_HEAP_FULL = re.compile(r"heap (overflow|exhausted)", re.IGNORECASE)
_LINE_LIMIT = 400
_START_SECONDS = 300

# Under a bound GHC compacts a large heap in place, and does not copy it in thrice the room. It must
# start early, for it does not count long words. And it must give back what z3 will need.
_COLLECTOR = "-A192m -c20 -Fd1 --disable-delayed-os-memory-return"

# SAW starts a z3 for Cryptol's type checker whenever it looks up a name, and z3 takes six times as
# long when it is given the checker's definitions. Those come from this file, if CRYPTOLPATH has it.
# Once the modules are loaded an empty one serves: a question that needed them would be an error.
_DEFINITIONS = "CryptolTC.smt2"


class SawError(OilproofError):
    """SAW failed before any proof, or a canary did not fail."""


@dataclass(frozen=True)
class Verdict:
    """`seconds` is processor time, the solvers' included."""

    status: str
    seconds: float
    detail: str = ""


def _usage(group: int) -> tuple[float, int]:
    """The processor seconds that a group of processes has used, and the bytes that it holds."""
    ticks = pages = 0
    for process in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):  # It may have ended since.
            fields = Path("/proc", process, "stat").read_bytes().rpartition(b")")[2].split()
            if fields and int(fields[2]) == group:
                ticks += sum(map(int, fields[11:15]))
                pages += int(fields[21])
    return ticks / os.sysconf("SC_CLK_TCK"), pages * os.sysconf("SC_PAGE_SIZE")


def _lines(process: subprocess.Popen[bytes]) -> Iterator[str | None]:
    """Each line of output, and None after each batch of lines or second of silence."""
    assert process.stdout
    pending = b""
    while True:
        if select.select([process.stdout], [], [], 1)[0]:
            if not (chunk := os.read(process.stdout.fileno(), 1 << 16)):
                yield pending.decode(errors="replace")
                return
            *complete, pending = (pending[:_LINE_LIMIT] + chunk).split(b"\n")
            yield from (line[:_LINE_LIMIT].decode(errors="replace") for line in complete)
        yield None


def _brief(cause: str) -> str:
    """SAW names the goal, prints both of its sides in full, and only then gives the inputs."""
    goal, mark, inputs = cause.partition("-Counterexample-")
    return goal[:900] + (f" Counterexample: {inputs.lstrip('- ')[:500]}" if mark else "")


def _environment() -> dict[str, str]:
    environment = tools.environment()
    for setting in ("SAW_SOLVER_CACHE_PATH", "SAW_IMPORT_PATH"):
        environment.pop(setting, None)
    # The z3 of our own requirements goes first: z3 4.8.12 takes minutes to read some goals.
    environment["PATH"] = os.pathsep.join((sysconfig.get_path("scripts"), environment["PATH"]))
    heap = max(MEMORY_LIMIT * 13 // 16 >> 20, 1024)
    environment.setdefault("GHCRTS", f"{_COLLECTOR} -M{heap}m")
    return environment


def run(folder: Path, limit: float) -> Iterator[tuple[str, Verdict]]:
    """The verdict on some first steps of the folder's script: at least one, and up to a failure."""
    environment = _environment()
    current, canaries, started, used, looked = "", 0, 0.0, 0.0, 0.0
    said: deque[str] = deque(maxlen=5000)
    begun = full = grown = False
    with Lifeline("oilproof-saw-") as lifeline:
        process = lifeline.start(
            [program(), "--no-color", SCRIPT],
            cwd=folder,
            env=environment | {"CRYPTOLPATH": str(lifeline.folder)},
            stdin=subprocess.DEVNULL,
        )
        for line in _lines(process):
            if line is None:
                if (now := os.times().elapsed) > looked + 1:
                    seconds, held = _usage(process.pid)
                    looked, used = now, max(used, seconds)
                    if full := held > MEMORY_LIMIT:
                        break
                if used - started > (limit if begun else _START_SECONDS):
                    said = deque([f"SAW did not finish in {limit:g} s of processor time"])
                    break
            elif not (marker := _MARKER.fullmatch(line)):
                said.extend([] if _CHATTER.search(line) else [line.strip()])
            elif marker[1] == "@canary":
                canaries += 1
            elif canaries != CANARIES:
                raise SawError("SAW did not run the canaries")
            elif marker[1] == FINISHED:
                return
            elif marker[1] == BEGUN:
                current = marker[2]
                said.clear()
                if not begun:
                    begun = True
                    (lifeline.folder / _DEFINITIONS).touch()
                    started = used = _usage(process.pid)[0]
            else:
                seconds, held = _usage(process.pid)
                used = max(used, seconds)
                yield current, Verdict(PROVED, used - started)
                current, started = "", used
                if marker[1] == ENDED:
                    grown = True
                    if held > MEMORY_LIMIT // 2:
                        return
    cause = " ".join(filter(None, said))
    if full:
        cause = f"SAW did not finish in {MEMORY_LIMIT >> 20} MB of memory"
    elif full := bool(_HEAP_FULL.search(cause)):
        cause = f"SAW ran out of memory under GHCRTS={environment['GHCRTS']}"
    if full and grown:
        return
    if current:
        # A counterexample may rest on an opaque function, so only a fault in memory refutes.
        status = REFUTED if _MEMORY_ERROR.search(cause) else UNKNOWN
        yield current, Verdict(status, used - started, _brief(cause) or "SAW stopped")
    else:
        raise SawError(f"SAW failed outside any proof: {cause[-600:]}")
