"""Run the attacks and the audit, and write their tables into docs/attacks.md.

`make attacks-tables` runs this. Every time is the processor time of this process.
"""

import argparse
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from oilproof import pages, tools
from oilproof.attacks import counts
from oilproof.attacks.audit import audit
from oilproof.attacks.demonstration import demonstrate
from oilproof.attacks.flaws import Flaw
from oilproof.attacks.victim import Victim
from oilproof.drbg import DRBG_SEED_BYTES, Drbg
from oilproof.errors import OilproofError, Unsupported
from oilproof.native import Native
from oilproof.parameters import find
from oilproof.spec import Specification

# The sets of the papers, which get every attack on each form of key, and one of each other shape.
OF_THE_PAPERS = [
    *(f"uov-slk-{level}" for level in ("I", "III", "V")),
    *(f"rainbow-{level}-classic" for level in ("I", "III", "V")),
    *(f"circulant-{level}" for level in (80, 100, 128)),
]
OTHERS = [
    *("uov-r2-Is-pkc", "uov-r3-Ip-classic", "uov-r3-III-classic", "uov-r3-V-classic"),
    *("mqsign-lr-1", "mqsign-rr-3", "mqsign-lr-5", "rainbow-I-circumzenithal"),
]
AUDITED = [
    *("uov-r2-Is-classic", "uov-r2-Ip-classic"),
    *(f"rainbow-{level}-classic" for level in ("I", "III", "V")),
]

COLUMNS = {
    "`reuse`": ("reuse", "minimal"),
    "`leak`": ("leak", "minimal"),
    "`tokens`": ("tokens", "minimal"),
    "`public`": ("public", "minimal"),
    "`reuse`, paper": ("reuse", "paper"),
    "`leak`, paper": ("leak", "paper"),
}
AUDITED_SIGNATURES = 10_000


def cell(victim: Victim, kind: str, method: str, rng: Drbg, flaw: Flaw | None = None) -> str:
    """The records and seconds of an attack that forges. It is empty if there is no such attack."""
    if kind == "public" and victim.scheme.family != "circulant":
        return ""
    try:
        outcome = demonstrate(victim, kind, method, rng, flaw=flaw)
    except Unsupported:
        return ""
    if outcome.failure:
        raise OilproofError(f"{kind} failed on {victim.scheme.name}: {outcome.failure}")
    return f"{len(outcome.transcript.records)}: {outcome.seconds:.1f}"


def _attack_rows(name: str, in_full: bool) -> Iterator[list[str]]:
    scheme, rng = find(name), Drbg(bytes(DRBG_SEED_BYTES))
    both = in_full and scheme.family != "circulant"
    for form in counts.KEY_FORMS if both else [counts.own_form(scheme)]:
        victim = Victim(scheme, rng, form)
        cells = (
            cell(victim, kind, method, rng) if in_full or method == "minimal" else ""
            for kind, method in COLUMNS.values()
        )
        yield [f"`{name}`", form, *cells]


def attack_table(in_full: Sequence[str], others: Sequence[str]) -> str:
    """The records and seconds of each attack. One that forges nothing gives no table."""
    rows = [row for name in (*in_full, *others) for row in _attack_rows(name, name in in_full)]
    return pages.table(["Set", "Key form", *COLUMNS], rows)


def honest(name: str, count: int) -> tuple[bytes, list[bytes]]:
    """A public key, which is parsed already, and so many signatures of the C library."""
    signer, rng = Native(name), Drbg(bytes(DRBG_SEED_BYTES))
    pk, sk = signer.keygen(rng)
    Specification(name).public_map(pk)
    return pk, [signer.sign(sk, b"%d" % number, rng) for number in range(count)]


def _audit_row(name: str, count: int) -> list[str]:
    layered = find(name).family == "rainbow"
    count = counts.needed(find(name), "reuse") if layered else count
    pk, signatures = honest(name, count)
    start = time.process_time()
    audit(name, pk, signatures)
    searched = f"One group of {count}" if layered else f"Every pair of {count:,}"
    return [f"`{name}`", searched, f"{time.process_time() - start:.2f}"]


def audit_table(names: Sequence[str], count: int) -> str:
    """The seconds to search honest signatures: so many, or for Rainbow one group."""
    return pages.table(["Set", "Signatures", "Seconds"], (_audit_row(n, count) for n in names))


def _tables() -> dict[str, str]:
    return {
        "attacks": attack_table(OF_THE_PAPERS, OTHERS),
        "audit": audit_table(AUDITED, AUDITED_SIGNATURES),
    }


def main(arguments: list[str] | None = None, tables: Callable[[], dict[str, str]] = _tables) -> int:
    """Measure everything, and only then touch the page."""
    from sage.version import version

    parser = argparse.ArgumentParser(
        description="Measure the attacks, and rewrite a page's tables."
    )
    parser.add_argument("page", type=Path)
    page = parser.parse_args(arguments).page

    def write() -> None:
        machine = f"Measured on {pages.processor()}, with Sage {version}."
        for name, text in (tables() | {"machine": machine}).items():
            pages.rewrite(page, name, text)

    return tools.exit_status(write)


if __name__ == "__main__":
    sys.exit(main())
