"""NIST's interface, as a program sees it after `make install`."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from oilproof.native import Native
from oilproof.parameters import schemes
from oilproof.vectors import rsp

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
DROP_IN = ROOT / "docs" / "example" / "drop-in"
STRICT = ["-Wall", "-Wextra", "-Werror"]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("usr")
    settings = [f"PREFIX={folder}", f"PYTHON={sys.executable}"]
    subprocess.run(["make", "-s", "-C", ROOT / "impl", "install", *settings], check=True)
    return folder


@pytest.fixture
def run(prefix, tmp_path):
    """run(source, *flags) is what that program prints. It must exit 0."""

    def built_and_run(source, *flags):
        libraries = [f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-loilproof", "-lcrypto"]
        command = ["cc", *STRICT, *flags, source, *libraries, "-o", tmp_path / "program"]
        subprocess.run(command, check=True)
        return subprocess.check_output([tmp_path / "program"], text=True)

    return built_and_run


@pytest.mark.parametrize("name", ["uov-r3-Ip-pkc-skc", "mqsign-lr-1", "toy-circulant"])
def test_each_failure_is_minus_one_and_loses_nothing(run, prefix, name):
    folders = (f"-I{prefix}/include", f"-I{prefix}/include/oilproof/{name}")
    run(HERE / "nist.c", *folders, f'-DSET="{name}"')


@pytest.mark.parametrize(
    ("name", "records"),
    [("uov-r2-Ip-pkc-skc", 2), ("rainbow-I-compressed", 2), ("mqsign-rr-1", 2), ("toy-uov", 100)],
)
def test_a_generator_program_gives_the_known_answers(run, prefix, name, records):
    flags = (f"-I{prefix}/include/oilproof/{name}", f"-DRECORDS={records}")
    expected = "".join(rsp.response_file(Native(name), records))
    assert run(HERE / "nist_answers.c", *flags).splitlines() == expected.splitlines()


def test_each_set_has_its_own_header(prefix):
    headers = {path.parent.name: path.read_text() for path in prefix.glob("include/*/*/api.h")}
    assert set(headers) == {scheme.name for scheme in schemes()}
    for scheme in schemes():
        assert f"#define CRYPTO_PUBLICKEYBYTES {scheme.public_key_bytes}\n" in headers[scheme.name]


def test_the_drop_in_example_builds_with_pkg_config(prefix, tmp_path):
    shutil.copytree(DROP_IN, tmp_path, dirs_exist_ok=True)
    env = os.environ | {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig", "CFLAGS": " ".join(STRICT)}
    subprocess.run(["make", "-s", "SET=mqsign-lr-1"], cwd=tmp_path, env=env, check=True)
    assert subprocess.check_output(tmp_path / "example").startswith(b"MQLR(256,72,46): signed")


def test_the_drop_in_example_builds_with_cmake_from_a_tree_that_was_moved(prefix, tmp_path):
    moved = shutil.copytree(prefix, tmp_path / "a prefix", symlinks=True)
    source = shutil.copytree(DROP_IN, tmp_path / "source")
    configure = ["cmake", "-S", source, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={moved}"]
    subprocess.run(configure, check=True)
    subprocess.run(["cmake", "--build", tmp_path], check=True)
    assert subprocess.check_output(tmp_path / "example").startswith(b"OV(256,119,45)-pkc: signed")
    assert os.fsencode(moved) in subprocess.check_output(["ldd", tmp_path / "example"])
    (listed := source / "CMakeLists.txt").write_text(listed.read_text().replace("0.1", "99"))
    assert b"requested version" in subprocess.run(configure, capture_output=True).stderr


def test_the_manuals_example(run, prefix, tmp_path):
    (example,) = re.findall(r"```c\n(.*?)```", (ROOT / "docs" / "nist.md").read_text(), re.DOTALL)
    (tmp_path / "example.c").write_text(example)
    run(tmp_path / "example.c", f"-I{prefix}/include")
