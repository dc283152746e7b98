"""What code may ask about where its buffers lie. It is run again for each answer."""

from collections.abc import Callable
from itertools import pairwise

from oilproof.proofs.binary.arithmetic import MARGIN, as_signed
from oilproof.proofs.binary.memory import FIELD, WORD, Region
from oilproof.proofs.binary.values import Stop

MOST = 512

# No two addresses are this far apart, and a compared offset is far smaller.
_FAR, _NEAR = 1 << 58, 1 << 40


class Placement:
    """The answers of one run. Those of the next differ at the last question that has another."""

    def __init__(self) -> None:
        self._answers: list[tuple[int, int]] = []
        self._asked, self._runs = 0, 1
        self._distances: dict[tuple[Region, Region], list[range]] = {}

    def advance(self) -> bool:
        """Whether there is a next run."""
        while self._answers and self._answers[-1][0] + 1 == self._answers[-1][1]:
            self._answers.pop()
        if not self._answers:
            return False
        if self._runs == MOST:
            raise Stop(f"the code tells more than {MOST} placements of its buffers apart")
        answer, count = self._answers.pop()
        self._answers.append((answer + 1, count))
        self._asked, self._runs, self._distances = 0, self._runs + 1, {}
        return True

    def _choose(self, count: int) -> int:
        if self._asked == len(self._answers):
            self._answers.append((0, count))
        self._asked += 1
        return self._answers[self._asked - 1][0]

    def align(self, region: Region, alignment: int) -> None:
        """Settles the base of a region modulo a power of two."""
        if region.alignment < alignment:
            region.residue += region.alignment * self._choose(alignment // region.alignment)
            region.alignment = alignment

    def decide(
        self, a: int, b: int, regions: list[Region], test: Callable[[int, int], bool]
    ) -> bool | None:
        """A test of two values that depends only on the distance between two regions, or None."""
        multiples = [_multiples(value, regions) for value in (a, b)]
        numbers = as_signed(a & WORD), as_signed(b & WORD)
        if multiples[0] is None or multiples[1] is None or max(map(abs, numbers)) > _NEAR:
            return None
        x, y = multiples[0], multiples[1]
        both = sorted({*x, *y}, key=lambda region: region.base)
        addresses = [*x.values(), *y.values()] == [1, 1] and len(x) == 1
        distances = all(sorted(each.values()) in ([], [-1, 1]) for each in (x, y)) and not (x and y)
        if len(both) != 2 or not (addresses or distances):
            return None
        offsets = zip(numbers, (*x, *y), strict=False) if addresses else ()
        if not all(-MARGIN <= offset <= region.size + MARGIN for offset, region in offsets):
            return None
        first, second = both

        def values(distance: int) -> list[int]:
            bases = {first: 2 * _FAR + distance, second: 2 * _FAR}
            pairs = zip(numbers, (x, y), strict=True)
            return [n + sum(k * bases[r] for r, k in each.items()) for n, each in pairs]

        # The flags can change only where a value or the difference passes 0.
        p, q = values(0)
        edges = {sign * n + k for n in (p, q, p - q) for sign in (1, -1) for k in (0, 1)}
        apart = range(-_FAR, second.low - first.size + 1), range(second.size - first.low, _FAR)
        pieces: dict[bool, list[range]] = {False: [], True: []}
        for known in self._distances.get((first, second), [range(-_FAR, _FAR)]):
            for side in apart:
                start, stop = max(known.start, side.start), min(known.stop, side.stop)
                ends = [start, *sorted(e for e in edges if start < e < stop), stop]
                for piece in (range(*pair) for pair in pairwise(ends) if start < stop):
                    pieces[test(*(value & WORD for value in values(piece.start)))].append(piece)
        answer = bool(self._choose(2)) if all(pieces.values()) else bool(pieces[True])
        self._distances[first, second] = pieces[answer]
        return answer


def _multiples(value: int, regions: list[Region]) -> dict[Region, int] | None:
    """How often a value holds the base of each region, if it holds no other."""
    found = {}
    for region in regions:
        if multiple := value // region.base & WORD:
            found[region] = as_signed(multiple)
            value -= multiple * region.base
    return None if value >> FIELD or any(region.holes for region in found) else found
