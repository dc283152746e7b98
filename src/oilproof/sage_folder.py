"""Sage makes a folder in the user's home as it is imported, and fails where there is none."""

import atexit
import os
import shutil
from contextlib import suppress


def provide() -> None:
    """Without a home that Sage can use, name a temporary folder, which Sage makes if it runs."""
    if not os.environ.get("DOT_SAGE") and not _usable(os.environ.get("HOME", "")):
        import tempfile

        with suppress(OSError):
            folder = os.path.join(tempfile.gettempdir(), f"oilproof-sage-{os.urandom(8).hex()}")
            os.environ["DOT_SAGE"] = folder
            atexit.register(shutil.rmtree, folder, ignore_errors=True)


def _usable(home: str) -> bool:
    # About a space in the path, Sage prints a warning into standard output.
    if " " in home or not os.path.isdir(home):
        return False
    return os.path.isdir(os.path.join(home, ".sage")) or os.access(home, os.W_OK)
