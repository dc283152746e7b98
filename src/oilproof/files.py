"""Reading and writing the user's files: bounded reads, whole-or-nothing writes, inert display."""

import errno
import json
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from oilproof.drafts import Draft
from oilproof.errors import BadInput
from oilproof.streams import descriptor, is_stream

__all__ = [
    "check_distinct",
    "is_stream",
    "naming",
    "printable",
    "read_bytes",
    "read_json",
    "read_text",
    "reading",
    "write",
    "writing",
]

# A mebibyte is the step, so that a generous limit does not allocate itself.
_CHUNK = 1 << 20


def printable(text: object, limit: int | None = None) -> str:
    r"""One line that a terminal shows and does not obey, cut after `limit` characters.

    >>> print(printable("red\x1b[31m\nnext"), printable("abcdef", 3))
    red\x1b[31m\nnext abc...
    """
    whole = str(text)
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in whole[:limit])
    return shown + "..." if limit is not None and len(whole) > limit else shown


@contextmanager
def naming(verb: str, path: Path) -> Iterator[None]:
    """Turn a failure of the system into one line that names the file."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = "the stream is closed" if error.errno == errno.EBADF else error.strerror or error
        raise BadInput(f"cannot {verb} {path}: {cause}") from error


@contextmanager
def reading(path: Path) -> Iterator[BinaryIO]:
    """The file, open for streaming. `-` is standard input."""
    number = descriptor(path, output=False)
    source = path if number is None else number
    with naming("read", path), open(source, "rb", closefd=number is None) as stream:
        yield stream


def read_bytes(path: Path, limit: int) -> bytes:
    """The contents of a file or pipe, refused as soon as it is seen to exceed `limit` bytes."""
    with reading(path) as stream:
        chunks, size = [], os.fstat(stream.fileno()).st_size
        if size <= limit:
            size = 0
            while size <= limit and (chunk := stream.read(min(_CHUNK, limit + 1 - size))):
                chunks.append(chunk)
                size += len(chunk)
    if size > limit:
        raise BadInput(f"{path} is larger than the limit of {limit} bytes")
    return b"".join(chunks)


def read_text(path: Path, limit: int) -> str:
    """UTF-8 text without its byte order mark. `splitlines` takes care of the line ends."""
    try:
        return read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadInput(f"{path} is not UTF-8 text (byte {error.start})") from error


def read_json(path: Path, limit: int) -> Any:
    """The value in a JSON file."""
    try:
        return json.loads(read_bytes(path, limit))
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not JSON: {error}") from error


@contextmanager
def writing(path: Path, *, secret: bool = False) -> Iterator[BinaryIO]:
    """A stream whose contents appear at `path` when the block ends, and not at all if it raises.

    It replaces any file: a path that the user chose goes through `outputs.Output`. A secret file
    has mode 0600 from its first byte. `-`, a device or a pipe is written directly.
    """
    with naming("write", path):
        if not is_stream(path):
            with Draft(path, secret) as draft:
                yield draft.stream
                draft.finish()
                draft.land(overwrite=True)
            return
        number = descriptor(path, output=True)
        with open(path if number is None else number, "wb", closefd=number is None) as stream:
            status = os.fstat(stream.fileno())
            if secret and stat.S_ISREG(status.st_mode) and status.st_uid == os.geteuid():
                os.fchmod(stream.fileno(), 0o600)
            yield stream


def write(path: Path, data: bytes | str, *, secret: bool = False) -> None:
    """Write a whole file, or nothing. Text is written as UTF-8."""
    with writing(path, secret=secret) as stream:
        stream.write(data.encode() if isinstance(data, str) else data)


def check_distinct(output: tuple[str, Path], **others: Path | None) -> None:
    """Refuse an output, given as (option, path), that is the file of another option."""
    option, path = output
    if is_stream(path):
        return
    for name, other in others.items():
        if other is not None and os.path.realpath(other) == os.path.realpath(path):
            raise BadInput(f"--{option} and --{name} name the same file, {path}")
