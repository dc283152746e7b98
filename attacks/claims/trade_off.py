"""How many signatures a leak of so many bits takes: the prediction, and what one victim needed."""

from bisect import bisect_left
from dataclasses import dataclass

from oilproof.attacks import chances, reach
from oilproof.attacks.claims.lab import Lab
from oilproof.attacks.demonstration import attack
from oilproof.attacks.flaws import Flaw
from oilproof.parameters import Scheme


@dataclass(frozen=True)
class Point:
    """`measured` is None if even twice the predicted number gave no forgery."""

    bits: int
    predicted: int
    measured: int | None


def series(scheme: Scheme) -> dict[str, list[Flaw]]:
    """The leaks to try, by the name of their curve."""
    v, fewest = scheme.vinegar, reach.enough(scheme, at_once=True)
    shares = sorted({-(-v // part) for part in (16, 8, 4, 2)})
    parts = [bits for bits in (1, 2, 4) if bits < scheme.degree and scheme.p == 2]
    fixed = [Flaw(fewest, bits) for bits in parts]
    fixed += [Flaw(count) for count in sorted({fewest, (fewest + v) // 2, v - 1, v} - {0})]
    found = {
        "fixed places": fixed,
        "elements at varying places": [Flaw(k, varying=True) for k in shares],
    }
    if parts:
        found["single bits at varying places"] = [
            Flaw(k, 1, varying=True) for k in (*shares[-2:], v)
        ]
    return found


def measure(lab: Lab, name: str, flaw: Flaw) -> Point:
    """The shortest start of one transcript from which the attack forges."""
    lab.start(f"{name} {flaw}")
    victim = lab.victim(name)
    scheme, predicted = victim.scheme, chances.median(victim.scheme, flaw)
    seen = victim.transcript("leak", 2 * predicted, flaw=flaw)

    def forges(count: int) -> bool:
        return attack(victim.pk, seen.first(count), "minimal", lab.rng).failure is None

    least = bisect_left(range(2 * predicted + 1), True, key=forges)
    each = flaw.bits or (scheme.q - 1).bit_length()
    bits = each * (flaw.elements or scheme.vinegar)
    return Point(bits, predicted, least if least <= 2 * predicted else None)
