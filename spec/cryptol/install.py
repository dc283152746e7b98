"""Finding Cryptol, and installing a pinned one in the tools folder when the machine has none.

It is Debian 11's package, as long as the mirror that the machine's apt already uses has that.
Otherwise it comes from the makers' release. Neither needs root or changes the system.
"""

import hashlib
import os
import platform
import shlex
import shutil
import tempfile
from pathlib import Path

from oilproof import tools
from oilproof.cryptol import release
from oilproof.errors import MissingTool

DEBIAN_SUITE = "bullseye"
DEBIAN_PACKAGES = ("cryptol=2.8.0-1+b2", "libffi7=3.3-6")
# For each machine: Debian's name for it, and the sha256 of each package.
DEBIAN_BUILDS = {
    "x86_64": (
        "amd64",
        "91bb23afc8ef9b94bf02a6fd1e18d974c854f073bc47f53ac49d4be7aba348d3",
        "30ca89bfddae5fa6e0a2a044f22b6e50cd17c4bc6bc850c579819aeab7101f0f",
    ),
    "aarch64": (
        "arm64",
        "ff6116fef0276262fd218c54df18a72957df507490219afae1298c2dd8e590be",
        "eb748e33ae4ed46f5a4c14b7a2a09792569f2029ede319d0979c373829ba1532",
    ),
}

# Relative to itself, so that the tools folder can move.
_LAUNCHER = """#!/bin/sh
root="$(dirname "$(readlink -f "$0")")/../cryptol"
LD_LIBRARY_PATH="$root/usr/lib/{machine}-linux-gnu" exec "$root"/{program} "$@"
"""


def program() -> Path:
    """$OILPROOF_CRYPTOL, else a Cryptol on the path, else the pinned one, installed if need be."""
    if chosen := os.environ.get("OILPROOF_CRYPTOL"):
        return tools.require(chosen, "correct or unset OILPROOF_CRYPTOL")
    if found := tools.find("cryptol"):
        return found
    with tools.locked("cryptol") as folder:
        return tools.find("cryptol") or _install(folder)


def _install(folder: Path) -> Path:
    if platform.system() != "Linux" or platform.machine() not in DEBIAN_BUILDS:
        raise MissingTool("cryptol is not installed: put version 2.8 or later on PATH")
    tools.notice(f"installing Cryptol in {folder}")
    causes = []
    for unpack in (_unpack_debian, _unpack_release):
        with tempfile.TemporaryDirectory(dir=folder) as work:
            root = Path(work, "cryptol")
            root.mkdir()
            try:
                draft = _launcher(Path(work), unpack(Path(work), root))
                release.run([str(draft), "--version"], root)
            except MissingTool as error:
                causes.append(str(error))
                continue
            shutil.rmtree(folder / "cryptol", ignore_errors=True)
            root.rename(folder / "cryptol")
            (folder / "bin").mkdir(exist_ok=True)
            return draft.replace(folder / "bin" / "cryptol")
    raise MissingTool(f"cannot install Cryptol, so put one on PATH: {'; '.join(causes)}")


def _launcher(work: Path, inside: str) -> Path:
    """It lies in `work` as it will in the tools folder, so it can be tried there."""
    draft = work / "bin" / "cryptol"
    draft.parent.mkdir()
    draft.write_text(_LAUNCHER.format(program=shlex.quote(inside), machine=platform.machine()))
    draft.chmod(0o755)
    return draft


def _unpack_debian(work: Path, root: Path) -> str:
    # The pinned digests vouch for the packages, so Debian 11's signing key is not needed.
    architecture, *digests = DEBIAN_BUILDS[platform.machine()]
    source = f"deb [arch={architecture} trusted=yes] {_debian_mirror()} {DEBIAN_SUITE} main\n"
    (work / "sources.list").write_text(source)
    (work / "status").touch()
    for private in ("lists/partial", "cache/archives/partial", "empty"):
        (work / private).mkdir(parents=True)
    settings = {
        "Dir::Etc::SourceList": work / "sources.list",
        "Dir::Etc::SourceParts": work / "empty",
        "Dir::State::Lists": work / "lists",
        "Dir::State::Status": work / "status",
        "Dir::Cache": work / "cache",
    }
    # The machine's hooks after an update would touch the system's own caches.
    hooks = ("Pre-Invoke", "Post-Invoke", "Post-Invoke-Success")
    (work / "apt.conf").write_text("".join(f"#clear APT::Update::{hook};\n" for hook in hooks))
    apt = ["apt-get", "-qq", "-c", str(work / "apt.conf")]
    apt += [f"-o{name}={value}" for name, value in settings.items()]
    release.run([*apt, "update"], work)
    release.run([*apt, "download", *DEBIAN_PACKAGES], work)
    for package, pinned in zip(DEBIAN_PACKAGES, digests, strict=True):
        (archive,) = work.glob(f"{package.partition('=')[0]}_*.deb")
        if hashlib.sha256(archive.read_bytes()).hexdigest() != pinned:
            raise MissingTool(f"Debian's {package} does not have the pinned sha256")
        release.run(["dpkg-deb", "--extract", str(archive), str(root)], work)
    return "usr/bin/cryptol"


def _debian_mirror() -> str:
    """The address from which apt takes this machine's own release of Debian."""
    try:
        system = platform.freedesktop_os_release()
    except OSError:
        system = {}
    if system.get("ID") != "debian":
        raise MissingTool("this system is not Debian")
    listing = ["apt-get", "indextargets", "--no-release-info", "--format", "$(RELEASE) $(REPO_URI)"]
    for line in release.run(listing, Path("/")).splitlines():
        suite, _, address = line.partition(" ")
        if suite in (system.get("VERSION_CODENAME"), "stable", "oldstable", "testing"):
            return address
    raise MissingTool("apt's settings name no Debian mirror")


def _unpack_release(work: Path, root: Path) -> str:
    if platform.machine() != "x86_64":
        raise MissingTool("its makers' release is for x86-64")
    release.unpack(work, root, "*/bin/cryptol")
    return "bin/cryptol"
