"""Names that stand for a stream, and not for a file that a draft can be renamed over."""

import os
import re
from pathlib import Path

__all__ = ["STANDARD", "descriptor", "is_stream"]

STANDARD = Path("-")

_NAMES = {"/dev/stdin": 0, "/dev/stdout": 1, "/dev/stderr": 2}


def descriptor(path: Path, *, output: bool) -> int | None:
    """The open descriptor that a path names, if it names one.

    >>> [descriptor(Path(name), output=True) for name in ("-", "/dev/fd/7", "/dev/stderr", "1")]
    [1, 7, 2, None]
    """
    if Path(path) == STANDARD:
        return 1 if output else 0
    whole = os.path.abspath(path)
    numbered = re.fullmatch(r"/(?:dev|proc/self)/fd/([0-9]{1,9})", whole)
    return int(numbered[1]) if numbered else _NAMES.get(whole)


def is_stream(path: Path) -> bool:
    """Whether the path is a device, a pipe or an open descriptor."""
    if descriptor(path, output=True) is not None:
        return True
    return os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
