"""The check of a shared library before it is loaded. The loader itself trusts the file."""

import io
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from oilproof import files
from oilproof.errors import BadInput

__all__ = ["check_loadable"]

_PAGE = 4096
_EXECUTABLE = 4

# An error that the loader reports is left for the real load to name.
_TRIAL = """
import ctypes, resource, sys
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
try:
    ctypes.CDLL(sys.argv[1])
except (OSError, ValueError):
    pass
"""
_TRIAL_SECONDS = 10


def check_loadable(path: Path) -> None:
    """Refuse a library that is cut short, has lost a page of code, or crashes as it is loaded."""
    if not path.is_file():
        raise BadInput(f"cannot load {path}: there is no such file")
    with files.reading(path.absolute()) as stream:
        damage = _damage(stream)
    if damage := damage or _crash(path):
        raise BadInput(f"cannot load {path}: {damage}")


def _damage(stream: BinaryIO) -> str | None:
    from elftools.common.exceptions import ELFError
    from elftools.elf.elffile import ELFFile

    size = stream.seek(0, io.SEEK_END)
    try:
        elf = ELFFile(stream)
        needed = elf["e_shoff"] + elf["e_shnum"] * elf["e_shentsize"]
        if needed <= size:
            needed = max((s["p_offset"] + s["p_filesz"] for s in elf.iter_segments()), default=0)
        if needed > size:
            return f"it is truncated: it has {size:,} bytes, and its headers need {needed:,}"
        for section in elf.iter_sections("SHT_PROGBITS"):
            if section["sh_flags"] & _EXECUTABLE and bytes(_PAGE) in section.data():
                return "it is damaged: a page of its code is all zeros"
    # pyelftools lets a wild offset or size through to Python.
    except (ELFError, OSError, ValueError, OverflowError, MemoryError, AssertionError) as error:
        cause = files.printable(error, 80)
        return f"it is not an ELF library, or has an invalid ELF header ({cause})"
    return None


def _crash(path: Path) -> str | None:
    """Only the loader knows every way in which a file can lead it astray, so a child asks it."""
    command = [sys.executable, "-I", "-S", "-c", _TRIAL, str(path.absolute())]
    quiet = subprocess.DEVNULL
    with suppress(subprocess.TimeoutExpired):
        status = subprocess.call(
            command, stdin=quiet, stdout=quiet, stderr=quiet, timeout=_TRIAL_SECONDS
        )
        if status:
            end = signal.strsignal(-status) if status < 0 else f"status {status}"
            return f"it is damaged: loading it ends a process ({end})"
    return None
