"""The one rule for every file that a command writes.

A file that exists is replaced only with --force, or if it is empty, or if it is plainly an earlier
output of the same kind.
"""

import os
import signal
from collections.abc import Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from oilproof import files
from oilproof.drafts import Draft
from oilproof.errors import BadInput
from oilproof.kinds import Kind
from oilproof.streams import STANDARD, is_stream

__all__ = ["Output", "check_folder", "make_folder", "write_together"]


@dataclass(frozen=True)
class Output:
    """A file that may be written. Making one applies the rule, so make it before long work.

    The rule is applied again as the file lands, since another may have come in the meantime.
    """

    path: Path
    kind: Kind
    force: bool = False

    def __post_init__(self) -> None:
        self._replaces()

    def write(self, data: bytes | str) -> None:
        """Write the whole file, or nothing. Text is written as UTF-8."""
        write_together({self: data})

    def writing(self) -> AbstractContextManager[BinaryIO]:
        """A stream whose contents appear when the block ends, and not at all if it raises."""
        return files.writing(self.path, secret=self.kind.secret, replaces=self._replaces)

    def _replaces(self) -> bool:
        """Whether the file may land on another. It raises if one is there that must stay."""
        path, kind = self.path, self.kind
        if is_stream(path):
            return True
        if os.path.isdir(path):
            raise BadInput(f"cannot write {path}: it is a directory")
        if not os.path.exists(path):
            return self.force or kind.recognises is not None
        if self.force or not os.path.getsize(path) or (kind.recognises and kind.recognises(path)):
            return True
        unlike = f", and is not an earlier {kind.name}" if kind.recognises else ""
        raise BadInput(f"{path} exists{unlike}: --force overwrites it")


def write_together(contents: Mapping[Output, bytes | str]) -> None:
    """Write files that belong together. None lands until all are drafted."""
    with ExitStack() as stack:
        drafts: dict[Output, Draft] = {}
        for output in sorted(contents, key=lambda output: is_stream(output.path)):
            data, path, secret = contents[output], output.path, output.kind.secret
            if is_stream(path):
                files.write(path, data, secret=secret)
                continue
            with files.naming("write", path):
                draft = drafts[output] = stack.enter_context(Draft(path, secret))
                draft.stream.write(data.encode() if isinstance(data, str) else data)
                draft.finish()
        replaces = {output: output._replaces() for output in drafts}
        # Ctrl-C must not part a secret key from its public key.
        held = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, held)
        for output, draft in drafts.items():
            with files.naming("write", output.path):
                draft.land(replaces[output])


def check_folder(path: Path) -> None:
    """Refuse a folder of outputs that cannot be made or written into. Nothing is made yet."""
    if path == STANDARD:
        raise BadInput("a folder of outputs cannot go to standard output")
    nearest = next(each for each in (path, *path.absolute().parents) if os.path.lexists(each))
    if not nearest.is_dir():
        raise BadInput(f"cannot make the folder {path}: {nearest} is not a folder")
    with files.naming("write into", path), Draft(nearest / ".oilproof", secret=False):
        pass


def make_folder(path: Path) -> None:
    with files.naming("make the folder", path):
        path.mkdir(parents=True, exist_ok=True)
