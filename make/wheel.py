"""The wheel's build hook: compile the C library, and put it in the wheel with its symbols.

A machine that lacks the tools gets a wheel with no library, in which all that runs on Sage works.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def _can_compile() -> bool:
    """The Makefile needs GNU's make and linker, and the library OpenSSL's headers."""
    trial = "make --version && echo '#include <openssl/evp.h>' | ${CC:-cc} $CPPFLAGS $CFLAGS -E -"
    quiet = subprocess.DEVNULL
    return sys.platform == "linux" and not subprocess.call(
        trial, shell=True, stdout=quiet, stderr=quiet
    )


class Library(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return  # A checkout builds its own library, with `make setup`.
        if not _can_compile():
            self.app.display_warning("No C library: it needs Linux, make, cc and OpenSSL's headers")
            return
        # A copy, so that no object of an earlier build gets into the wheel, and so that no target
        # has the folder's path in its name: make would split that at a space.
        self._folder = tempfile.TemporaryDirectory(prefix="oilproof-wheel-")
        root, copy = Path(self.root).absolute(), Path(self._folder.name, "impl")
        shutil.copytree(root / "impl", copy, ignore=shutil.ignore_patterns("build", "lib"))
        # A source archive lacks the package's link to impl, through which it finds backends.txt.
        (package := copy.with_name("src") / "oilproof").mkdir(parents=True)
        for path in filter(Path.is_file, (root / "src" / "oilproof").iterdir()):
            shutil.copy(path, package)
        (package / "native").symlink_to(copy)
        python = sys.executable.replace("$", "$$")
        settings = [f"PYTHON={python}", "BUILD=build", "LIB=lib/liboilproof.so"]
        command = ["make", "-C", str(copy), f"-j{os.cpu_count() or 1}", *settings]
        if subprocess.call(command):
            sys.exit("The C library did not build.")
        for library in copy.glob("lib/*.so"):
            build_data["force_include"][str(library)] = f"oilproof/native/lib/{library.name}"
        # cffi loads the library at run time, so one wheel serves every version of Python.
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")
