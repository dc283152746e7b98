"""The method of every measurement: cases take turns in rounds, and each gets its median.

A turn is one call to warm the caches and then a few timed ones, with no interpreter between them.
Cycles are those of the time-stamp counter, which runs at the CPU's nominal frequency.
"""

import ctypes
import platform
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from oilproof.errors import MissingTool, OilproofError, Unsupported
from oilproof.native import require_built
from oilproof.native.binding import ffi

MOST_CALLS = 16
_WORDS = 8
_TURN_CYCLES = 2_000_000
_LEAST_ROUNDS = 5
_LINE = 64
_PADDING = 4096


@dataclass(frozen=True)
class Result:
    """`cycles` is the median of `samples` calls; `quartiles` are the first and the third.

    The phases of precomputation also have the size of a token.
    """

    scheme: str
    impl: str
    operation: str
    cycles: int
    quartiles: tuple[int, int]
    samples: int
    token_bytes: int | None = None


@dataclass
class Case:
    """A C function and the arguments that its calls take in turn: cffi pointers or integers.

    `before` is told how many calls come next. A call does the work of `share` operations, and
    must return 0 if `checked`.
    """

    scheme: str
    impl: str
    operation: str
    function: Any
    arguments: Sequence[Sequence[Any]]
    before: Callable[[int], None] = lambda _calls: None
    share: int = 1
    checked: bool = True
    token_bytes: int | None = None
    samples: list[int] = field(default_factory=list)

    def turn(self, calls: int) -> list[int]:
        self.before(calls + 1)
        words = np.zeros((calls + 1, _WORDS), np.uint64)
        rows = islice(cycle(self.arguments), len(self.samples) % len(self.arguments), None)
        for row, given in zip(words, rows, strict=False):
            row[: len(given)] = [address(argument) for argument in given]
        cycles = np.zeros(calls + 1, np.uint64)
        failures = timer().oilproof_time_calls(
            *map(ctypes.c_size_t, (address(self.function), words.ctypes.data, calls + 1)),
            ctypes.c_size_t(cycles.ctypes.data),
        )
        if failures and self.checked:
            raise OilproofError(f"{self.operation} of {self.scheme} failed in {self.impl}")
        return [int(each) // self.share for each in cycles[1:]]

    def result(self) -> Result:
        low, high = (int(each) for each in np.percentile(self.samples, (25, 75)))
        figures = int(median(self.samples)), (low, high), len(self.samples), self.token_bytes
        return Result(self.scheme, self.impl, self.operation, *figures)


@cache
def timer() -> ctypes.CDLL:
    if platform.machine() != "x86_64":
        raise Unsupported(f"timing counts the cycles of x86-64, and this is {platform.machine()}")
    path = require_built().with_name("liboilproof-timer.so")
    if not path.exists():
        raise MissingTool("the timer is not built: run `make setup`")
    return ctypes.CDLL(str(path))


def exported(library: ctypes.CDLL | Path, name: str) -> int:
    """The address of a function."""
    loaded = ctypes.CDLL(str(library.absolute())) if isinstance(library, Path) else library
    return ctypes.cast(loaded[name], ctypes.c_void_p).value or 0


def address(value: Any) -> int:
    return value if isinstance(value, int) else int(ffi.cast("uintptr_t", value))


def buffer(content: bytes | int) -> Any:
    """These bytes, or so many zeros, at the start of a cache line. A peer may read beside them."""
    data = bytes(content)
    room = np.zeros(len(data) + _LINE + 2 * _PADDING, np.uint8)
    start = _PADDING + -room.ctypes.data % _LINE
    room[start : start + len(data)] = np.frombuffer(data, np.uint8)
    return ffi.from_buffer("uint8_t[]", room[start : start + len(data)])


def measure(cases: Sequence[Case], seconds: float) -> list[Result]:
    """Run rounds of all the cases for about so long, and for five rounds at least."""
    lengths = [_TURN_CYCLES // (case.turn(1)[0] * case.share + 1) for case in cases]
    end, rounds = time.monotonic() + seconds, 0
    while rounds < _LEAST_ROUNDS or time.monotonic() < end:
        for case, length in zip(cases, lengths, strict=True):
            case.samples += case.turn(min(max(length, 1), MOST_CALLS))
        rounds += 1
    return [case.result() for case in cases]
