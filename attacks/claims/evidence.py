"""What an experiment observes, and the one rule that turns its observations into a verdict.

>>> verdict([stated("as printed", False), corrected("as amended", True)])
'holds with a correction'
>>> str(Share(99, 100))
'99 of 100 (0.8602 to 1.0000)'
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial

from oilproof.parameters import Scheme

HOLDS, CORRECTED, FAILS = "holds", "holds with a correction", "fails"
INCONCLUSIVE = "inconclusive"

# A run draws some tens of intervals, so each must be far surer than the usual 95%.
CONFIDENCE = 0.99999


@dataclass(frozen=True)
class Share:
    """So many successes in so many independent trials."""

    successes: int
    trials: int

    @classmethod
    def of(cls, outcomes: Iterable[object]) -> "Share":
        results = [bool(outcome) for outcome in outcomes]
        return cls(sum(results), len(results))

    def interval(self, confidence: float = CONFIDENCE) -> tuple[float, float]:
        """Clopper and Pearson's exact interval for the chance of success."""
        from scipy.special import betaincinv

        good, bad, tail = self.successes, self.trials - self.successes, (1 - confidence) / 2
        low = float(betaincinv(good, bad + 1, tail)) if good else 0.0
        high = float(betaincinv(good + 1, bad, 1 - tail)) if bad else 1.0
        return low, high

    def allows(self, chance: float) -> bool:
        low, high = self.interval()
        return low <= chance <= high

    @property
    def all(self) -> bool:
        return self.successes == self.trials > 0

    @property
    def count(self) -> str:
        """Without an interval, for cases that were all tried."""
        return f"{self.successes:,} of {self.trials:,}"

    def __str__(self) -> str:
        low, high = self.interval()
        return f"{self.count} ({low:.4f} to {high:.4f})"


@dataclass(frozen=True)
class Observation:
    """`role` says what was put to the test, and `agrees` whether it passed.

    `numbers` has the figures of the text: a set's sizes, a share's counts, and any other by name.
    """

    role: str
    text: str
    agrees: bool
    numbers: dict[str, object] = field(default_factory=dict)


Observations = Iterator[Observation]


def _observe(
    role: str, text: str, agrees: object, *about: Share | Scheme, **figures: float
) -> Observation:
    numbers: dict[str, object] = {}
    for each in about:
        numbers |= asdict(each) if isinstance(each, Share) else {"scheme": each.name, **each.sizes}
    numbers |= {name: x if isinstance(x, float) else int(x) for name, x in figures.items()}
    return Observation(role, text, bool(agrees), numbers)


# A test of the claim as its source prints it.
stated = partial(_observe, "stated")

# A test of an amended claim that keeps the point of the original.
corrected = partial(_observe, "corrected")

# A test of the experiment itself, or of a figure that we put in the claim's place.
control = partial(_observe, "control")


def verdict(observations: Sequence[Observation]) -> str:
    printed, amended, controls = (
        [each.agrees for each in observations if each.role == role]
        for role in ("stated", "corrected", "control")
    )
    if not printed or not all(controls):
        return INCONCLUSIVE
    if all(printed):
        return HOLDS if all(amended) else INCONCLUSIVE
    return CORRECTED if amended and all(amended) else FAILS
