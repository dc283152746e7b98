"""Compiling the theories outside the source tree, and running a script against them."""

import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from oilproof import tools
from oilproof.errors import MissingTool, OilproofError

_REMEDY = "install Debian's coq and libcoq-mathcomp-algebra"


class Rejected(OilproofError):
    """Coq did not accept a file. The message is Coq's own."""


def compile_theories(
    folder: Path, source: Path, modules: Sequence[str] = (), jobs: int = 1
) -> None:
    """Compile these modules of `source`, or else all, in `folder`. What has not changed is kept."""
    theories = folder / "theories"
    theories.mkdir(parents=True, exist_ok=True)
    paths = [*source.glob("theories/*.v"), *source.glob(f"mathcomp{_mathcomp()}/*.v")]
    files = {"_CoqProject": source / "_CoqProject"} | {f"theories/{p.name}": p for p in paths}
    for stale in theories.glob("*.v*"):
        if f"theories/{stale.stem}.v" not in files:
            stale.unlink()
    for name, path in files.items():
        if not (folder / name).exists() or (folder / name).read_bytes() != path.read_bytes():
            shutil.copyfile(path, folder / name)
    call(folder, "coq_makefile", "-f", *sorted(files), "-o", "Makefile")
    call(folder, "make", "--silent", f"-j{jobs}", *(f"theories/{name}.vo" for name in modules))


@cache
def _mathcomp() -> int:
    """The major version of MathComp. The second declares its structures in another language."""
    question = "From mathcomp Require Import eqtype. Locate Module hasDecEq."
    return 1 if run(Path(), question).startswith("No module") else 2


def run(folder: Path, script: str) -> str:
    """What Coq prints for a script, which may require the theories compiled in `folder`."""
    with tempfile.TemporaryDirectory(prefix="oilproof-coq-") as work:
        Path(work, "script.v").write_text(script)
        theories = str(folder.resolve() / "theories")
        return call(Path(work), "coqc", "-q", "-w", "-all", "-Q", theories, "Oilproof", "script.v")


def call(folder: Path, program: str, *arguments: str) -> str:
    """What a program of Coq or OCaml prints, run in `folder`."""
    command = [str(tools.require(program, _REMEDY)), *arguments]
    # The flags of an enclosing make, such as -i or -n, must not steer this one.
    environment = {**tools.environment(), "MAKEFLAGS": ""}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode == 0:
        return done.stdout
    said = " ".join(done.stderr.partition("\nmake")[0].split())
    if "Cannot find a physical path" in said and "mathcomp" in said:
        raise MissingTool(f"MathComp is not installed: {_REMEDY}")
    raise Rejected(said or f"{program} ended with status {done.returncode}")
