"""`make saw-install`, against a file server on this machine, and life without SAW."""

import hashlib
import io
import os
import subprocess
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from oilproof import tools
from oilproof.cryptol import release
from oilproof.errors import MissingTool
from oilproof.proofs.saw import install, session

STAND_IN = b'#!/bin/sh\n[ "$1" = --version ] && echo "1.5 (stand-in)" || exec "$@"\n'
SOLVER = b"#!/bin/sh\necho bundled\n"
RELEASE = {"saw-1.5/bin/saw": STAND_IN, "saw-1.5/bin/solver": SOLVER, "saw-1.5/bin/z3": SOLVER}


@pytest.fixture(autouse=True)
def no_saw(tmp_path, monkeypatch):
    """An empty tools folder, and a PATH that holds only what the installer needs."""
    (tmp_path / "path").mkdir()
    for name in ("dirname", "readlink", "tar", "gzip"):
        (tmp_path / "path" / name).symlink_to(tools.find(name))
    monkeypatch.setenv("PATH", str(tmp_path / "path"))
    monkeypatch.setenv("OILPROOF_TOOLS", str(tmp_path / "tools"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """serve(files) offers them as the pinned release."""
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()

    def offer(members):
        with tarfile.open(archive := tmp_path / "saw.tar.gz", "w:gz") as tar:
            for name, data in members.items():
                info = tarfile.TarInfo(name)
                info.size, info.mode = len(data), 0o755
                tar.addfile(info, io.BytesIO(data))
        monkeypatch.setattr(release, "SHA256", hashlib.sha256(archive.read_bytes()).hexdigest())
        monkeypatch.setattr(release, "URL", f"http://127.0.0.1:{server.server_port}/{archive.name}")

    yield offer
    server.shutdown()
    server.server_close()


def installed(tmp_path):
    return [name for name in os.listdir(tmp_path / "tools") if not name.endswith(".lock")]


def test_the_release_is_installed_with_its_solvers(serve, tmp_path, monkeypatch):
    # Debian 12's Python has no filters for tarfile.
    monkeypatch.setattr(tarfile.TarFile, "extractall", lambda self, path: None)
    serve(RELEASE)
    saw = install.install()
    assert (saw, install.version()) == (install.program(), "SAW 1.5")
    assert subprocess.check_output([saw, "solver"]) == b"bundled\n"
    (tmp_path / "saw.tar.gz").unlink()
    assert install.install() == saw


def test_our_z3_goes_before_the_releases(serve):
    serve(RELEASE)
    command = [install.install(), "z3", "--version"]
    assert subprocess.check_output(command, env=session._environment()).startswith(b"Z3 version")


def test_another_digest_installs_nothing(serve, tmp_path, monkeypatch):
    serve(RELEASE)
    digest = release.SHA256
    monkeypatch.setattr(release, "SHA256", "0" * 64)
    with pytest.raises(MissingTool, match=f"has sha256 {digest}, not the pinned"):
        install.install()
    assert not installed(tmp_path)


def test_a_missing_file_installs_nothing(serve, tmp_path):
    serve(RELEASE)
    (tmp_path / "saw.tar.gz").unlink()
    with pytest.raises(MissingTool, match="cannot download .*404"):
        install.install()
    assert not installed(tmp_path)


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        (
            {"saw-1.5/bin/saw": b"#!/bin/sh\necho old libc >&2; exit 1\n"},
            "does not start: old libc",
        ),
        ({"saw-1.5/README": b""}, "does not start"),
        ({**RELEASE, "../../outside": b""}, "tar failed"),
    ],
)
def test_a_useless_archive_installs_nothing(serve, tmp_path, members, cause):
    serve(members)
    with pytest.raises(MissingTool, match=cause):
        install.install()
    assert not installed(tmp_path)


def test_without_saw_the_command_says_how_to_get_it(cli):
    assert cli("prove", "toy-uov", "--prover", "saw").refused("saw is not", "make saw-install")
