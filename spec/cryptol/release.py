"""The makers' pinned release, which holds SAW 1.5, Cryptol 3.5 and solvers.

It is built for Ubuntu 22.04, whose glibc is older than that of Debian 12.
"""

import subprocess
from pathlib import Path

from oilproof import files, tools
from oilproof.errors import MissingTool

URL = (
    "https://github.com/GaloisInc/saw-script/releases/download/v1.5/"
    "saw-1.5-ubuntu-22.04-X64-with-solvers.tar.gz"
)
SHA256 = "93d428f777742170517bb3fec14db42e316333e2dd1dfe99d92d0dc9b9a1ff81"


def unpack(work: Path, root: Path, members: str = "*") -> None:
    """Download it to `work`, and unpack in `root` the files whose paths match `members`."""
    archive = tools.download(URL, SHA256, work / "release.tar.gz")
    options = ["--extract", "--gzip", "--no-same-owner", "--strip-components=1", "--wildcards"]
    run(["tar", *options, "--file", str(archive), members], root)


def run(command: list[str], folder: Path) -> str:
    """The output of one step of an installation."""
    name = Path(command[0]).name
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise MissingTool(f"{name} failed: {error}") from error
    if done.returncode:
        raise MissingTool(f"{name} failed: {files.printable(' '.join(done.stderr.split()), 300)}")
    return done.stdout
