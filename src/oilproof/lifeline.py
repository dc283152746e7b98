"""A child and a temporary folder that end with this process, however it ends."""

import os
import secrets
import signal
import subprocess
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any, Self

# A killed process cleans nothing up, but its pipes close. So a shell waits for the end of a pipe,
# in a session of its own, where no signal to our group reaches it. We may be killed between any two
# steps, so it hears of the folder before that exists, and of the child before that runs.
_WATCHER = """
read -r group && { read -r _; kill -KILL "-$group"; }
remove() { command -p rm -rf -- "$FOLDER"; }
remove || { command -p chmod -R u+rwx -- "$FOLDER"; remove; }
"""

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
            self.folder = Path(tempfile.gettempdir(), prefix + secrets.token_hex(8)).absolute()
            watcher = subprocess.Popen(
                ["/bin/sh", "-c", _WATCHER, "oilproof-lifeline"],
                env={"FOLDER": self.folder},  # Other users can read arguments, and take the name.
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            stack.enter_context(watcher)
            assert watcher.stdin
            self._pipe = watcher.stdin
            _pipes.add(self._pipe)
            self.folder.mkdir(0o700)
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

        def spawn() -> subprocess.Popen[bytes]:
            # The child names itself, on a copy of the pipe that `_let_go` leaves open.
            with open(os.dup(self._pipe.fileno()), "wb", buffering=0) as pipe:
                return subprocess.Popen(
                    command,
                    env=private,
                    start_new_session=True,
                    preexec_fn=lambda: pipe.write(b"%d\n" % os.getpid()),
                    **options,
                )

        # Python drops exceptions in the hooks of a fork, so the main thread could lose Ctrl-C.
        with ThreadPoolExecutor(1) as thread:
            child = thread.submit(spawn).result()
        self._resources.callback(_dismiss, self._pipe)
        self._resources.callback(_end, child)
        return child

    def close(self) -> None:
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _dismiss(pipe: IO[bytes]) -> None:
    """A line ends the watcher's wait even if a process that C code has forked holds its pipe."""
    if not pipe.closed:
        with suppress(BrokenPipeError):
            pipe.write(b"\n")


def _end(child: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError):
        os.killpg(child.pid, signal.SIGKILL)
    child.wait()
    for pipe in filter(None, (child.stdin, child.stdout, child.stderr)):
        with suppress(BrokenPipeError):
            pipe.close()
