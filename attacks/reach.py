"""How small a space around the oil must be before the key falls, and by which method. No Sage.

The choice rests on a count of work and never on a clock, so that a run repeats on any machine.

>>> from oilproof.parameters import find
>>> scheme = find("uov-r3-Ip-classic")
>>> [(method := way(scheme, forms)) and (method.name, method.tries) for forms in (30, 29, 28, 27)]
[('radical', 1), ('Kipnis-Shamir', 1), ('Kipnis-Shamir', 256), None]
"""

from dataclasses import dataclass
from math import comb

from oilproof.parameters import Scheme

RADICAL, KIPNIS_SHAMIR, SIMPLE = "radical", "Kipnis-Shamir", "simple"

MOST_SECONDS = 60

# Macaulay's matrix of degree 3 has so many columns at most.
MOST_MONOMIALS = 1500


@dataclass(frozen=True)
class Way:
    """A method, the mean number of its tries, and about the seconds that each takes."""

    name: str
    tries: int
    each: float


def linearising_degree(equations: int, variables: int) -> int | None:
    """The degree at which there are as many equations as monomials, but for the solution's one."""
    if equations + 1 >= comb(variables + 1, 2):
        return 2
    return 3 if comb(variables + 2, 3) <= min(equations * variables + 1, MOST_MONOMIALS) else None


def way(scheme: Scheme, forms: int) -> Way | None:
    """The quickest way to the key from so many linear forms that vanish on the oil, if one is."""
    q, vinegar, side = scheme.q, max(scheme.vinegar - forms, 0), scheme.n - forms
    gap, layered = side - 2 * scheme.oil[-1], scheme.family == "rainbow"
    if layered and vinegar >= scheme.oil[0]:
        return None
    if gap < 0 or not vinegar:
        return Way(RADICAL, 1, 0)
    if scheme.family == "circulant":
        # Its pencils give only a few lines of oil, and its key falls to `circulant` with no forms.
        return None
    ways = [Way(KIPNIS_SHAMIR, q**gap, 16 * _product_seconds(scheme, side))]
    even = scheme.p == 2
    if layered and vinegar > even and (d := linearising_degree(scheme.m - even, vinegar - even)):
        solving = 8 * _product_seconds(scheme, comb(vinegar - even + d - 1, d))
        ways.append(Way(SIMPLE, q, solving + 8 * vinegar * _product_seconds(scheme, scheme.n)))
    quick = (each for each in ways if each.tries <= MOST_SECONDS / each.each)
    return min(quick, key=lambda each: each.tries * each.each, default=None)


def enough(scheme: Scheme, at_once: bool = False) -> int:
    """The least number of forms from which the key falls; `at_once`, with no search."""
    ways = ((forms, way(scheme, forms)) for forms in range(1, scheme.vinegar + 1))
    return next(forms for forms, found in ways if found and (found.name == RADICAL or not at_once))


def _product_seconds(scheme: Scheme, side: int) -> float:
    """About what Sage takes to multiply two square matrices. It is slow in some fields."""
    if scheme.degree > 1 and (scheme.p > 2 or scheme.q > 256):
        return 2e-4 + 4e-8 * side**3 + 1e-7 * scheme.q * side * (scheme.p == 2)
    return 2e-4 + 2e-9 * side**2 * scheme.q.bit_length() + 3e-11 * side**3
