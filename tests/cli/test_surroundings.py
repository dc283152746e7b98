"""The program in a process that lacks something: a home, a stream, OpenSSL or half its library."""

import os
import subprocess
import sys

import pytest

from oilproof.native import library_path

PROGRAM = (sys.executable, "-m", "oilproof")

NEEDS_FIPS = """openssl_conf = start
[start]
alg_section = algorithms
[algorithms]
default_properties = fips=yes
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_sage_runs_without_a_home(tmp_path):
    bare = {k: v for k, v in os.environ.items() if k not in ("HOME", "DOT_SAGE")}
    line = [*PROGRAM, "attack", "reuse", "toy-uov"]
    assert subprocess.run(line, env=bare | {"TMPDIR": str(tmp_path)}).returncode == 0
    assert not os.listdir(tmp_path)


@pytest.mark.parametrize("line", ["kat toy-uov", "keygen toy-uov --pk pk --sk sk"])
def test_openssls_configuration_is_named(line, tmp_path):
    (tmp_path / "fips.cnf").write_text(NEEDS_FIPS)
    environment = os.environ | {"OPENSSL_CONF": "fips.cnf"}
    done = subprocess.run([*PROGRAM, *line.split()], env=environment, capture_output=True)
    assert done.returncode == 2 and done.stderr.count(b"\n") == 1
    assert b"OpenSSL's configuration" in done.stderr and os.listdir() == ["fips.cnf"]


@pytest.mark.parametrize("closed", [">&-", "2>&-", "<&-", ">&- 2>&- <&-"])
def test_a_closed_stream_does_not_make_a_signature_invalid(cli, closed):
    cli("keygen", "toy-uov", "--pk", "pk", "--sk", "sk")
    cli("sign", "toy-uov", "--sk", "sk", "--msg", "pk", "--sig", "sig")
    line = [*PROGRAM, "verify", "toy-uov", "--pk", "pk", "--msg", "pk", "--sig", "sig"]
    done = subprocess.run(["sh", "-c", f'"$@" {closed}', "sh", *line], capture_output=True)
    assert done.returncode == (2 if closed.startswith(">") else 0)
    assert b"Traceback" not in done.stderr


@pytest.mark.parametrize("size", [0, 63, 4096, 100_000, -1])
@pytest.mark.parametrize("line", ["kat toy-uov --library", "bench toy-uov --with"])
def test_a_library_that_is_cut_short_is_refused(cli, line, size, tmp_path):
    (tmp_path / "cut.so").write_bytes(library_path().read_bytes()[:size])
    assert cli(*line.split(), "cut.so").refused("cut.so")
