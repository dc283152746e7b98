"""The papers' tables, measured again beside their figures.

The papers ran other code on other CPUs, so their cycles and ours are not like for like. The gains
are: each is a ratio within one implementation.
"""

import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from oilproof.bench.admission import admitted_build
from oilproof.bench.operations import SECONDS, Workload, cases
from oilproof.bench.timing import Case, buffer, exported, measure
from oilproof.drbg import DRBG_SEED_BYTES, Drbg
from oilproof.native import Native
from oilproof.native.binding import ffi
from oilproof.parameters import FIELD_ORDERS, SEED_BYTES, SOLVERS

PUBLISHED = tomllib.loads(Path(__file__).with_name("papers.toml").read_text())
_PLAIN = ("keygen", "sign", "verify")
_SLK_FIELD = "gf256-tower"

Open = Callable[[str], Native]
Row = dict[str, Any]


@dataclass(frozen=True)
class Figure:
    """One cell of a table. `paper` is None where the paper has no figure."""

    table: str
    subject: str
    quantity: str
    unit: str
    paper: float | None
    measured: float


def _figure(
    table: str, subject: str, quantity: str, unit: str, paper: float, ours: float
) -> Figure:
    return Figure(table, subject, quantity, unit, round(paper, 2) or None, round(ours, 2))


def _gain(before: float, after: float) -> float:
    return before / after if after else 0


def _cycles(found: list[Case], seconds: float) -> dict[str, int]:
    return {result.operation: result.cycles for result in measure(found, seconds)}


def _kernel(native: Native, name: str, operation: str, sizes: list[int], *buffers: Any) -> Case:
    function = exported(native.library, f"oilproof_{native.backend}_{name}")
    arguments = [(ffi.new("size_t[]", sizes), *buffers)]
    return Case(native.scheme.name, native.backend, operation, function, arguments, checked=False)


def _system(native: Native, name: str, operation: str, field: str, side: int, depth: int) -> Case:
    """A solver takes the same time on every matrix."""
    given = buffer(Drbg(bytes(DRBG_SEED_BYTES))(side * side))
    sizes = [list(FIELD_ORDERS).index(field), side, 0, depth]
    return _kernel(native, name, operation, sizes, buffer(side * side), given, given)


def _steps(w: Workload) -> Iterator[Case]:
    """The two steps of signing that the paper profiles."""
    s = w.scheme
    sizes = [list(FIELD_ORDERS).index(s.field), s.vinegar, *(*s.oil, 0)[:2], 0, 0, 0]
    central = w.sk + SEED_BYTES + s.packed(s.map_elements)
    yield _kernel(w.native, "substitute", "substitute", sizes, buffer(s.n * s.n), central, w.out)
    for layer, side in enumerate(s.oil):
        yield _system(w.native, "solve", f"solve-{layer}", s.field, side, 0)


def _precomputation(table: str, w: Workload, paper: Row, ours: Row) -> Iterator[Figure]:
    cell = partial(_figure, table, w.scheme.name)
    for phase in ("offline", "online"):
        yield cell(phase, "cycles", paper.get(phase, 0), ours[phase])
    yield cell("sign over online", "times", *(c["sign"] / c["online"] for c in (paper, ours)))
    yield cell("token", "bytes", paper["token"], w.native.token_bytes)


def _slk(name: str, paper: Row, opened: Open, seconds: float) -> Iterator[Figure]:
    w = Workload(opened(name))
    ours = _cycles([*cases(w), *_steps(w)], seconds)
    for operation in _PLAIN:
        yield _figure("SLK 2", name, operation, "cycles", paper[operation], ours[operation])
    solving = sum(ours[f"solve-{layer}"] for layer in range(len(w.scheme.oil)))
    for step, cycles in (("substituting", ours["substitute"]), ("solving", solving)):
        yield _figure("SLK 3", name, step, "% of sign", paper[step], 100 * cycles / ours["sign"])
    for solver in w.scheme.solvers[1:]:
        key = f"sign-{solver}"
        gains = (_gain(each["sign"], each[key]) for each in (paper, ours))
        yield _figure("SLK 5", name, key, "cycles", paper[key], ours[key])
        yield _figure("SLK 5", name, f"gauss over {solver}", "times", *gains)
    yield from _precomputation("SLK 6", w, paper, ours)


def _solvers(side: int, paper: list[int], opened: Open, seconds: float) -> Iterator[Figure]:
    """The paper's Gaussian elimination finds the whole inverse, and signing needs one solution."""
    native, cell = opened("uov-slk-I"), partial(_figure, "SLK 4", f"side {side}")
    depths = [depth for depth in range(len(SOLVERS)) if side % 2**depth == 0]
    found = [_system(native, "solve", SOLVERS[d], _SLK_FIELD, side, d) for d in depths]
    ours = _cycles([*found, _system(native, "invert", "inverse", _SLK_FIELD, side, 0)], seconds)
    yield cell("inverse", "cycles", paper[0], ours["inverse"])
    yield cell("gauss", "cycles", 0, ours["gauss"])
    for depth in depths[1:]:
        solver = SOLVERS[depth]
        yield cell(solver, "cycles", paper[depth], ours[solver])
        gain = _gain(paper[0], paper[depth])
        yield cell(f"inverse over {solver}", "times", gain, ours["inverse"] / ours[solver])
        yield cell(f"gauss over {solver}", "times", 0, ours["gauss"] / ours[solver])


def _mqsign(name: str, paper: Row, opened: Open, seconds: float) -> Iterator[Figure]:
    w = Workload(opened(name))
    plain = Workload(admitted_build(name, "portable", w.native.library))
    ours = _cycles(cases(w), seconds)
    portable = _cycles([case for case in cases(plain) if case.operation in _PLAIN], seconds)
    cell = partial(_figure, "MQ-Sign 6", name)
    for operation in _PLAIN:
        yield cell(operation, "cycles", paper[operation], ours[operation])
        reference = paper["portable"][operation]
        yield cell(f"{operation}, portable", "cycles", reference, portable[operation])
    yield from _precomputation("MQ-Sign 9", w, paper, ours)


def _circulant(name: str, paper: float, opened: Open, seconds: float) -> Iterator[Figure]:
    w = Workload(opened(name))
    ours = _cycles(cases(w), seconds)
    gain = ours["sign-plain-uov"] / ours["sign-unpacked"]
    yield _figure("Circulant 4", name, "plain UOV over Circulant", "times", paper, gain)


def _at_level(figures: Any, level: int) -> Any:
    if isinstance(figures, list):
        return figures[level]
    return {name: _at_level(each, level) for name, each in figures.items()}


def experiments(
    backend: str | None = None, library: str | Path | None = None, seconds: float = SECONDS
) -> list[Callable[[], Iterator[Figure]]]:
    """One function for each set or size, which measures its figures."""
    opened = cache(partial(admitted_build, backend=backend, library=library))
    subjects: list[tuple[Callable[..., Iterator[Figure]], Any, Any]] = []
    for run, source in ((_slk, "slk"), (_mqsign, "mqsign")):
        for family in PUBLISHED[source].values():
            for level, name in enumerate(family["sets"]):
                subjects.append((run, name, _at_level(family, level)))
    subjects += [(_solvers, int(side), paper) for side, paper in PUBLISHED["solvers"].items()]
    subjects += [(_circulant, name, paper) for name, paper in PUBLISHED["circulant"].items()]
    return [partial(run, subject, paper, opened, seconds) for run, subject, paper in subjects]
