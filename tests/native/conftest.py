"""Other builds of the library, and the C programs of this folder linked to them."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from oilproof.native import backends, library_path

HERE = Path(__file__).parent
IMPL = library_path().parents[1]


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """build(CFLAGS=...) is the path of a new library. `redo` reuses all objects but those."""

    def run(redo=None, **variables):
        folder = tmp_path_factory.mktemp("library")
        if redo:
            shutil.copytree(IMPL / "build", folder, dirs_exist_ok=True)
            for pattern in redo:
                for stale in folder.glob(pattern):
                    stale.unlink()
        library = folder / "liboilproof.so"
        variables |= {"BUILD": folder, "LIB": library, "PYTHON": sys.executable}
        settings = [f"{name}={value}" for name, value in variables.items()]
        subprocess.run(["make", "-s", "-C", IMPL, library, *settings], check=True)
        return library

    return run


@pytest.fixture(scope="session")
def modelled():
    """The settings of a build in which SIMDe stands in for GFNI and AVX-512."""
    if "avx2" not in backends() or not Path("/usr/include/simde").is_dir():
        pytest.skip("the models of GFNI and AVX-512 need AVX2 and libsimde-dev")
    flags = f"-mavx2 -Wno-psabi -include {HERE / 'simde_model.h'}"
    return dict.fromkeys(("ISA_gfni", "ISA_avx512", "VAES_512"), flags)


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    """program("pitfalls", library, *flags) is the path of that test program."""

    def run(name, library=None, *flags):
        folder = tmp_path_factory.mktemp(name)
        (folder / "liboilproof.so.0").symlink_to(library or library_path())
        command = [
            "cc",
            "-std=c11",
            "-D_DEFAULT_SOURCE",
            "-Wall",
            "-Wextra",
            "-Werror",
            "-O1",
            "-g",
        ]
        command += [*flags, f"-I{IMPL}/include", f"-I{IMPL}/build", HERE / f"{name}.c"]
        command += [folder / "liboilproof.so.0", f"-Wl,-rpath,{folder}", "-lcrypto", "-pthread"]
        # Lazy binding would save the vector registers, which are not wiped, on the stack.
        subprocess.run([*command, "-Wl,-z,now", "-o", folder / name], check=True)
        return folder / name

    return run
