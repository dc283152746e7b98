"""Whether cells are equal as polynomials, multiplied out, however each side brackets them.

A polynomial is its terms in order, as the bytes of an array. A term is one integer: the numbers of
up to three variables, in order, and then a coefficient. Any other function is a variable.
"""

from collections.abc import Hashable, Sequence

import numpy as np

from oilproof.proofs.binary import rows
from oilproof.proofs.binary.values import Cells, Stop
from oilproof.proofs.foreign.field import Field
from oilproof.proofs.foreign.lifting import Lifter
from oilproof.proofs.foreign.store import Store

_BITS = 18
_NUMBER = (1 << _BITS) - 1
_MOST_TERMS = 10_000_000


def _degrees(monomials: Cells) -> Cells:
    return np.searchsorted([1, 1 << _BITS, 1 << 2 * _BITS], monomials, "right")


def _joined(polynomials: Sequence[bytes]) -> tuple[Cells, Cells]:
    lengths = np.fromiter(map(len, polynomials), np.int64, len(polynomials)) >> 3
    return np.frombuffer(b"".join(polynomials), np.int64), lengths


class Polynomials:
    """A `Ring`."""

    def __init__(self, field: Field) -> None:
        self._times = field.times.astype(np.int64)
        self.variables: dict[Hashable, int] = {}

    def constant(self, value: int) -> bytes:
        return np.int64(value).tobytes() if value else b""

    def variable(self, name: Hashable) -> bytes:
        if (number := self.variables.setdefault(name, len(self.variables) + 1)) > _NUMBER:
            raise Stop(f"a result depends on more than {_NUMBER} elements")
        return np.int64(number << 8 | 1).tobytes()

    def apply(self, function: bytes, x: bytes) -> bytes:
        return self.variable((function, x))

    def scaled(self, coefficient: int, x: bytes) -> bytes:
        return x if coefficient == 1 else self.dot([self.constant(coefficient)], [x])

    def dot(self, lefts: Sequence[bytes], rights: Sequence[bytes]) -> bytes:
        (a, a_lengths), (b, b_lengths) = _joined(lefts), _joined(rights)
        counts = np.repeat(b_lengths, a_lengths)
        if not (size := int(counts.sum())):
            return b""
        if size > _MOST_TERMS:
            raise Stop(f"a result has more than {_MOST_TERMS} terms")
        # Each term on the left meets each term of its own polynomial on the right.
        starts = np.repeat(np.cumsum(b_lengths) - b_lengths, a_lengths)
        chosen = np.arange(size) + np.repeat(starts + counts - np.cumsum(counts), counts)
        degrees = _degrees(b >> 8)[chosen]
        if (np.repeat(_degrees(a >> 8), counts) + degrees).max() > 3:
            raise Stop("a result is not of degree 3 or less")
        a, b = np.repeat(a, counts), b[chosen]
        both = a >> 8 << _BITS * degrees | b >> 8
        x, y, z = both >> 2 * _BITS, both >> _BITS & _NUMBER, both & _NUMBER
        least, most = np.minimum(np.minimum(x, y), z), np.maximum(np.maximum(x, y), z)
        monomials = (least << _BITS | x + y + z - least - most) << _BITS | most
        terms = np.sort(monomials << 8 | self._times[a & 255, b & 255])
        firsts = np.flatnonzero(np.diff(terms >> 8, prepend=-1))
        if len(firsts) < size:
            coefficients = np.bitwise_xor.reduceat(terms & 255, firsts)
            terms = (terms[firsts] & ~255 | coefficients)[coefficients != 0]
        return terms.tobytes()


def difference(store: Store, found: Cells, wanted: Cells) -> tuple[int, str] | None:
    """The first place at which two rows are not shown to be equal, and any obstacle there."""
    if (lost := np.minimum(found, wanted) < 0).any():
        return int(lost.argmax()), "it is not followed, or depends on where a buffer lies"
    places = np.flatnonzero(found != wanted)
    ring = Polynomials(store.field)
    lifter = Lifter(store, ring)

    def equal(place: int, moving: bool) -> bool:
        nonlocal ring, lifter
        if len(ring.variables) > _NUMBER // 2:
            lifter = Lifter(store, ring := Polynomials(store.field))
        a, b, count = int(found[place]), int(wanted[place]), len(store.field.places)
        return all(
            lifter.element(a, k, moving) == lifter.element(b, k, moving) for k in range(count)
        )

    for start, end in rows.runs(np.array([found[places], wanted[places]])):
        place = int(places[start])
        try:
            if end - start == 1 or not equal(place, True):
                for place in places[start:end].tolist():
                    if not equal(place, False):
                        return place, ""
        except Stop as stop:
            return place, str(stop)
    return None
