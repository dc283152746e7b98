"""A child and a temporary folder that end with this process, however it ends."""

import os
import signal
import subprocess
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any, Self

# A killed process cleans nothing up, but its pipes close. So a shell waits for the end of a pipe,
# in a session of its own, where no signal to our group reaches it.
_WATCHER = 'read -r group && { read -r _; kill -KILL "-$group"; }; command -p rm -rf -- "$1"'

_pipes: weakref.WeakSet[IO[bytes]] = weakref.WeakSet()


def _let_go() -> None:
    """A forked process must not hold its parent's pipes open."""
    for pipe in _pipes:
        pipe.close()


os.register_at_fork(after_in_child=_let_go)


class Lifeline:
    """`folder` is new. It and the child of `start` last until `close`, or until we are gone."""

    def __init__(self, prefix: str) -> None:
        with ExitStack() as stack:
            folder = tempfile.TemporaryDirectory(prefix=prefix, ignore_cleanup_errors=True)
            self.folder = Path(stack.enter_context(folder))
            watcher = subprocess.Popen(
                ["/bin/sh", "-c", _WATCHER, "oilproof-lifeline", str(self.folder.absolute())],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            stack.enter_context(watcher)
            stack.callback(watcher.kill)
            assert watcher.stdin
            self._pipe = watcher.stdin
            _pipes.add(self._pipe)
            self._resources = stack.pop_all()

    def start(
        self, command: Sequence[str | Path], env: Mapping[str, str] = os.environ, **options: Any
    ) -> subprocess.Popen[bytes]:
        """The one child. By default its output and errors come on one pipe.

        It leads a session and keeps its temporary files in `folder`, so all that it starts or
        leaves ends with it. Ctrl-C reaches only us.
        """
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT} | options
        private = {**env, "TMPDIR": str(self.folder)}
        child = subprocess.Popen(command, env=private, start_new_session=True, **options)
        self._resources.callback(_end, child)
        self._pipe.write(b"%d\n" % child.pid)
        return child

    def close(self) -> None:
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _end(child: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError):
        os.killpg(child.pid, signal.SIGKILL)
    child.wait()
    for pipe in filter(None, (child.stdin, child.stdout, child.stderr)):
        with suppress(BrokenPipeError):
            pipe.close()
