"""The chance that an attack succeeds, predicted from the ranks of random matrices. No Sage.

A prediction takes every step after the data is found enough to succeed, which over GF(2) and GF(3)
or at a toy size is not so. There is none for noise, where the attack is a search.

>>> from oilproof.parameters import find
>>> scheme, bit = find("uov-r3-Ip-classic"), Flaw(bits=1)
>>> [round(predicted(scheme, "leak", count, flaw=bit), 3) for count in (359, 360, 361, 367)]
[0.0, 0.289, 0.578, 0.992]
"""

from bisect import bisect_left
from collections.abc import Callable
from math import comb, expm1, log1p

from oilproof.attacks import counts, reach, weak_tests
from oilproof.attacks.flaws import Flaw
from oilproof.attacks.ranks import binomial, rank_at_least, rank_chance
from oilproof.parameters import Scheme

# By default, a victim gives as many records as have this chance.
LIKELY = 0.99

# With noise or wrong records in a partial leak, it gives so many times the records.
REDUNDANCY = 3


def predicted(
    scheme: Scheme,
    kind: str,
    count: int,
    method: str = "minimal",
    key_form: str | None = None,
    flaw: Flaw | None = None,
) -> float | None:
    """The chance that so many records give the key, or None if we have no formula."""
    flaw, form = (flaw or Flaw()).settled(scheme, kind, method), key_form or counts.own_form(scheme)
    least, right = counts.needed(scheme, kind, method, form), count - flaw.wrong
    if kind == "public":
        return float(scheme.family == "circulant")
    if method == "paper":
        return rank_chance(scheme.q, count - 1, least - 1, least - 1)
    if kind == "weak":
        return None if flaw.wrong else _weak(scheme, count, form, flaw)
    if flaw.noise or (
        flaw.wrong and (flaw.partial(scheme) or (form == "affine" and kind != "reuse"))
    ):
        return None
    if flaw.partial(scheme):
        return _partial(scheme, count, form, flaw, reach.enough(scheme))
    found = 1.0
    if right >= least and flaw.wrong and (kind == "tokens" or scheme.family == "rainbow"):
        hit = comb(right, least) / comb(count, least)
        if comb(count, least) > counts.MOST_GROUPS:
            found = -expm1(counts.MOST_GROUPS * log1p(-hit))
    if kind == "tokens":
        return found * (right >= least)
    q, o, vectors = scheme.q, scheme.o, counts.oil_vectors(scheme)
    if kind == "reuse" or form == "equivalent":
        return found * rank_at_least(q, right - (kind == "reuse"), o, vectors)
    # Each leak beyond the rank of the vinegars' differences gives an oil vector.
    return sum(
        rank_chance(q, count - 1, scheme.vinegar, rank)
        * rank_at_least(q, count - 1 - rank, o, vectors)
        for rank in range(scheme.vinegar + 1)
    )


def _weak(scheme: Scheme, count: int, form: str, flaw: Flaw) -> float:
    forms, e = flaw.elements or 0, scheme.degree
    if flaw.fault == "linear":
        forms = min(e * forms, scheme.vinegar)
    return float(count >= _alarm(scheme, form, flaw) and forms >= reach.enough(scheme))


def _alarm(scheme: Scheme, form: str, flaw: Flaw) -> int:
    """The signatures in which the first test sees this fault."""
    by_digit = flaw.fault in ("stuck-bit", "linear")
    relations = (flaw.elements or 0) * (scheme.degree if flaw.fault == "linear" else 1)
    return min(
        test.rows_to_see(max(relations, test.least_relations))
        for test in weak_tests.tests(scheme)
        if test.run == 1 and test.width == (scheme.degree if by_digit else 1)
        if not test.plain or (form == "equivalent" and flaw.fault != "linear")
    )


def _nearly_whole(scheme: Scheme, form: str, flaw: Flaw) -> bool:
    """Whether so few elements are lacking that `near` makes up for them."""
    lacking = scheme.vinegar - (flaw.elements or scheme.vinegar)
    whole = flaw.leaked_bits(scheme) == scheme.degree and not flaw.weights
    applies = whole and form == "equivalent" and scheme.family != "rainbow"
    return applies and bool(reach.linearising_degree(scheme.m, 1 + lacking))


def _partial(scheme: Scheme, count: int, form: str, flaw: Flaw, forms: int) -> float:
    """The chance of so many forms."""
    v, leaking = scheme.vinegar, flaw.elements or scheme.vinegar
    if _nearly_whole(scheme, form, flaw):
        return float(count >= counts.oil_vectors(scheme))
    if not flaw.varying or leaking == v:
        return _row(scheme, count, form, flaw) * (leaking >= forms)
    # The elements are taken for independent, though each record leaks a fixed number of them.
    mean, share = count * leaking // v, leaking / v
    likely = range(
        max(0, mean - 6 * int(mean**0.5) - 6), min(count, mean + 6 * int(mean**0.5) + 6) + 1
    )
    row = min(1, sum(binomial(count, share, c) * _row(scheme, c, form, flaw) for c in likely))
    return sum(binomial(v, row, rows) for rows in range(forms, v + 1))


def _row(scheme: Scheme, leaks: int, form: str, flaw: Flaw) -> float:
    """The chance that so many leaks of an element give its form."""
    unknowns, bits = scheme.o if form == "equivalent" else scheme.n + 1, flaw.leaked_bits(scheme)
    if bits == scheme.degree:
        return rank_chance(scheme.q, leaks, unknowns, unknowns)
    unknowns = unknowns * scheme.degree - (scheme.degree - bits) * (form == "affine")
    return rank_chance(2, leaks * bits, unknowns, unknowns)


def enough(
    scheme: Scheme,
    kind: str,
    method: str = "minimal",
    key_form: str | None = None,
    flaw: Flaw | None = None,
) -> int:
    """How many records a victim with this flaw gives by default."""
    flaw, form = (flaw or Flaw()).settled(scheme, kind, method), key_form or counts.own_form(scheme)
    least = counts.needed(scheme, kind, method, form)
    if kind == "weak":
        return _alarm(scheme, form, flaw) if not flaw.wrong else least + flaw.wrong
    if not flaw.noise and not flaw.partial(scheme):
        return least + flaw.wrong * (2 if kind == "leak" and form == "affine" else 1)
    one_row = _least(lambda count: _row(scheme, count, form, flaw), LIKELY)
    count, at_once = one_row, reach.enough(scheme, at_once=True)
    if flaw.varying or _nearly_whole(scheme, form, flaw):
        count = _least(lambda count: _partial(scheme, count, form, flaw, at_once), LIKELY)
    if flaw.noise or flaw.wrong:
        count = REDUNDANCY * max(count, one_row) + flaw.wrong
    return min(count, counts.MOST_RECORDS)


def median(scheme: Scheme, flaw: Flaw) -> int:
    """The least number of such leaks that are predicted to give the key more often than not."""
    return _least(lambda count: predicted(scheme, "leak", count, flaw=flaw) or 0, 0.5)


def _least(chance: Callable[[int], float], wanted: float) -> int:
    return bisect_left(range(counts.MOST_RECORDS), wanted, key=chance)
