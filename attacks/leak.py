"""The key from leaked vinegar: whole, partial or wrong. The quick methods come first.

The attacker is not told the form of the key, and so tries each. Once the key is known, so is the
true vinegar of every signature, and with it the records that are wrong.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from itertools import islice

import numpy as np

from oilproof.attacks import counts, finish, near, pairs
from oilproof.attacks.arithmetic import arithmetic
from oilproof.attacks.decoding import System
from oilproof.attacks.key import EquivalentKey, Recovered
from oilproof.attacks.knowledge import Knowledge
from oilproof.attacks.partial import Rows
from oilproof.attacks.spaces import NotEnoughData, chooser, kernel, span
from oilproof.attacks.transcript import Transcript
from oilproof.spec import QuadraticMap
from oilproof.spec.formats.fields import Integers

# So many oil vectors more than are needed make up for bad luck.
SPARE_VECTORS = 8


def recover(P: QuadraticMap, seen: Transcript) -> Recovered:
    """The key, and the records that it shows to be wrong."""
    *quick, last = _Leaks(P, Knowledge.of(seen)).methods()
    for method in quick:
        with suppress(NotEnoughData):
            return method()
    return last()


class _Leaks:
    def __init__(self, P: QuadraticMap, leak: Knowledge) -> None:
        self.P, self.leak, self.spec = P, leak, leak.spec
        self.scheme, self.codec = leak.spec.scheme, leak.spec.codec
        self.field, self.layered = arithmetic(self.codec), self.scheme.family == "rainbow"
        self.whole = np.flatnonzero(leak.whole.all(axis=1))
        # An equivalent key fixes (u, 0), which therefore has the vinegar u, as w has.
        padded = np.pad(leak.vinegar, ((0, 0), (0, self.scheme.o)))
        self.almost = self.field.subtract(leak.points, padded)

    def methods(self) -> list[Callable[[], Recovered]]:
        return [
            self.together,
            self.combined,
            lambda: self.from_rows(self.plain),
            lambda: self.from_rows(self.dense),
            lambda: self.from_rows(self.plain, guess=True),
            self.in_groups,
            self.mended,
            lambda: self.from_rows(self.dense, guess=True),
            lambda: self.from_rows(max(self.plain, self.dense, key=lambda r: r.count), search=True),
        ]

    @cached_property
    def plain(self) -> Rows:
        return Rows(self.leak, dense=False)

    @cached_property
    def dense(self) -> Rows:
        return Rows(self.leak, dense=True)

    def from_rows(self, rows: Rows, guess: bool = False, search: bool = False) -> Recovered:
        if guess:
            rows.guess()
        key = rows.key(self.P, search)
        return Recovered(key, rows.wrong_records()) if rows.dense else self.judged(key)

    @cached_property
    def candidates(self) -> Integers:
        """What whole leaks give for oil. With one layer, P tests each alone."""
        vectors = self.almost[self.whole]
        if self.layered:
            return vectors
        most = counts.oil_vectors(self.scheme) + SPARE_VECTORS
        return vectors[list(islice(pairs.zero_rows(self.codec, self.P, vectors), most))]

    def together(self) -> Recovered:
        some = self.candidates[: counts.oil_vectors(self.scheme) + SPARE_VECTORS]
        return self._from_oil(some)

    def in_groups(self) -> Recovered:
        size = counts.oil_vectors(self.scheme)
        if len(self.candidates) > size:
            for group in finish.groups(len(self.candidates), size):
                with suppress(NotEnoughData):
                    return self._from_oil(self.candidates[list(group)])
        raise NotEnoughData("too few leaks are whole and right")

    def _from_oil(self, vectors: Integers) -> Recovered:
        if not len(vectors):
            raise NotEnoughData("no leak is whole and right")
        return self.judged(finish.from_oil(self.scheme, self.P, self.codec.matrix(vectors)))

    def mended(self) -> Recovered:
        if self.layered:
            raise NotEnoughData("with two layers, P is not zero on the oil")
        unknown = [np.flatnonzero(~row).tolist() for row in self.leak.whole]
        return self.judged(near.recover(self.spec, self.P, self.almost, unknown))

    def judged(self, key: EquivalentKey) -> Recovered:
        """Under an equivalent key the oil has the basis (O', I), and u = w - Ox."""
        v, o, points = self.scheme.vinegar, self.scheme.o, self.leak.points
        graph = self.codec.integers(span(key.oil[:, v:].augment(key.oil[:, :v]))[:, o:])
        truth = self.field.subtract(points[:, :v], self.field.product(points[:, v:], graph))
        return Recovered(key, self.leak.contradicted(list(range(v)), truth))

    def combined(self) -> Recovered:
        """Under any key, a combination of signatures is oil if the same one of vinegars is zero.

        The combinations span oil and one more dimension for each wrong record. The translation of
        an affine T cancels if the coefficients add up to zero; a linear T needs one leak less.
        """
        used = self.whole[: self.scheme.vinegar + 1 + 2 * self.scheme.o]
        if len(used) < 2:
            raise NotEnoughData("a combination needs two whole leaks")
        w, u = (self.codec.matrix(part[used]) for part in (self.leak.points, self.leak.vinegar))
        for terms in (u.augment(self.codec.matrix(np.ones((len(used), 1), int))), u):
            relations = kernel(terms.transpose())
            if relations.nrows() and (J := span(relations * w)).nrows():
                with suppress(NotEnoughData):
                    key = finish.from_space(self.scheme, self.P, J)
                    return Recovered(key, self._misfits(key))
        raise NotEnoughData("no combination of the leaks is oil")

    def _misfits(self, key: EquivalentKey) -> tuple[int, ...]:
        """The vinegar is an affine function of a signature's class modulo the oil."""
        points, u = self.leak.points[self.whole], self.leak.vinegar[self.whole]
        classes = key.modulo_oil(points)
        terms, most = np.hstack([np.ones_like(classes[:, :1]), classes]), 4 * self.scheme.n
        system, draw = System(self.codec, terms[:most], u[:most], self.whole[:most]), chooser()
        system.solve()
        for _ in range(counts.MOST_GROUPS):
            if system.open:
                system.guess(draw)
        if not system.solved:
            return ()
        truth = self.field.product(terms, np.array(list(system.solved.values())).T)
        return tuple(self.whole[(truth != u[:, list(system.solved)]).any(axis=1)].tolist())
