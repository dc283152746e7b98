"""The key from partial or noisy leaks, one vinegar element at a time.

Element j of the vinegar is a linear form of the signature, and that form vanishes on the oil. Under
an equivalent key it is w_j - O_j x, with o unknowns; under a dense one it has n + 1. Each leak of
the element is an equation for them over GF(q), and each leaked bit one over GF(2).
"""

import numpy as np

from oilproof.attacks import reach
from oilproof.attacks.arithmetic import arithmetic
from oilproof.attacks.decoding import System
from oilproof.attacks.finish import from_forms
from oilproof.attacks.key import EquivalentKey
from oilproof.attacks.knowledge import Knowledge
from oilproof.attacks.spaces import NotEnoughData, chooser, span
from oilproof.spec import QuadraticMap
from oilproof.spec.formats.fields import Integers

# A system has at most so many equations for each unknown, and this many more.
EQUATIONS_EACH, SPARE_EQUATIONS = 4, 64

# Prange's method ends after so many tries for each oil variable that bring no form.
PATIENCE = 60


class Rows:
    """The forms of the vinegar's elements, for an equivalent key or for a `dense` one."""

    def __init__(self, leak: Knowledge, dense: bool) -> None:
        self._leak, self.dense, self._scheme = leak, dense, leak.spec.scheme
        self._field, points, v = arithmetic(leak.spec.codec), leak.points, self._scheme.vinegar
        # Element j is `_given[:, j]`, plus a combination of the columns of `_terms`.
        self._terms = np.hstack([points, np.ones_like(points[:, :1])]) if dense else points[:, v:]
        self._given = points[:, :v] * (not dense)
        alike: dict[bytes, list[int]] = {}
        for element in range(v):
            alike.setdefault(np.packbits(leak.known[:, element]).tobytes(), []).append(element)
        made = ((elements, self._system(elements)) for elements in alike.values())
        self._systems = [(elements, system) for elements, system in made if system]
        self._tried = 0
        for _, system in self._systems:
            system.solve()

    @property
    def count(self) -> int:
        """The number of forms that are found."""
        return sum(len(system.solved) for _, system in self._trusted())

    def guess(self) -> None:
        """Look for more forms in spite of noise, until they give the key with no search."""
        draw, idle, wanted = chooser(), 0, reach.enough(self._scheme, at_once=True)
        while idle < PATIENCE * self._scheme.o and self.count < max(wanted, self._tried + 1):
            if not (systems := [system for _, system in self._systems if system.open]):
                break
            system = systems[draw.integers(len(systems))]
            before = len(system.solved)
            system.guess(draw)
            idle = 0 if len(system.solved) > before else idle + 1

    def key(self, P: QuadraticMap, search: bool = False) -> EquivalentKey:
        """The key, from the forms that are found. Only with `search` may that take long."""
        least = 1 if search else reach.enough(self._scheme, at_once=True)
        if self.count < least or self.count == self._tried:
            raise NotEnoughData("the leaks do not give enough oil under any form of key")
        forms, codec = self._forms(), self._leak.spec.codec
        self._tried, found = len(forms), np.array(list(forms.values()))
        own = np.eye(self._scheme.vinegar, dtype=codec.dtype)[list(forms)]
        whole = found[:, :-1] if self.dense else np.hstack([own, found])
        return from_forms(self._scheme, P, span(codec.matrix(whole)))

    def wrong_records(self) -> tuple[int, ...]:
        """Those that the forms found contradict."""
        forms = self._forms()
        sums = self._field.product(self._terms, np.array(list(forms.values())).T)
        truth = self._field.add(sums, self._given[:, list(forms)])
        return self._leak.contradicted(list(forms), truth)

    def _system(self, elements: list[int]) -> System | None:
        """The equations of elements that leak in the same way, if they are as many as needed."""
        leak, field = self._leak, self._field
        known, unknowns = leak.known[:, elements[0]], self._terms.shape[1]
        whole, shown = leak.whole[:, elements[0]], list[int]()
        if np.array_equal(whole, known.any(axis=1)):
            records = np.flatnonzero(whole)[: EQUATIONS_EACH * unknowns + SPARE_EQUATIONS]
            place = np.ix_(records, np.array(elements))
            codec, A = leak.spec.codec, self._terms[records]
            B = field.subtract(leak.vinegar[place], self._given[place])
        else:
            unknowns *= field.degree
            records, facts = np.argwhere(known)[: EQUATIONS_EACH * unknowns + SPARE_EQUATIONS].T
            place, g = np.ix_(records, np.array(elements)), leak.multipliers[facts, None]
            codec, A = field.prime, field.digits(field.times(g, self._terms[records]))
            given = field.digits(field.times(g, self._given[place]))[..., 0]
            A, B = A.reshape(-1, unknowns), leak.facts[(*place, facts[:, None])] ^ given
            if self.dense and len(A):
                # Some bits of an element show only as many digits of the constant.
                last = unknowns - field.degree
                shown = [*range(last), *(last + d for d in codec.matrix(A[:, last:]).pivots())]
        return System(codec, A, B, records, shown) if len(A) >= (len(shown) or unknowns) else None

    def _forms(self) -> dict[int, Integers]:
        """The coefficients of `_terms` in each element that is solved."""
        width = self._terms.shape[1]
        return {
            elements[column]: X if len(X) == width else self._field.dual(X.reshape(width, -1))
            for elements, system in self._trusted()
            for column, X in system.solved.items()
        }

    def _trusted(self) -> list[tuple[list[int], System]]:
        """Once some equations are known to be wrong, a solution needs others that check it."""
        doubt = any(system.contradictory for _, system in self._systems)
        return [pair for pair in self._systems if pair[1].checked or not doubt]
