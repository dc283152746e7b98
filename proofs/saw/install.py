"""Finding SAW, and installing the makers' release in the tools folder on request."""

import platform
import shutil
import subprocess
import tempfile
from pathlib import Path

from oilproof import files, tools
from oilproof.cryptol import release
from oilproof.errors import MissingTool

# Relative to itself, so that the tools folder can move. The release's solvers serve SAW alone,
# and come last: the proofs are made with the z3 that the session puts first.
_LAUNCHER = """#!/bin/sh
bin="$(dirname "$(readlink -f "$0")")/../saw/bin"
PATH="$PATH:$bin" exec "$bin/saw" "$@"
"""


def program() -> Path:
    return tools.require("saw", "put SAW 1.5 on PATH, or run `make saw-install` in a checkout")


def version(saw: Path | None = None) -> str:
    """Such as "SAW 1.5.1"."""
    try:
        done = subprocess.run([saw or program(), "--version"], capture_output=True, text=True)
    except OSError as error:
        raise MissingTool(f"saw does not start: {error.strerror}") from error
    said = (done.stdout or done.stderr).split()
    if done.returncode or not said:
        raise MissingTool(f"saw does not start: {files.printable(done.stderr.strip(), 300)}")
    return f"SAW {files.printable(said[0], 40)}"


def install() -> Path:
    """The SAW on the path, or else the release, if it has the pinned digest and starts."""
    with tools.locked("saw") as folder:
        if found := tools.find("saw"):
            return found
        if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
            raise MissingTool("the pinned SAW is for Linux on x86-64: put another on PATH")
        tools.notice(f"installing SAW in {folder}")
        with tempfile.TemporaryDirectory(dir=folder) as work:
            root = Path(work, "saw")
            root.mkdir()
            release.unpack(Path(work), root)
            version(root / "bin" / "saw")
            shutil.rmtree(folder / "saw", ignore_errors=True)
            root.rename(folder / "saw")
            draft = Path(work, "launcher")
            draft.write_text(_LAUNCHER)
            draft.chmod(0o755)
            (folder / "bin").mkdir(exist_ok=True)
            return draft.replace(folder / "bin" / "saw")
