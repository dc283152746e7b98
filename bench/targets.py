"""The speeds that we aim for, and the headline and the table of docs/performance.md on them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from oilproof import pages
from oilproof.bench.tables import OPERATIONS, Run, figure, span
from oilproof.parameters import Scheme

# What must have been timed.
JUDGED = (*OPERATIONS, "online", "read-secret-key", "read-public-key")

# An operation that takes at most so many times as long as reading its key has met its target.
_NEAR_READING = 1.3


@dataclass(frozen=True)
class _Aim:
    """The least ratios to the peers of one back end: in the mean, and in each operation."""

    peers: str
    mean: float
    each: float


_AIMS = {"avx2": _Aim("AVX2 code", 2, 1.3), "avx512": _Aim("code's fastest build", 3, 1.8)}


@dataclass(frozen=True)
class _Row:
    """One operation of some sets. `ratio` is its target, if that is not the back end's."""

    title: str
    operation: str
    concerns: Callable[[Scheme], bool] = lambda _: True
    ratio: float | None = None


def _stored_uov(level: int) -> Callable[[Scheme], bool]:
    return lambda s: s.family == "uov" and s.level == level and not s.seeded_secret_key


_ROWS = (
    _Row("Key generation", "keygen"),
    _Row("Signing", "sign", lambda s: not s.seeded_secret_key),
    _Row("Signing from a seed, which is not in the mean", "sign", lambda s: s.seeded_secret_key),
    _Row("Verification", "verify", lambda s: not s.seeded_public_key),
    _Row("Verification from a seeded key", "verify", lambda s: s.seeded_public_key),
    _Row("UOV online signing at level I, 15 times official signing", "online", _stored_uov(1), 15),
    _Row("The same at level V, 50 times", "online", _stored_uov(5), 50),
)


def _judged(run: Run, row: _Row, aim: _Aim) -> str:
    found = {s: run.ratio(s, row.operation) for s in run.sets if row.concerns(s)}
    missed = [
        f"`{s.name}`"
        for s, ratio in found.items()
        if ratio < (row.ratio or aim.each)
        and (row.ratio or run.over_reading(s, row.operation) > _NEAR_READING)
    ]
    verdict = f"**Missed** by {', '.join(missed)}" if missed else "Met"
    return f"{span(list(found.values()))}. {verdict}" if found else ""


def blocks(runs: Mapping[str, Run]) -> dict[str, str]:
    """The text between each pair of markers. `runs` is by back end."""
    aimed = [(name, runs[name], aim) for name, aim in _AIMS.items() if name in runs]
    headline = (
        f"- With `{name}`, the official {aim.peers} takes **{run.mean():.1f} times** our cycles, "
        f"over {len(run.sets)} official sets."
        for name, run, aim in aimed
    )
    means = (
        f"{figure(run.mean())}. {'Met' if run.mean() >= aim.mean else '**Missed**'}"
        for _, run, aim in aimed
    )
    rows = [["Geometric mean", *means]]
    rows += [[row.title, *(_judged(run, row, aim) for _, run, aim in aimed)] for row in _ROWS]
    columns = (f"`{name}`: {aim.mean} in the mean, {aim.each} in each" for name, _, aim in aimed)
    return {"headline": "\n".join(headline), "targets": pages.table(["Target", *columns], rows)}
