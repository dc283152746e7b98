"""A file that gets its name only when it is whole."""

import errno
import os
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

__all__ = ["Draft"]

_OWN_DESCRIPTORS = "/proc/self/fd"


class Draft(ExitStack):
    """Write to `stream`, then `land`. Leaving the `with` block before that leaves nothing.

    Where the file system has O_TMPFILE the draft has no name, so not even SIGKILL leaves it behind.
    A secret has mode 0600 from its first byte.
    """

    stream: BinaryIO

    def __init__(self, path: Path, secret: bool) -> None:
        super().__init__()
        self._target = Path(os.path.realpath(path))
        if self._target.is_dir():
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
        self._hidden = self._target.with_name(f".oilproof-{os.urandom(8).hex()}")
        mode = 0o600 if secret else 0o666
        descriptor = _nameless(self._target.parent, mode)
        self._named = descriptor is None
        if descriptor is None:
            descriptor = os.open(self._hidden, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
        self.callback(self._hidden.unlink, missing_ok=True)
        self.stream = self.enter_context(open(descriptor, "wb"))  # noqa: SIM115

    def finish(self) -> None:
        """Put the contents on the disk. This is where a full disk shows."""
        self.stream.flush()
        os.fsync(self.stream.fileno())

    def land(self, overwrite: bool) -> None:
        """Give a finished draft its name. Without `overwrite`, one of two racing writers fails."""
        if not self._named:
            try:
                return self._link(self._target)
            except FileExistsError:
                if not overwrite:
                    raise
            # Only a rename replaces a file in one step, and a rename needs a name to start from.
            self._link(self._hidden)
        elif not overwrite:
            self._target.touch(0o600, exist_ok=False)
        self._hidden.replace(self._target)

    def _link(self, name: Path) -> None:
        folder = os.open(_OWN_DESCRIPTORS, os.O_PATH)
        try:
            os.link(str(self.stream.fileno()), name, src_dir_fd=folder, follow_symlinks=True)
        finally:
            os.close(folder)


def _nameless(folder: Path, mode: int) -> int | None:
    if os.path.isdir(_OWN_DESCRIPTORS):
        with suppress(OSError):
            return os.open(folder, os.O_TMPFILE | os.O_WRONLY, mode)
    return None
