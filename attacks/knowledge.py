"""What a leak says of each vinegar element: all of it, some digits, or the parity of its weight.

Each such fact is digit 0 of g*u, for an element g that says which fact it is.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from oilproof.attacks.arithmetic import arithmetic
from oilproof.attacks.transcript import UNKNOWN_WEIGHT, Transcript
from oilproof.spec import Specification
from oilproof.spec.formats.fields import Integers


@dataclass(frozen=True)
class Knowledge:
    """`known` and `facts` are indexed by record, element and fact; `multipliers` has each g.

    `vinegar` is right only in the bits that are known, and `whole` says where all are.
    """

    spec: Specification
    points: Integers
    vinegar: Integers
    whole: NDArray[np.bool_]
    known: NDArray[np.bool_]
    facts: Integers
    multipliers: Integers

    @classmethod
    def of(cls, seen: Transcript) -> "Knowledge":
        spec = Specification(seen.scheme)
        field, (vinegar, mask) = arithmetic(spec.codec), seen.leaked()
        whole, e = mask == 2**spec.codec.bits - 1, field.degree
        which = np.eye(e, dtype=int)
        if field.p > 2:
            # A bit of an element is not linear in it.
            vinegar = vinegar * whole
            known = np.repeat(whole[..., None], e, axis=-1)
            return cls(
                spec, seen.points(), vinegar, whole, known, field.digits(vinegar), field.dual(which)
            )
        weights = seen.weights()
        known = np.dstack([field.digits(mask) > 0, (weights != UNKNOWN_WEIGHT) & ~whole])
        facts = np.dstack([field.digits(vinegar), weights & 1])
        multipliers = field.dual(np.vstack([which, np.ones(e, int)]))
        return cls(spec, seen.points(), vinegar, whole, known, facts, multipliers)

    def contradicted(self, elements: list[int], truth: Integers) -> tuple[int, ...]:
        """The records that say something else of these elements than their true values."""
        field, wrong = arithmetic(self.spec.codec), np.zeros(len(truth), bool)
        for index, g in enumerate(self.multipliers):
            right = field.digits(field.times(g, truth))[..., 0] == self.facts[:, elements, index]
            wrong |= (self.known[:, elements, index] & ~right).any(axis=1)
        return tuple(np.flatnonzero(wrong).tolist())
