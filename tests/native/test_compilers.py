"""No supported compiler makes a branch or an address of a secret, at any level of optimisation."""

import shutil
import subprocess

import pytest

from oilproof.native import BACKENDS
from oilproof.parameters import schemes

TOYS = [scheme.name for scheme in schemes() if scheme.status == "toy"]
REAL = ["uov-r2-Is-pkc-skc", "rainbow-I-compressed", "mqsign-lr-1", "circulant-80"]
MATRIX = [
    pytest.param(compiler, level, TOYS + REAL, marks=pytest.mark.sweep, id=compiler + level)
    for compiler in ("gcc-12", "gcc-14", "clang-14", "clang-19")
    for level in ("-O1", "-O2", "-O3", "-Os")
]


@pytest.mark.parametrize(("compiler", "flags", "names"), [("clang-19", "-O2", TOYS), *MATRIX])
def test_no_secret_steers_a_branch_or_an_address(build, modelled, program, compiler, flags, names):
    if not (shutil.which(compiler) and shutil.which("valgrind")):
        pytest.skip(f"this needs {compiler} and valgrind")
    library = build(
        CC=compiler,
        CFLAGS=f"{flags} -gdwarf-4",
        CPPFLAGS="-DOILPROOF_VALGRIND '-D__builtin_cpu_supports(feature)=1'",
        **modelled,
    )
    valgrind = ["valgrind", "-q", "--error-exitcode=9", "--max-stackframe=1000000"]
    command = [*valgrind, program("secrets", library), *names]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[:3000]
    assert len(done.stdout.splitlines()) == len(BACKENDS) * len(names)
