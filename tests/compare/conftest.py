"""The libraries that these tests use as peers, and a run of `compare` as JSON."""

import json
import subprocess
from functools import cache
from pathlib import Path

import pytest

from oilproof.native import library_path
from oilproof.parameters import find

IMPL = Path(__file__).parents[2] / "impl"


@pytest.fixture(scope="session")
def zoo(tmp_path_factory):
    """zoo(scheme, *flags) is the path of a library. The variable ZOO gives it a fault."""

    @cache
    def build(name, *flags):
        scheme, library = find(name), tmp_path_factory.mktemp("zoo") / "zoo.so"
        sizes = f"-DVARIABLES={scheme.n}", f"-DEQUATIONS={scheme.m}"
        options = "-O2", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"
        source = Path(__file__).with_name("zoo.c")
        subprocess.run(
            ["cc", *options, *sizes, source, *flags, "-o", library, "-lcrypto"], check=True
        )
        return library

    return build


@pytest.fixture(scope="session")
def over_ours(tmp_path_factory):
    """over_ours(source, *flags) is the path of a library that calls ours."""

    def build(source, *flags):
        folder = tmp_path_factory.mktemp("peer")
        (folder / "liboilproof.so.0").symlink_to(library_path())
        command = ["cc", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", *flags]
        command += [
            f"-I{IMPL / 'build'}",
            f"-I{IMPL / 'include'}",
            Path(__file__).with_name(source),
        ]
        link = [library_path(), f"-Wl,-rpath,{folder}", "-o", folder / "peer.so"]
        subprocess.run([*command, *link], check=True)
        return folder / "peer.so"

    return build


@pytest.fixture
def run(cli):
    def report(scheme, target, *options):
        outcome = cli("compare", scheme, "--with", target, "--json", *options)
        result = json.loads(outcome.out)
        assert outcome.status == bool(result["findings"])
        return result

    return report


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    """Findings are saved in the current folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ZOO", raising=False)
