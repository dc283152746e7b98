"""The process around a command: signals that unwind, and standard streams that may be unusable."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_ENDING = (signal.SIGTERM, signal.SIGHUP)


class Terminated(KeyboardInterrupt):
    """SIGTERM or SIGHUP, which unwind as Ctrl-C does."""

    def __init__(self, number: int) -> None:
        self.number = number


@contextmanager
def unwinding_signals() -> Iterator[None]:
    """Raise `Terminated` at the first such signal. One that is ignored, as by nohup, stays so."""
    unwinding = False

    def handle(number: int, _frame: FrameType | None) -> None:
        nonlocal unwinding
        # `timeout` signals twice, and the second must not cut the cleaning up short.
        if not unwinding:
            unwinding = True
            raise Terminated(number)

    wanted = _ENDING if threading.current_thread() is threading.main_thread() else ()
    taken = [number for number in wanted if signal.getsignal(number) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, handle)
    # Sage installs a handler even for a signal that is ignored.
    ignored = [number for number in wanted if signal.getsignal(number) == signal.SIG_IGN]
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, ignored)
    try:
        yield
    finally:
        for number in ignored:
            signal.signal(number, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


def fill_closed_streams() -> None:
    """Give each closed standard stream its descriptor, or the next file to be opened would get it.

    Reading a closed input and writing a closed output still fail. Messages are dropped.
    """
    for number, flags in enumerate((os.O_WRONLY, os.O_RDONLY, os.O_WRONLY)):
        try:
            os.fstat(number)
        except OSError:
            os.set_inheritable(os.open(os.devnull, flags), True)
    sys.stdin = sys.stdin or open(0, closefd=False)  # noqa: SIM115
    sys.stdout = sys.stdout or open(1, "w", closefd=False)  # noqa: SIM115
    sys.stderr = sys.stderr or open(2, "w", errors="replace", closefd=False)  # noqa: SIM115


def abandon_unwritten_output() -> None:
    """Python flushes again as it exits, and would complain a second time and exit with 120."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
