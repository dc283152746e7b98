"""Someone else's implementation, in a child process that speaks the JSON-lines protocol."""

import json
import os
import shlex
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from oilproof.drbg import Random
from oilproof.equivalence.child import Child, quoting
from oilproof.equivalence.exports import dynamic_symbols, interface, library_named
from oilproof.equivalence.placements import STRICT
from oilproof.equivalence.protocol import VERSION
from oilproof.errors import BadInput, SigningFailed, Unsupported
from oilproof.parameters import Scheme, find
from oilproof.vectors.document import Json, options
from oilproof.vectors.interface import LACKING, Fault, Reported, Split

TIMEOUT = 60.0
_MAX_DRAW = 2**24
_SLOWEST_START = 20.0


class Peer:
    """An implementation whose crash raises `Fault`, and whose hang `Hang`; it then starts afresh.

    `target` is a shared library, as for `NistLibrary`, or a command: a list of words, or a
    string that is split as a shell would, but is never given to one. `timeout` is in seconds,
    for each operation. `prefix` is that of `NistLibrary`.

    A library has `symbols`, as `NistLibrary` does, and is called as `placement` and `detached` say.
    `guard` asks `compare` to keep the placement strict, even for a library that fails under it.
    """

    def __init__(
        self,
        scheme: str | Scheme,
        target: str | Path | Sequence[str],
        timeout: float = TIMEOUT,
        prefix: str | None = None,
        guard: bool = False,
    ) -> None:
        if not 0 < timeout <= 86400:
            raise BadInput(f"the timeout must lie between 0 and 86400 seconds, not {timeout}")
        self.scheme = find(scheme)
        self.placement, self.detached, self.guard = STRICT, False, guard
        self.symbols: dict[str, str] = {}
        if library := library_named(target):
            self.symbols = interface(self.scheme, dynamic_symbols(library)[0], prefix)
            host = [sys.executable, "-P", "-m", "oilproof.equivalence.host"]
            self._command = [*host, str(library), prefix or ""]
        elif prefix or guard:
            raise BadInput("--prefix and --guard-pages need --with to name a shared library")
        else:
            self._command = _words(target)
        self._timeout = timeout
        self._child: Child | None = None
        self._held: dict[str, bytes] = {}
        try:
            hello = self._start()
        except Fault as error:
            raise BadInput(f"the peer did not start for {self.scheme.name}: {error}") from None
        self.operations = hello["operations"]
        offered = hello.get("solvers")
        offered = offered if isinstance(offered, list) else []
        self.solvers = tuple(s for s in self.scheme.solvers if s == "gauss" or s in offered)
        self.precompute = hello.get("precompute") is True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        child, self._child, self._held = self._child, None, {}
        if child:
            child.stop()

    def keygen(self, rng: Random) -> tuple[bytes, bytes]:
        answer = self._ask({"op": "keygen"}, rng)
        return self._bytes(answer, "pk"), self._bytes(answer, "sk")

    def sign(
        self,
        sk: bytes,
        message: bytes,
        rng: Random,
        solver: str = "gauss",
        precompute: bool = False,
    ) -> bytes:
        if solver not in self.solvers or precompute > self.precompute:
            raise Unsupported("it does not offer this solver, or precomputation")
        request = {"op": "sign", "msg": message.hex(), **options(solver, precompute)}
        answer = self._ask(request, rng, sk=sk)
        if answer.get("sig", "") is None:
            raise SigningFailed("the peer found no signature")
        return self._bytes(answer, "sig")

    def verify(self, pk: bytes, message: bytes, signature: bytes) -> bool:
        request = {"op": "verify", "msg": message.hex(), "sig": signature.hex()}
        valid = self._ask(request, None, pk=pk).get("valid")
        if not isinstance(valid, bool):
            raise self._lacks('"valid", as true or false')
        return valid

    def _bytes(self, answer: Json, name: str) -> bytes:
        try:
            return bytes.fromhex(answer[name])
        except (KeyError, TypeError, ValueError):
            raise self._lacks(f'"{name}", in hex') from None

    def _lacks(self, what: str) -> Fault:
        """The line may have been a stray one, which would put every later answer out of step."""
        self.close()
        return Fault(f"the answer lacks {what}")

    def _start(self) -> Json:
        self._child = Child(self._command)
        hello = {"op": "hello", "protocol": VERSION, "scheme": self.scheme.name}
        try:
            answer = self._exchange(hello, None, max(self._timeout, _SLOWEST_START))
            if answer.get("protocol") != VERSION:
                raise Fault(f'its answer to hello lacks "protocol": {VERSION}')
            return answer | {"operations": _operations(answer.get("operations", [*LACKING]))}
        except BaseException:
            self.close()
            raise

    def _ask(self, request: Json, rng: Random | None, **keys: bytes) -> Json:
        if request["op"] not in self.operations:
            raise Unsupported(LACKING[request["op"]])
        if self._child is None:
            self._start()
        # Keys reach megabytes, so one is sent only when it changes.
        new = {name: key.hex() for name, key in keys.items() if self._held.get(name) != key}
        self._held |= keys
        if self.symbols:
            request = request | {"placement": self.placement.name, "detached": self.detached}
        try:
            return self._exchange(request | new, rng, self._timeout)
        except BaseException:
            self.close()
            raise

    def _exchange(self, request: Json, rng: Random | None, seconds: float) -> Json:
        assert self._child
        deadline = time.monotonic() + seconds
        while True:
            line = self._child.exchange(json.dumps(request).encode(), deadline)
            answer = _object(line)
            if "error" in answer:
                kind = Split if self.symbols and answer.get("split") else Reported
                raise quoting("the peer reports", str(answer["error"]).strip(), 0, kind)
            if "random" not in answer:
                return answer
            length = answer["random"]
            if type(length) is not int or not 0 <= length <= _MAX_DRAW:
                raise Fault(f'"random" must be a number of bytes up to {_MAX_DRAW}')
            request = {"bytes": (rng or os.urandom)(length).hex()}


def _object(line: bytes) -> Json:
    try:
        answer: Any = json.loads(line)
    except (ValueError, RecursionError):
        answer = None
    if not isinstance(answer, dict):
        raise Fault(f"the peer's answer is not a JSON object: {line[:60]!r}")
    return answer


def _operations(given: object) -> tuple[str, ...]:
    if not (given and isinstance(given, list) and all(each in [*LACKING] for each in given)):
        raise Fault(f'"operations" must list some of {", ".join(LACKING)}, not {given!r:.60}')
    return tuple(name for name in LACKING if name in given)


def _words(target: str | Path | Sequence[str]) -> list[str]:
    if isinstance(target, str | Path) and os.path.isfile(target):
        return [str(Path(target).absolute())]
    try:
        words = shlex.split(str(target)) if isinstance(target, str | Path) else list(target)
    except ValueError as error:
        raise BadInput(f"cannot split the command into words: {error}") from None
    if not words:
        raise BadInput("--with is empty: name a shared library or a command")
    return words
