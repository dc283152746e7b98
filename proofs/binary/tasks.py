"""Shares the contracts out into tasks, so that equal claims and their lemmas are proved once."""

import time
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache, partial
from importlib.metadata import version
from pathlib import Path

from oilproof import __version__, cryptol, files
from oilproof.backends import BACKENDS
from oilproof.errors import BadInput, OilproofError
from oilproof.parameters import find
from oilproof.proofs.binary import claims, gf31, loaded, wiring
from oilproof.proofs.binary.export import specification
from oilproof.proofs.binary.image import Image
from oilproof.proofs.binary.prover import Prover, Verdict
from oilproof.proofs.binary.values import Stop
from oilproof.proofs.contracts import Contract
from oilproof.proofs.report import PROVED, UNKNOWN, Gap, Plan, Result, Task
from oilproof.proofs.workers import without_collector

NAME = "binary"

_PREFIXES = tuple(f"oilproof_{backend}_" for backend in BACKENDS)

# Kernels of one group need the same lemmas. Any other kernel evaluates a map.
_GROUPS = {
    "key derivation": ("derive", "derive_layers", "expand_rotations", "combine4", "product"),
    "solving": (
        *("solve", "invert", "factor", "apply", "complete", "offline", "online"),
        *("eliminate", "search", "select", "spread", "pair"),
    ),
}

# Such a proof takes over a gigabyte. They share a task, so that no two run at once.
_LARGE_BYTES = 3_000_000

# One claim, as each set lists it.
Claim = list[Contract]


def plan(contracts: Sequence[Contract], library: Path) -> Plan:
    image = Image(library)
    if not any(name.startswith(_PREFIXES) for name in image.symbols):
        raise BadInput(f"{files.printable(library)} has none of the kernels of oilproof")
    if loaded.possible():
        loaded.check(image)
    listed: dict[str, Claim] = defaultdict(list)
    gaps = []
    for c in contracts:
        if claims(c):
            listed[c.name].append(c)
        else:
            reason = "over GF(31) the binary prover reads only the vector back end"
            gaps.append(Gap(c.scheme, c.kernel, c.backend, NAME, reason, dict(c.sizes)))
    shares: dict[str, list[Claim]] = defaultdict(list)
    for claim in listed.values():
        first = claim[0]
        group = next((name for name, its in _GROUPS.items() if first.kernel in its), "evaluation")
        oil = "+".join(map(str, find(first.scheme).oil))
        name = f"{group} over {first.field}, oil {oil}"
        if first.kernel == "derive" and sum(b.length for b in first.buffers) > _LARGE_BYTES:
            name = f"{group} of the largest keys"
        shares[name].append(claim)
    tasks = [
        Task(name, partial(_run, library, image.sha256, share), _cost(share))
        for name, share in shares.items()
    ]
    return Plan(tools(), tasks, gaps, skipped())


def tools() -> str:
    return f"oilproof {__version__}, {cryptol.version()}, iced-x86 {version('iced-x86')}"


def skipped() -> list[str]:
    return [] if loaded.possible() else ["the comparison with the loader, which needs x86-64"]


def _cost(share: list[Claim]) -> float:
    return sum(1 + sum(b.length for b in claim[0].buffers) / 100_000 for claim in share) / 10


def unchanged(library: Path, sha256: str) -> Image:
    image = Image(library)
    if image.sha256 != sha256:
        raise OilproofError(f"{files.printable(library)} changed while it was being proved")
    return image


@lru_cache(1)
def _prover(library: Path, sha256: str, field: str) -> Prover | gf31.Prover:
    image = unchanged(library, sha256)
    if field == "gf31":
        return gf31.Prover(image, gf31.specification())
    return Prover(image, specification(field))


@without_collector()
def _run(library: Path, sha256: str, share: list[Claim]) -> list[Result]:
    results = []
    for claim in sorted(share, key=lambda each: (each[0].field, each[0].kernel, each[0].sizes)):
        contract, start = claim[0], time.perf_counter()
        try:
            prover = _prover(library, sha256, contract.field)
            verdict = prover.prove(contract)
            if verdict.status == PROVED:
                wiring.check(prover.image, contract)
        except Stop as stop:
            verdict = Verdict(UNKNOWN, detail=str(stop))
        seconds = round(time.perf_counter() - start, 3)
        cause = cause_status = ""
        if verdict.cause and verdict.cause[0] != contract.name:
            cause, cause_status = verdict.cause[0], verdict.cause[1].status
        results += [
            Result(
                c.scheme,
                c.kernel,
                c.backend,
                NAME,
                verdict.status,
                seconds,
                tuple(sorted(verdict.symbols)),
                dict(c.sizes),
                verdict.detail,
                cause,
                cause_status,
                contract.name,
            )
            for c in claim
        ]
    return results
