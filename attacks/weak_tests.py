"""The tests for weak vinegar: what each looks at, when it raises an alarm, and what it needs.

A test writes signatures as the rows of a matrix, over GF(q) or digit by digit over GF(p). Honest
rows are as good as uniform, so a linear relation that holds in all of them is a fault. This module
counts how surprising one is. It needs no Sage.

>>> from oilproof.parameters import find
>>> [test.needs for test in tests(find("uov-r3-Ip-classic"))]
[59, 131, 208, 470, 1046, 4030]
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import count
from math import gcd, log2

from oilproof.attacks.ranks import invertible_chance
from oilproof.parameters import Scheme, triangle

# One window of honest signatures raises an alarm less than once in 2^(this - 4). An audit looks at
# fewer than 2^20 windows, so it does less than once in 2^64.
ALARM_BITS = 88

# A column is not called stuck or repeated while chance would make one so once in 2^this.
NAMING_BITS = 16


@dataclass(frozen=True)
class Test:
    """A row is `run` consecutive signatures, each element cut into `width` digits.

    A `plain` test needs only so many rows as show a column that is stuck or that repeats another.
    Any other needs so many as show every relation.
    """

    scheme: Scheme
    subject: str
    width: int
    run: int
    plain: bool

    @property
    def order(self) -> int:
        """That of the field of the matrix."""
        return self.scheme.q if self.width == 1 else self.scheme.p

    @property
    def lead(self) -> int:
        """The columns that come first: a constant, and the oil's coordinates."""
        return 1 + self.run * self.width * self.scheme.o

    @property
    def columns(self) -> int:
        return 1 + self.run * self.width * self.scheme.n

    def alarms(self, rows: int, rank: int) -> bool:
        """Whether so low a rank is beyond chance.

        Fewer than 4 Q^(rank * c) affine spaces have codimension c, and one holds a row once in Q^c.
        """
        return self._beyond_chance(rows, (self.columns - rank) * (rows - rank) * log2(self.order))

    def alarms_plainly(self, rows: int, found: int) -> bool:
        """Whether so many columns that are stuck or repeat others are beyond chance.

        The first `lead` rows fix the key's part in each column, and every further row checks it.
        """
        each = (rows - self.lead) * log2(self.order) - log2(triangle(self.columns - self.lead))
        return each >= NAMING_BITS and self._beyond_chance(rows, found * each)

    def _beyond_chance(self, rows: int, bits: float) -> bool:
        return bits - rows * self._bias >= ALARM_BITS

    @cached_property
    def _bias(self) -> float:
        """A signer that accepts a share a of its tries makes no value over 1/a times as likely."""
        s = self.scheme
        accepted = float(invertible_chance(s.q, s.o)) ** (len(s.oil) + bool(s.lead))
        if s.family == "circulant":
            accepted *= (1 - 1 / s.q) ** gcd(s.o, s.q - 1)
        return -self.run * log2(accepted)

    @property
    def least_relations(self) -> int:
        """One, but more over the smallest fields, where retries could account for one."""
        return 1 + int(1.5 * self._bias / log2(self.order))

    def lacks(self, signatures: int) -> int:
        """How many more it takes to see the slightest fault. A gross one shows sooner."""
        return max(self.needs - signatures, 0)

    def rows_to_see(self, relations: int) -> int:
        """The rows in which so many relations raise an alarm, if they are `least_relations`."""
        rank = self.columns - relations
        if self.plain:
            return next(rows for rows in count(self.lead) if self.alarms_plainly(rows, relations))
        return next(rows for rows in count(rank) if self.alarms(rows, rank))

    @cached_property
    def needs(self) -> int:
        """The signatures of a window, in which the test sees the slightest fault."""
        return self.run * self.rows_to_see(self.least_relations)


def tests(scheme: Scheme) -> list[Test]:
    """The tests of a set, from the one that needs the fewest signatures."""
    e, small = scheme.degree, f"GF({scheme.p})"
    units, digits = unit(scheme), "bits" if scheme.p == 2 else "digits"
    listed = [
        Test(scheme, f"stuck, zeroed or repeated {units}", 1, 1, True),
        Test(scheme, f"linear relations over GF({scheme.q})", 1, 1, False),
        Test(scheme, f"{units} kept from one signature to the next", 1, 2, True),
    ]
    if e > 1:
        listed.append(Test(scheme, f"stuck or repeated {digits}", e, 1, True))
        listed.append(Test(scheme, f"linear relations over {small}", e, 1, False))
    return [*listed, Test(scheme, f"relations over {small} in pairs of signatures", e, 2, False)]


def unit(scheme: Scheme) -> str:
    """What a programmer would call the elements."""
    return {256: "bytes", 16: "nibbles", 2: "bits"}.get(scheme.q, "elements")
