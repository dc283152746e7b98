"""The kinds of file that commands write, and how each knows an earlier output of its own."""

import os
import re
import struct
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from math import comb
from pathlib import Path

from oilproof import files, parameters

__all__ = [
    "CHART",
    "COUNTS",
    "JUNIT",
    "PAGE",
    "PUBLIC_KEY",
    "SECRET_KEY",
    "SIGNATURE",
    "VECTORS",
    "Kind",
    "exactly",
]

_HEAD_BYTES = 1 << 20

# A true signature fails each test of randomness at most this often.
_FALSE_ALARM = 1e-8

_TEXT = bytes(range(32, 127)) + b"\t\n\r"

# gzip, zip, xz, zstd, bzip2, PNG, JPEG, GIF and `openssl enc`: short files that look random.
_PACKED = re.compile(
    rb"\x1f\x8b\x08[\0-\x1f]|PK\x03\x04|\xfd7zXZ|\x28\xb5\x2f\xfd|BZh\d|\x89PNG"
    rb"|\xff\xd8\xff[\xdb-\xef]|GIF8|Salted__"
)


@dataclass(frozen=True)
class Kind:
    """`recognises` tells whether a file is plainly of this kind. With None, no file is replaced."""

    name: str
    recognises: Callable[[Path], bool] | None = None
    secret: bool = False


def _head(path: Path, length: int = _HEAD_BYTES) -> bytes:
    with files.reading(path) as stream:
        return stream.read(length)


def _starts(pattern: bytes) -> Callable[[Path], bool]:
    return lambda path: re.match(pattern, _head(path), re.DOTALL) is not None


def exactly(data: bytes, name: str = "finding") -> Kind:
    """For a file whose name comes from its contents, such as a finding of `compare`."""
    return Kind(name, lambda path: _head(path, len(data) + 1) == data)


def _is_signature(path: Path) -> bool:
    """A signature has no header. It has the size of some set's, and looks random.

    So does another program's key, but that is private, and we write signatures as the umask says.
    """
    status, sets = os.stat(path), parameters.schemes()
    if any(status.st_size in (s.public_key_bytes, s.secret_key_bytes) for s in sets):
        return False
    if all(status.st_size != s.signature_bytes for s in sets):
        return False
    umask = os.umask(0o077)
    os.umask(umask)
    if ~umask & 0o044 and not status.st_mode & 0o044:
        return False
    return _looks_random(_head(path))


def _looks_random(data: bytes) -> bool:
    """
    >>> _looks_random(bytes(range(0, 252, 9))), _looks_random(b"Dear all, the plan is off.")
    (True, False)
    """

    def as_many_by_chance(count: int, p: float) -> float:
        n = len(data)
        return sum(comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(count, n + 1))

    letters, commonest = sum(byte in _TEXT for byte in data), max(Counter(data).values())
    text = data.decode("utf-8-sig", "replace")
    return not (
        as_many_by_chance(letters, len(_TEXT) / 256) < _FALSE_ALARM
        or 256 * as_many_by_chance(commonest, 1 / 256) < _FALSE_ALARM
        or ("\ufffd" not in text and "".join(text.split()).isprintable())
        or _PACKED.match(data)
    )


def _is_chart(path: Path) -> bool:
    """An SVG by its caption. PNG and PDF hide their text, and go by the figure's size in inches."""
    head = _head(path)
    if head.startswith(b"<?xml") and b"<svg " in head[:512]:
        return b"s cycles over ours<" in head or b">Forgeries that the " in head
    if b"Matplotlib" not in head:
        return False
    if head.startswith(b"\x89PNG") and (density := re.search(rb"pHYs(....)", head, re.DOTALL)):
        per_inch = int.from_bytes(density[1], "big") * 0.0254 or 1
        width, height = (pixels / per_inch for pixels in struct.unpack(">II", head[16:24]))
    elif box := re.match(rb"%PDF.*?/MediaBox \[ 0 0 (\d+) (\d+(?:\.\d+)?) \]", head, re.DOTALL):
        width, height = float(box[1]) / 72, float(box[2]) / 72
    else:
        return False
    rows: float = height / 2.8
    return bool(abs(width - 12) < 0.02 and rows > 1.5 and abs(rows - round(rows)) < 0.005)


# A lost key cannot be made again, be it the secret one or the public one.
SECRET_KEY = Kind("secret key", secret=True)
PUBLIC_KEY = Kind("public key")

SIGNATURE = Kind("signature", _is_signature)
JUNIT = Kind("report of oilproof prove", _starts(rb'<\?xml[^>]*>\s*<testsuites name="oilproof '))
PAGE = Kind(
    "page of oilproof explain",
    _starts('<!doctype html>.*<p class="legend">[^\n]*mixed: vinegar × oil'.encode()),
)
CHART = Kind("chart of oilproof", _is_chart)
COUNTS = Kind("table of oilproof attack", _starts(rb"scheme,signatures,trials,successes,measured,"))
VECTORS = Kind(
    "vector file",
    _starts(
        rb'\{\s*"algorithm": "[^"]*",\s*"schema": "oilproof_vectors_'
        rb'|\{\s*"\$schema": "[^"]*",\s*"title": "oilproof test vectors'
        rb"|(# [^\n]*\n\r?\n)?count = 0\r?\nseed = [0-9A-F]{96}\r?\nmlen = 33\r?\n"
    ),
)
