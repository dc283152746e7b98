"""What each prover covers, for `oilproof prove --list` and the README. No prover runs here."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from oilproof import pages
from oilproof.backends import BACKENDS
from oilproof.parameters import find, schemes
from oilproof.proofs import binary, whole
from oilproof.proofs.contracts import Contract, contracts
from oilproof.proofs.coq.catalogue import for_kernel
from oilproof.proofs.model import linking
from oilproof.proofs.report import LANGUAGE, OPERATIONS
from oilproof.proofs.saw import scope

# From the worst.
NONE, COVERED = STANDINGS = ("none", "covered")

FAMILIES = {"uov": "UOV", "rainbow": "Rainbow", "mqsign": "MQ-Sign", "circulant": "Circulant UOV"}

# Each prover, with the heading of its column in the README.
PROVERS = {
    "model": "[Scheme's arithmetic = kernels](docs/cryptol.md#the-links)",
    "binary": "[Kernels = machine code](docs/proving.md)",
    "saw": "[Kernels = C](docs/saw.md)",
}


@dataclass(frozen=True)
class Row:
    """A kernel or operation of one set. For each prover and back end, its worst standing."""

    scheme: str
    kernel: str
    provers: dict[str, dict[str, str]]
    coq: tuple[str, ...]


def rows(listed: Sequence[Contract], operations: Sequence[whole.Operation] = ()) -> list[Row]:
    found: dict[tuple[str, str], Row] = {}

    def note(scheme: str, kernel: str, prover: str, backend: str, standing: str) -> None:
        if (scheme, kernel) not in found:
            theorems = tuple(theorem.name for theorem in for_kernel(kernel))
            found[scheme, kernel] = Row(scheme, kernel, {name: {} for name in PROVERS}, theorems)
        known = found[scheme, kernel].provers[prover]
        known[backend] = min(standing, known.get(backend, COVERED), key=STANDINGS.index)

    for c in listed:
        note(c.scheme, c.kernel, "saw", c.backend, NONE if scope.gap(c) else COVERED)
        note(c.scheme, c.kernel, "binary", c.backend, COVERED if binary.claims(c) else NONE)
    for each in operations:
        standing = NONE if whole.gap(find(each.scheme)) else COVERED
        note(each.scheme, each.kernel, "binary", each.backend, standing)
    for scheme, link in linking.listed(listed):
        standing = NONE if linking.gap(scheme, link) else COVERED
        note(scheme.name, link.kernel, "model", LANGUAGE, standing)
    order = list(dict.fromkeys(scheme for scheme, _ in found))
    return sorted(found.values(), key=lambda row: order.index(row.scheme))


def every_row() -> list[Row]:
    return rows(contracts(), whole.operations(schemes(), BACKENDS))


def brief(standings: dict[str, str]) -> str:
    """A prover's part of a row.

    >>> brief({"portable": "covered", "avx2": "covered", "gfni": "none"})
    'portable, avx2'
    """
    return ", ".join(b for b, standing in standings.items() if standing == COVERED) or "-"


def table(listed: Iterable[Row]) -> str:
    """The README's table: a row for each family, which counts its real sets."""
    families = defaultdict(list)
    for row in listed:
        if (scheme := find(row.scheme)).status != "toy":
            families[scheme.family].append(row)
    lines = []
    for family, own in families.items():
        theorems = "every size" if any(row.coq for row in own) else "not proved"
        exported = _cell([row for row in own if row.kernel in OPERATIONS], "binary")
        kernels = [row for row in own if row.kernel not in OPERATIONS]
        cells = (_cell(kernels, prover) for prover in PROVERS)
        lines.append([FAMILIES[family], exported, *cells, theorems])
    return pages.table(
        [
            "Family",
            "[Scheme = exported functions](docs/operations.md), by `binary`",
            *(f"{link}, by `{name}`" for name, link in PROVERS.items()),
            "[The algebra](docs/coq.md), by Coq",
        ],
        lines,
    )


def _cell(own: list[Row], prover: str) -> str:
    """Such as "all 9 sets (`avx2`, `gfni`)". A set counts if all its kernels are covered."""
    seen: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for row in own:
        for backend, standing in row.provers[prover].items():
            seen[backend][row.scheme].add(standing)
    total, texts = len({row.scheme for row in own}), defaultdict(list)
    for backend, sets in seen.items():
        whole = sum(standings == {COVERED} for standings in sets.values())
        part = sum(COVERED in standings for standings in sets.values()) - whole
        if whole or part:
            text = f"all {total} sets" if whole == total else f"{whole} of {total} sets"
            texts[text + f", and part of {part}" * bool(part)].append(f"`{backend}`")
    if not texts:
        return "not proved"
    if prover == "model":
        return "; ".join(texts)
    return "; ".join(f"{text} ({', '.join(backends)})" for text, backends in texts.items())
