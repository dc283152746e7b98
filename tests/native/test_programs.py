"""The C library from C: sanitizers, a small stack, constant time, memory, and installing."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

from oilproof.backends import BACKENDS
from oilproof.native import backends, library_path
from oilproof.parameters import schemes

ROOT = Path(__file__).parents[2]
EVERY = [scheme.name for scheme in schemes()]
TOYS = [scheme.name for scheme in schemes() if scheme.status == "toy"]
SMALL = [
    *("uov-r2-Is-pkc", "uov-r3-Ip-classic", "uov-r2-Ip-pkc-skc", "uov-slk-I"),
    *("rainbow-I-classic", "rainbow-I-compressed", "mqsign-rrm-1", "mqsign-lr-1", "circulant-80"),
]
LARGEST = ["uov-r3-V-pkc-skc", "uov-r3-V-classic", "rainbow-V-compressed", "mqsign-lr-5"]
PORTABLE, AVX2 = BACKENDS["portable"].number, BACKENDS["avx2"].number
SANITIZE = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]


def passes(command, names, runs_each):
    done = subprocess.run([*map(str, command), *names], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    assert len(done.stdout.splitlines()) == len(names) * runs_each


def pitfalls(path, first, names):
    if not (running := [name for name in backends() if BACKENDS[name].number >= first]):
        pytest.skip("this CPU has no AVX2")
    passes([path, first], names, len(running))


def test_every_operation_fits_a_small_stack(program):
    path = program("pitfalls")
    pitfalls(path, PORTABLE, [*TOYS, "uov-r2-Ip-pkc-skc"])
    pitfalls(path, AVX2, EVERY)


def test_a_stack_that_is_too_small_is_noticed(program):
    path = program("pitfalls", None, "-DSTACK=32768")
    assert subprocess.run([path, "1", "uov-r2-Ip-pkc"], capture_output=True).returncode < 0


@pytest.mark.parametrize(
    "level, names", [("-Og", SMALL), pytest.param("-O1", EVERY, marks=pytest.mark.sweep)]
)
def test_sanitizers(build, program, level, names):
    """With sanitizers, -O1 takes four times as long to compile."""
    library = build(CFLAGS=" ".join([level, "-g", *SANITIZE]))
    path = program("pitfalls", library, *SANITIZE, "-DSTACK=(8<<20)")
    pitfalls(path, PORTABLE, [*TOYS, "rainbow-I-classic"])
    pitfalls(path, AVX2, [*names, "uov-r3-V-pkc"])


@pytest.mark.sweep
def test_fortified_build(build, program):
    path = program("pitfalls", build(CFLAGS="-O3 -D_FORTIFY_SOURCE=2"))
    pitfalls(path, PORTABLE, TOYS)
    pitfalls(path, AVX2, SMALL + LARGEST)


@pytest.mark.parametrize(
    "names", [["uov-r2-Ip-pkc-skc"], pytest.param(SMALL, marks=pytest.mark.sweep)]
)
def test_no_secret_steers_a_branch_or_an_address(build, program, names):
    if not shutil.which("valgrind"):
        pytest.skip("valgrind is not installed")
    library = build(redo=["schemes/secrets.o"], CPPFLAGS="-DOILPROOF_VALGRIND")
    valgrind = ["valgrind", "-q", "--error-exitcode=9", "--max-stackframe=1000000"]
    # Valgrind hides every later feature of the CPU.
    running = [name for name in backends() if set(BACKENDS[name].features) <= {"avx2"}]
    passes([*valgrind, program("secrets", library)], TOYS + names, len(running))
    leaking = [*valgrind, program("secrets", library, "-DLEAK"), "toy-uov"]
    assert subprocess.run(leaking, capture_output=True).returncode == 9


def test_memory_is_wiped_and_the_fast_paths_take_none(program):
    passes([program("memory")], SMALL, len(backends()))


def test_every_export_has_our_prefix():
    with library_path().open("rb") as stream:
        symbols = list(ELFFile(stream).get_section_by_name(".dynsym").iter_symbols())
    exported = [symbol.name for symbol in symbols if symbol["st_shndx"] != "SHN_UNDEF"]
    assert "oilproof_sign" in exported
    assert [name for name in exported if not name.startswith("oilproof_")] == []


def test_the_manuals_examples_build_against_an_installed_copy(tmp_path):
    prefix = tmp_path / "usr"
    install = ["make", "-s", "-C", ROOT / "impl", "install", f"PREFIX={prefix}"]
    subprocess.run([*install, f"PYTHON={sys.executable}"], check=True)
    paths = {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig", "LD_LIBRARY_PATH": f"{prefix}/lib"}
    env = os.environ | paths
    flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", "oilproof"], env=env)
    pages = "".join((ROOT / "docs" / name).read_text() for name in ("c.md", "nist.md"))
    examples = re.findall(r"```c\n(.*?)```", pages, re.DOTALL)
    assert len(examples) >= 3
    for example in examples:
        (tmp_path / "example.c").write_text(example)
        compiler = ["cc", "-std=c11", "-Wall", "-Wextra", "-Werror", "example.c", *flags.split()]
        subprocess.run(compiler, cwd=tmp_path, check=True)
        subprocess.run(["./a.out"], cwd=tmp_path, env=env, check=True)
