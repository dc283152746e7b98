"""Our cycles beside the peers', as the sentences and tables of docs/performance.md."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import geometric_mean

from oilproof import pages
from oilproof.bench.operations import PEER
from oilproof.bench.ratios import Ratio
from oilproof.bench.timing import Result
from oilproof.parameters import Scheme, find

OPERATIONS = {"keygen": "Key generation", "sign": "Signing", "verify": "Verification"}

# The back end of the headline, and of every table that names no other.
MAIN = "avx2"

_KEYS = {
    "keygen": ("secret", "public"),
    "sign": ("secret",),
    "verify": ("public",),
    "verify-batch": ("public",),
}


def figure(value: float) -> str:
    """A figure with few digits.

    >>> [figure(value) for value in (1.234, 9.999, 47.3, 1593.2)]
    ['1.23', '10', '47', '1,593']
    """
    return f"{value:.2f}" if round(value, 2) < 10 else f"{value:,.0f}"


def span(values: Sequence[float]) -> str:
    """The least and the greatest."""
    return " to ".join(dict.fromkeys(map(figure, (min(values), max(values)))))


class Run:
    """The results of one back end, and of the peers that were timed beside it.

    Each of the `timings` is of one set and one build of its peer. In each operation the build that
    does best against us counts.
    """

    def __init__(self, timings: Iterable[Sequence[Result]]) -> None:
        self.ours: dict[tuple[str, str], Result] = {}
        self._ratios: dict[tuple[str, str], float] = {}
        for results in timings:
            theirs = {r.operation: r.cycles for r in results if r.impl == PEER}
            theirs["online"] = theirs["sign"]
            for r in (r for r in results if r.impl != PEER):
                key, ratio = (r.scheme, r.operation), theirs.get(r.operation, 0) / r.cycles
                if key not in self.ours or ratio < self._ratios[key]:
                    self.ours[key], self._ratios[key] = r, ratio
        self.sets = [find(name) for name in dict.fromkeys(name for name, _ in self.ours)]

    def thousands(self, s: Scheme, operation: str) -> str:
        """Our cycles, or nothing if the set has no such operation."""
        result = self.ours.get((s.name, operation))
        return figure(result.cycles / 1000) if result else ""

    def ratio(self, s: Scheme, operation: str) -> float:
        """The peer's cycles over ours. A peer has no online phase, so its signing stands for it."""
        return self._ratios[s.name, operation]

    def fair_ratios(self) -> list[Ratio]:
        """All but those of signing from a seed, for which the peers derive a whole key."""
        return [
            Ratio(s.name, operation, self.ratio(s, operation))
            for s in self.sets
            for operation in OPERATIONS
            if not (operation == "sign" and s.seeded_secret_key)
        ]

    def mean(self, instead: "Run | None" = None) -> float:
        """Of the fair ratios, taking from another run the sets that it has."""
        found = [*self.fair_ratios(), *(instead.fair_ratios() if instead else ())]
        return geometric_mean({(r.scheme, r.operation): r.ratio for r in found}.values())

    def over_reading(self, s: Scheme, operation: str) -> float:
        """Our cycles over those of reading the operation's keys."""
        reading = sum(self.ours[s.name, f"read-{key}-key"].cycles for key in _KEYS[operation])
        return self.ours[s.name, operation].cycles / reading


def _shipped(main: Run, shipped: Run | None) -> str:
    if shipped is None:
        return "Rainbow as it ships was not timed."
    seeded = [shipped.ratio(s, "verify") for s in shipped.sets if s.seeded_public_key]
    mean = f"Against Rainbow as it ships, the geometric mean would be {main.mean(shipped):.1f}."
    slow = f"Its verification under a seeded key takes {span(seeded or [0])} times our cycles."
    return f"{mean}\n{slow}" if seeded else mean


def _by_set(sets: Iterable[Scheme], columns: Mapping[str, Callable[[Scheme], str]]) -> str:
    rows = ([f"`{s.name}`", *(cell(s) for cell in columns.values())] for s in sets)
    return pages.table(["Set", *columns], rows)


def _distinct(run: Run) -> list[Scheme]:
    """Round 2 and two variants of MQ-Sign-RR differ too little from their siblings for a row."""
    return [s for s in run.sets if "-r2-" not in s.name and s.variant not in ("rrm", "rro")]


def _like_for_like(run: Run, sets: Iterable[Scheme]) -> str:
    def column(operation: str) -> Callable[[Scheme], str]:
        return lambda s: f"{run.thousands(s, operation)} ({run.ratio(s, operation):.2f})"

    return _by_set(sets, {title: column(operation) for operation, title in OPERATIONS.items()})


def _other_backends(runs: Mapping[str, Run]) -> str:
    tables = [
        f"`{backend}`:\n\n" + _like_for_like(run, _distinct(run))
        for backend, run in runs.items()
        if backend != MAIN
    ]
    return "\n".join(tables) or "No other back end was timed."


def _cycles(run: Run, titles: Mapping[str, str]) -> dict[str, Callable[[Scheme], str]]:
    def column(operation: str) -> Callable[[Scheme], str]:
        return lambda s: run.thousands(s, operation)

    return {title: column(operation) for operation, title in titles.items()}


def _reading(run: Run, sets: Iterable[Scheme]) -> str:
    def column(operation: str) -> Callable[[Scheme], str]:
        return lambda s: figure(run.over_reading(s, operation))

    columns = {
        "Key generation, over both keys": column("keygen"),
        "Signing, over the secret key": column("sign"),
        "Verification, over the public key": column("verify"),
        "The same in a batch": column("verify-batch"),
    }
    return _by_set(sets, columns)


def _prepared(run: Run, sets: Iterable[Scheme]) -> str:
    titles = {
        "sign": "Signing",
        "sign-prepared": "Signing, prepared",
        "verify": "Verification",
        "verify-prepared": "Verification, prepared",
        "verify-batch": "In a batch",
    }
    return _by_set(sets, _cycles(run, titles))


def _solvers(run: Run, sets: Iterable[Scheme]) -> str:
    titles = {
        "sign": "`gauss`",
        "sign-bmi1": "`bmi1`",
        "sign-bmi2": "`bmi2`",
        "offline": "Offline",
        "online": "Online",
    }
    token = {"Token, bytes": lambda s: f"{run.ours[s.name, 'online'].token_bytes:,}"}
    return _by_set(sets, _cycles(run, titles) | token)


def blocks(runs: Mapping[str, Run], shipped: Run | None) -> dict[str, str]:
    """The text between each pair of markers. `runs` is by back end, and must have the main one."""
    main = runs[MAIN]
    distinct = _distinct(main)
    whole = [s for s in distinct if not s.seeded_public_key]
    return {
        "shipped": _shipped(main, shipped),
        "like-for-like": _like_for_like(main, main.sets),
        "other-back-ends": _other_backends(runs),
        "reading": _reading(main, whole),
        "prepared": _prepared(main, (s for s in distinct if s.seeded_secret_key)),
        "solvers": _solvers(main, whole),
    }
