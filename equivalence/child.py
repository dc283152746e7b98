"""A child process that trades lines with us, and that may crash, hang or babble."""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress

from oilproof import files
from oilproof.errors import BadInput
from oilproof.lifeline import Lifeline
from oilproof.vectors.interface import Fault, Hang

# A pair of the largest keys takes 12 million hex digits.
MAX_ANSWER = 64 * 2**20
_KEPT_ERRORS, _SHOWN = 4096, 300


class Child:
    """`stop` ends it whole, with all that it has started and its temporary files."""

    def __init__(self, command: Sequence[str]) -> None:
        self._lifeline, pipe = Lifeline("oilproof-peer-"), subprocess.PIPE
        try:
            self._process = self._lifeline.start(command, stdin=pipe, stderr=pipe, bufsize=0)
        except OSError as error:
            self.stop()
            raise BadInput(f"cannot run {command[0]}: {error.strerror}") from None
        pipes = self._process.stdin, self._process.stdout, self._process.stderr
        self._in, self._out, self._err = (pipe.fileno() for pipe in pipes if pipe)
        for descriptor in (self._in, self._out, self._err):
            os.set_blocking(descriptor, False)
        self._received, self._errors = bytearray(), b""

    def exchange(self, line: bytes, deadline: float) -> bytes:
        """Send a line and return the next one, before `time.monotonic` reaches the deadline."""
        unsent, self._errors = memoryview(line + b"\n"), b""
        end = self._received.find(b"\n")
        with selectors.DefaultSelector() as selector:
            selector.register(self._in, selectors.EVENT_WRITE)
            selector.register(self._out, selectors.EVENT_READ)
            selector.register(self._err, selectors.EVENT_READ)
            while end < 0 or unsent:
                if (left := deadline - time.monotonic()) <= 0:
                    raise Hang("the peer hung: it gave no answer in time")
                for key, _ in selector.select(left):
                    if key.fd == self._in:
                        unsent = self._send(unsent)
                        if not unsent:
                            selector.unregister(self._in)
                    elif key.fd == self._err:
                        if not self._keep_errors():
                            selector.unregister(self._err)
                    else:
                        searched = len(self._received)
                        self._receive(answered=end >= 0)
                        end = end if end >= 0 else self._received.find(b"\n", searched)
        answer = bytes(self._received[:end])
        del self._received[: end + 1]
        return answer

    def stop(self) -> None:
        self._lifeline.close()

    def _send(self, unsent: memoryview) -> memoryview:
        try:
            return unsent[os.write(self._in, unsent) :]
        except BrokenPipeError:
            return unsent[:0]

    def _receive(self, answered: bool) -> None:
        chunk = os.read(self._out, 2**20)
        if not chunk and not answered:
            raise self._last_words()
        self._received += chunk
        if len(self._received) > MAX_ANSWER:
            raise Fault(f"the peer's answer is longer than {MAX_ANSWER} bytes")

    def _keep_errors(self) -> bool:
        chunk = os.read(self._err, 2**16)
        self._errors = (self._errors + chunk)[-_KEPT_ERRORS:]
        return bool(chunk)

    def _last_words(self) -> Fault:
        try:
            status = self._process.wait(1)
        except subprocess.TimeoutExpired:
            return Fault("the peer closed its output")
        with suppress(BlockingIOError):
            self._keep_errors()
        cause = f"exited with status {status}"
        if status < 0:
            cause = f"crashed with signal {-status} ({signal.strsignal(-status)})"
        said = self._errors.decode(errors="replace").strip()
        return quoting(f"the peer {cause}", said, line=-1)


def quoting(words: str, said: str, line: int, kind: type[Fault] = Fault) -> Fault:
    """A fault whose message ends with one line of the peer's text, and that keeps the rest."""
    if not (lines := said.splitlines()):
        return kind(words)
    shown = files.printable(lines[line], _SHOWN)
    whole = len(lines) == 1 and len(said) <= _SHOWN
    return kind(f"{words}: {shown}", "" if whole else said[:_KEPT_ERRORS])
