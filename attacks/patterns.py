"""Names for what is wrong with a signer's vinegar.

Under an equivalent key a signature is (u + Ox, x). Row operations that clear x leave combinations
of the vinegars alone, in which a stuck place is a zero column and a repeated one equals another.
Under a dense key no column stands out, and every fault shows as linear relations.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from oilproof.attacks.weak_tests import Test, unit

# Text shows so many runs of places. JSON has them all.
MOST_SHOWN = 6


@dataclass(frozen=True)
class Pattern:
    """`elements` are places in the vinegar, from 0."""

    name: str
    elements: tuple[int, ...]
    text: str


def named(
    test: Test, stuck: dict[int, int], repeats: dict[int, int], relations: int
) -> Iterator[Pattern]:
    """The patterns among so many relations. Columns of the vinegar are counted from 0.

    `stuck` gives the value of each stuck column, and `repeats` the first that a column equals.
    """
    scheme, width = test.scheme, test.width
    v, units, digits = scheme.vinegar, unit(scheme), "bits" if scheme.p == 2 else "digits"

    def pattern(name: str, elements: Iterable[int], what: str) -> Iterator[Pattern]:
        if places := tuple(sorted({element % v for element in elements})):
            text = f"{what}: {len(places)} of the {v} vinegar {units} ({_runs(places)})"
            yield Pattern(name, places, text)

    def whole(columns: Iterable[int]) -> tuple[set[int], set[int]]:
        """The elements that have all their digits among these columns, and those that have some."""
        counted = Counter(column // width for column in columns)
        full = {element for element, number in counted.items() if number == width}
        return full, set(counted) - full

    fixed, partly = whole(stuck)
    zero = fixed - {column // width for column, value in stuck.items() if value}
    yield from pattern("zeroed", zero, "zeroed")
    yield from pattern("stuck", fixed - zero, "stuck at one value")
    which = sorted({column % width for column in stuck if column // width in partly})
    yield from pattern(f"stuck {digits}", partly, f"stuck {digits}, at position {_runs(which)}")
    kept = {late for late, early in repeats.items() if early < v * width <= late}
    yield from pattern("kept", (c // width for c in kept), "kept from the signature before")
    repeated, partly = whole(repeats.keys() - kept)
    yield from pattern("repeated", repeated, "repeated from other places")
    yield from pattern(f"repeated {digits}", partly, f"repeated {digits}")
    if rest := relations - len(stuck) - len(repeats):
        whose = "the vinegar has" if test.run == 1 else "two vinegars in a row have"
        total, of = test.columns - test.lead, units if width == 1 else digits
        yield Pattern(
            "linear",
            (),
            f"{rest:,} linear relation{'s' * (rest > 1)} over GF({test.order}), as from a linear "
            f"generator: {whose} only {total - relations:,} free {of} of {total:,}",
        )


def _runs(places: Iterable[int]) -> str:
    """
    >>> _runs([0, 1, 2, 7, 9, 10])
    '0-2, 7, 9-10'
    """
    grouped = groupby(enumerate(places), lambda pair: pair[1] - pair[0])
    runs = [[place for _, place in run] for _, run in grouped]
    shown = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs[:MOST_SHOWN]]
    return ", ".join(shown + ["..."] * (len(runs) > MOST_SHOWN))
