"""Reading and writing the user's files: bounded reads, whole-or-nothing writes, inert display."""

import errno
import io
import json
import os
import stat
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from oilproof.drafts import Draft
from oilproof.errors import BadInput, TooLarge
from oilproof.streams import descriptor, is_stream

__all__ = [
    "decoded",
    "is_stream",
    "naming",
    "parse_json",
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

MOST_JSON_VALUES = 4_000_000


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
def reading(path: Path) -> Iterator[io.BufferedReader]:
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
        raise TooLarge(f"{path} is larger than the limit of {limit} bytes")
    return b"".join(chunks)


def decoded(source: io.BufferedReader | bytes) -> TextIO:
    """The text in any file that we read: UTF-8, -16 or -32, with any line ends.

    A stray byte becomes U+FFFD, which is harmless in a comment and fails anywhere else.
    """
    stream = io.BufferedReader(io.BytesIO(source)) if isinstance(source, bytes) else source
    return io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)[:4]), "replace")


def read_text(path: Path, limit: int) -> str:
    """The whole text of a file of at most `limit` bytes."""
    return decoded(read_bytes(path, limit)).read()


def read_toml(path: Path, limit: int) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path, limit))
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not TOML: {error}") from None


def parse_json(text: str, **options: Any) -> Any:
    """`json.loads`, but a flood of tiny values, which would take gigabytes, is refused first."""
    if sum(map(text.count, ",[{")) > MOST_JSON_VALUES:
        raise TooLarge(f"the JSON has more than the limit of {MOST_JSON_VALUES:,} values")
    try:
        return json.loads(text, **options)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"not JSON, or cut short: {error}") from None


def read_json(path: Path, limit: int) -> Any:
    """The value in a JSON file."""
    text = read_text(path, limit)
    try:
        return parse_json(text)
    except TooLarge as error:
        raise TooLarge(f"{path}: {error}") from None
    except BadInput as error:
        raise BadInput(f"{path} is {error}") from None


@contextmanager
def writing(
    path: Path, *, secret: bool = False, replaces: Callable[[], bool] = lambda: True
) -> Iterator[BinaryIO]:
    """A stream whose contents appear at `path` when the block ends, and not at all if it raises.

    `replaces` is asked as the file lands. By default it replaces any file: a path that the user
    chose goes through `outputs.Output`. A secret file has mode 0600 from its first byte. `-`, a
    device or a pipe is written directly.
    """
    with naming("write", path):
        if not is_stream(path):
            with Draft(path, secret) as draft:
                yield draft.stream
                draft.finish()
                draft.land(replaces())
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
