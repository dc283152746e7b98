"""The chances of the ranks of random matrices, and of counts of successes. No Sage is needed."""

from fractions import Fraction
from math import exp, lgamma, log, log1p, prod


def invertible_chance(q: int, side: int) -> Fraction:
    """p: the share of square matrices that are invertible, exactly.

    >>> invertible_chance(2, 2)
    Fraction(3, 8)
    """
    return prod((1 - Fraction(1, q**i) for i in range(1, side + 1)), start=Fraction(1))


def rank_chance(q: int, rows: int, columns: int, rank: int) -> float:
    """The share of matrices over GF(q) that have exactly this rank.

    >>> [rank_chance(2, 2, 2, rank) * 16 for rank in range(3)]
    [1.0, 9.0, 6.0]
    """
    if not 0 <= rank <= min(rows, columns):
        return 0.0
    t = 1 / q
    shares = (
        (1 - t ** (rows - i)) * (1 - t ** (columns - i)) / (1 - t ** (rank - i))
        for i in range(rank)
    )
    return float(t ** ((rows - rank) * (columns - rank)) * prod(shares))


def rank_at_least(q: int, rows: int, columns: int, least: int) -> float:
    ranks = range(least, min(rows, columns) + 1)
    return min(1.0, sum(rank_chance(q, rows, columns, rank) for rank in ranks))


def binomial(trials: int, chance: float, successes: int) -> float:
    """The chance of exactly so many successes."""
    if chance in (0, 1):
        return float(successes == trials * chance)
    ways = lgamma(trials + 1) - lgamma(successes + 1) - lgamma(trials - successes + 1)
    return exp(ways + successes * log(chance) + (trials - successes) * log1p(-chance))
