"""Run the attacks on weak and partly leaked vinegar, and write docs/weak-vinegar.md's tables."""

import sys
import time
from collections.abc import Iterator

import numpy as np

from oilproof import pages
from oilproof.attacks import page, reach, weak, weak_tests
from oilproof.attacks.flaws import Flaw
from oilproof.attacks.victim import Victim
from oilproof.drbg import DRBG_SEED_BYTES, Drbg
from oilproof.parameters import Scheme, find
from oilproof.spec import Specification

SETS = [
    *(f"uov-r3-{level}-classic" for level in ("Is", "Ip", "III", "V")),
    *("mqsign-lr-1", "rainbow-I-classic", "rainbow-III-classic"),
]
TIMED, COUNTS = "uov-r3-Ip-classic", (5_000, 10_000, 20_000, 40_000)


def columns(scheme: Scheme) -> dict[str, tuple[str, Flaw]]:
    few = min(reach.enough(scheme, at_once=True), scheme.vinegar - 1)
    return {
        "Stuck elements": ("weak", Flaw(few)),
        "A stuck bit in each": ("weak", Flaw(fault="stuck-bit")),
        "Some elements leak": ("leak", Flaw(few)),
        "One bit of those leaks": ("leak", Flaw(few, bits=1)),
        "Noise of 0.5%": ("leak", Flaw(noise=0.005)),
        "3 wrong leaks": ("leak", Flaw(wrong=3)),
    }


def _forgeries(name: str) -> list[str]:
    rng = Drbg(bytes(DRBG_SEED_BYTES))
    victim = Victim(name, rng)
    ways = columns(victim.scheme).values()
    return [f"`{name}`", *(page.cell(victim, kind, "minimal", rng, flaw) for kind, flaw in ways)]


def _needs(name: str) -> list[str]:
    scheme = find(name)
    forms = (reach.enough(scheme, at_once) for at_once in (True, False))
    numbers = (scheme.vinegar, *forms, *(test.needs for test in weak_tests.tests(scheme)))
    return [f"`{name}`", *(f"{number:,}" for number in numbers)]


def needs_table() -> str:
    heads = ["v", "Forms, at once", "By a search", *(f"Test {i}" for i in range(1, 7))]
    return pages.table(["Set", *heads], map(_needs, SETS))


def _times() -> Iterator[list[str]]:
    spec, (pk, signatures) = Specification(TIMED), page.honest(TIMED, max(COUNTS))
    points = np.array([spec.codec.integers(spec.split(each)[0]) for each in signatures])
    for count in COUNTS:
        start = time.process_time()
        weak.search(spec, spec.public_map(pk), points[:count])
        seconds = time.process_time() - start
        yield [f"{count:,}", f"{seconds:.1f}", f"{1000 * seconds / count:.2f}"]


def tables() -> dict[str, str]:
    return {
        "needs": needs_table(),
        "forgeries": pages.table(["Set", *columns(find(TIMED))], map(_forgeries, SETS)),
        "times": pages.table(["Signatures", "Seconds", "Milliseconds each"], _times()),
    }


if __name__ == "__main__":
    sys.exit(page.main(tables=tables))
