"""One way through a call, and what is known on it. Every way is run from the start."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from oilproof.proofs.binary.values import Stop

_MOST_PATHS = 20_000


@dataclass(frozen=True)
class Number:
    """A public integer that is not known: a constant plus multiples of named unknowns."""

    constant: int
    multiples: tuple[tuple[str, int], ...]

    def __add__(self, other: "Amount") -> "Amount":
        constant, multiples = parts(other)
        for name, multiple in self.multiples:
            multiples[name] = multiples.get(name, 0) + multiple
        return amount(self.constant + constant, multiples)

    def __radd__(self, other: int) -> "Amount":
        return self + other

    def __neg__(self) -> "Number":
        return Number(-self.constant, tuple((name, -k) for name, k in self.multiples))

    def __sub__(self, other: "Amount") -> "Amount":
        return self + -other

    def __rsub__(self, other: int) -> "Amount":
        return -self + other


Amount = int | Number


def parts(value: Amount) -> tuple[int, dict[str, int]]:
    return (value, {}) if isinstance(value, int) else (value.constant, dict(value.multiples))


def amount(constant: int, multiples: dict[str, int]) -> Amount:
    kept = tuple(sorted((name, multiple) for name, multiple in multiples.items() if multiple))
    return Number(constant, kept) if kept else constant


class Again(Exception):
    """Something was learned that the paths so far did not know. All of them are run again."""


class Path:
    """`facts` has the value of each flag that is settled, and `story` the turns that it took.

    `loops` has the outcome of each search that went past its first try: the index of the try that
    succeeded, or None. `specified` says that the Cryptol of the operation has been run.
    On a `hopeless` path every flag that is still open is false.
    """

    def __init__(self, choices: tuple[int, ...] = ()) -> None:
        self._given = choices
        self._usual = self.specified = self.hopeless = False
        self._made: list[int] = []
        self._ranges: dict[str, tuple[int, int]] = {}
        # The multiples and the constant of each sum that is known to be above 0.
        self._positive: dict[tuple[tuple[str, int], ...], int] = {}
        self.others: list[tuple[int, ...]] = []
        self.facts: dict[int, bool] = {}
        self.loops: list[Amount | None] = []
        self.story: list[str] = []

    def choose(self, *ways: str) -> int:
        """0 for the usual way, or the place from 1 of one of these others. Each gets a path."""
        if self._usual:
            return 0
        if (place := len(self._made)) >= len(self._given):
            self.others += [(*self._made, way + 1) for way in range(len(ways))]
        self._made.append(way := self._given[place] if place < len(self._given) else 0)
        if way and ways[way - 1]:
            self.story.append(ways[way - 1])
        return way

    def place(self) -> tuple[int, ...]:
        """The choices so far. Paths with the same place have been one until here."""
        return tuple(self._made)

    @contextmanager
    def usual(self, only: bool = True) -> Iterator[None]:
        """Meanwhile no other way gets a path."""
        before, self._usual = self._usual, only
        yield
        self._usual = before

    def decide(self, flag: int, usual: bool, otherwise: str) -> bool:
        if flag not in self.facts:
            self.facts[flag] = not self.hopeless and usual != bool(self.choose(otherwise))
        return self.facts[flag]

    def unknown(self, name: str, least: int, most: int) -> Number:
        self._ranges[name] = least, most
        return Number(0, ((name, 1),))

    def below(self, name: str, least: int, limit: Amount) -> Number:
        """An unknown from `least` on that is less than another, which may be unknown too."""
        number = self.unknown(name, least, self.bounds(limit)[1] - 1)
        if isinstance(limit, Number) and isinstance(gap := limit - number, Number):
            self._positive[gap.multiples] = gap.constant
        return number

    def bounds(self, value: Amount) -> tuple[int, int]:
        constant, multiples = parts(value)
        ends = [sorted(k * end for end in self._ranges[name]) for name, k in multiples.items()]
        low, high = (constant + sum(end[side] for end in ends) for side in (0, 1))
        if isinstance(value, Number) and value.multiples in self._positive:
            low = max(low, 1 + constant - self._positive[value.multiples])
        return low, high

    def positive(self, value: Amount) -> bool:
        """Whether a number is above 0. If it may be either, each case gets a path."""
        low, high = self.bounds(value)
        if low > 0 or high <= 0:
            return low > 0
        constant, multiples = parts(value)
        (name, sign), *more = multiples.items()
        if more or abs(sign) != 1:
            raise Stop("a comparison of unknown numbers that has no model")
        (least, most), above = self._ranges[name], not self.choose("")
        last_below = -constant if sign > 0 else constant - 1
        upper = above == (sign > 0)
        self._ranges[name] = (last_below + 1, most) if upper else (least, last_below)
        return above


def explore(run: Callable[[Path], None], case: str) -> None:
    """Runs every path. A stop names the case, and the turns that led to it."""
    waiting: list[tuple[int, ...]] = [()]
    for _ in range(_MOST_PATHS):
        path = Path(waiting.pop())
        try:
            run(path)
        except Again:
            waiting = [()]
            continue
        except Stop as stop:
            turns = f", where {', then '.join(path.story)}" if path.story else ""
            raise Stop(f"{stop}\n{case}{turns}") from stop.__cause__
        if not (waiting := waiting + path.others):
            return
    raise Stop(f"more than {_MOST_PATHS} paths")
