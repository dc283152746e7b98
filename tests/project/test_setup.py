"""make/need.sh against stand-ins for the package manager, and the wheel as a user installs it."""

import json
import os
import site
import subprocess
import sys
from pathlib import Path

import pytest

from oilproof.attacks.victim import make_victim
from oilproof.drbg import Drbg
from oilproof.native import Native

ROOT = Path(__file__).resolve().parents[2]


def need(folder, user, mode):
    stand_ins = {
        "id": f"echo {user}",
        "sudo": "exit 1",
        "dpkg-query": '[ "$4" = present ] && echo installed',
        "apt-get": f'echo "$@" >> {folder}/calls',
    }
    for name, body in stand_ins.items():
        (folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / name).chmod(0o755)
    environment = {"PATH": f"{folder}:{os.environ['PATH']}", "OILPROOF_PACKAGES": mode}
    command = [ROOT / "make" / "need.sh", "present", "absent"]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_root_installs_only_what_is_missing(tmp_path):
    assert need(tmp_path, 0, "install").returncode == 0
    assert (tmp_path / "calls").read_text().endswith("--no-install-recommends absent\n")


@pytest.mark.parametrize(("user", "mode"), [(1000, "install"), (0, "name")])
def test_a_package_that_may_not_be_installed_is_named(tmp_path, user, mode):
    result = need(tmp_path, user, mode)
    assert result.returncode == 2 and result.stderr.endswith("apt-get install absent\n")
    assert not (tmp_path / "calls").exists()


def run(*command, **keywords):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **keywords).stdout


def install(venv, target, **keywords):
    # The dependencies are borrowed. Python does not follow .pth files in a borrowed folder, so the
    # checkout stays out of sight.
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    pip = (sys.executable, "-m", "pip", "--python", venv)
    run(*pip, "install", "--no-cache-dir", "--no-deps", target, **keywords)
    (packages,) = venv.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    return packages


@pytest.mark.sweep
def test_with_no_compiler_all_that_runs_on_sage_works(tmp_path):
    venv = tmp_path / "venv"
    bare = os.environ | {"PATH": str(venv / "bin"), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    packages = install(venv, ROOT, env=bare)
    assert not list(packages.rglob("*.so"))

    def oilproof(line):
        command = [venv / "bin" / "oilproof", *line.split()]
        return subprocess.run(command, cwd=tmp_path, env=bare, capture_output=True, text=True)

    assert oilproof("explain toy-rainbow").returncode == 0
    for attack in ("reuse uov-r3-Ip-classic", "public toy-circulant"):
        assert "the Sage verifier accepts" in oilproof(f"attack {attack}").stdout
    pk, seen = make_victim("uov-r3-Ip-classic", "reuse", Drbg(bytes(48)), count=2)
    (tmp_path / "pk").write_bytes(pk)
    (tmp_path / "sigs").write_text("\n".join(record.signature.hex() for record in seen.records))
    audit = oilproof("audit uov-r3-Ip-classic --pk pk --sigs sigs --forge pk --sig forged")
    assert audit.returncode == 1
    assert Native("uov-r3-Ip-classic").verify(pk, pk, (tmp_path / "forged").read_bytes())
    assert oilproof("theorems").returncode == 0
    for line in ("keygen toy-uov --pk a --sk b", "kat toy-uov", "prove toy-uov", "bench toy-uov"):
        done = oilproof(line)
        assert done.returncode == 2 and done.stderr.count("\n") == 1
        assert "needs the C library" in done.stderr and "install gcc" in done.stderr
    notebooks = ROOT / "tests" / "teaching" / "test_notebooks.py"
    pytest_there = (venv / "bin" / "python", "-m", "pytest", "-q", "-p", "no:cacheprovider")
    assert "8 passed" in run(*pytest_there, notebooks, env=bare, cwd=tmp_path)


@pytest.mark.sweep
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_signs_and_proves_from_any_folder(tmp_path, source):
    target = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
        (target,) = tmp_path.glob("*.whl")
    venv = tmp_path / "venv"
    packages = install(venv, target)
    suffixes = {path.suffix for path in (packages / "oilproof").rglob("*")}
    assert suffixes >= {".cry", ".saw", ".v", ".c", ".h", ".so", ".toml"}
    data = [ROOT / "impl" / "backends.txt"]
    data += [path for folder in ("spec", "proofs") for path in (ROOT / folder).rglob("*.cry")]
    tracked = run("git", "ls-files", *data, cwd=ROOT).splitlines()
    places = {"impl/": "native/", "spec/": "", "proofs/": "proofs/"}
    installed = [
        new + name[len(old) :]
        for name in tracked
        for old, new in places.items()
        if name.startswith(old)
    ]
    assert len(installed) > 40
    assert [name for name in installed if not (packages / "oilproof" / name).is_file()] == []
    (venv / "bin" / "z3").symlink_to(Path(sys.executable).with_name("z3"))

    def oilproof(line):
        environment = {**os.environ, "XDG_CACHE_HOME": str(tmp_path / "cache")}
        return run(venv / "bin" / "oilproof", *line.split(), cwd=tmp_path, env=environment)

    (tmp_path / "msg").write_text("from any folder")
    oilproof("keygen uov-r3-Ip-classic --pk pk --sk sk")
    oilproof("sign uov-r3-Ip-classic --sk sk --msg msg --sig sig")
    assert oilproof("verify uov-r3-Ip-classic --pk pk --msg msg --sig sig") == "valid\n"
    assert oilproof("kat toy-uov --count 1 --impl cryptol") == oilproof("kat toy-uov --count 1")
    assert json.loads(oilproof("bench toy-uov --seconds 0.01 --json"))["results"]
    report = json.loads(oilproof("prove toy-uov toy-circulant --json"))
    assert Path(report["library"]).is_relative_to(venv)
    assert {result["status"] for result in report["results"]} == {"proved"}
