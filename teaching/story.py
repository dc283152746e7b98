"""The key pair and the signature that a lesson tells of, and the way to draw their parts.

Every number comes from the specification: from its keys, and from the trace that its signer keeps.
"""

from dataclasses import dataclass, replace

from oilproof.drbg import Random
from oilproof.spec import Specification, Trace
from oilproof.spec.algebra import Matrix, Vector
from oilproof.teaching.lesson import LARGEST_SHOWN, Grid, Group, grid, halves, variables

# How many messages a toy set signs in search of one that shows every kind of step.
MOST_MESSAGES = 3000

# Over a larger field, a retry is too rare to wait for.
LARGEST_FIELD = 1024


@dataclass(frozen=True)
class Axis:
    """What some rows or columns stand for: `letter` with a number that counts from `start`."""

    letter: str
    groups: list[Group]
    start: int = 0

    @property
    def labels(self) -> tuple[str, ...]:
        count = sum(size for _, size in self.groups)
        return tuple(f"{self.letter}{self.start + i}" for i in range(count))

    @property
    def span(self) -> str:
        """Such as "z0 to z5"."""
        first, *rest = self.labels
        return f"{first} {'to' if len(rest) > 1 else 'and'} {rest[-1]}" if rest else first

    def plain(self, letter: str | None = None) -> "Axis":
        """The same cuts, in a matrix whose blocks are neither oil nor vinegar."""
        groups = [("plain", size) for _, size in self.groups]
        return Axis(letter or self.letter, groups, self.start)

    def halved(self) -> "Axis":
        return replace(self, groups=halves(len(self.labels)))

    def half(self, which: int) -> "Axis":
        first, second = halves(len(self.labels))
        return Axis(self.letter, [(first, second)[which]], self.start + which * first[1])


@dataclass(frozen=True)
class Layer:
    """`mark` follows the names of its matrices and vectors. `form` cuts its equations."""

    mark: str
    equations: Axis
    oil: Axis
    form: Axis


class Story:
    def __init__(self, spec: Specification, rng: Random, solver: str) -> None:
        spec.scheme.depth(solver)
        self.spec, self.scheme, self.solver = spec, spec.scheme, solver
        self.small = self.scheme.n <= LARGEST_SHOWN
        self.layered = len(self.scheme.oil) > 1
        self.pk, sk = spec.keygen(rng)
        self.key, self.P = spec.secret_key(sk), spec.public_map(self.pk)
        self.mixed = not self.key.S.matrix.is_one()
        for count in range(1, MOST_MESSAGES + 1):
            self.message = f"message {count}".encode()
            self.trace = spec.trace(sk, self.message, rng, solver)
            if (
                not self.small
                or self.scheme.q > LARGEST_FIELD
                or self._shows_everything(self.trace)
            ):
                break
        self.signed = spec.join(self.trace.signature, self.trace.salt)

        s = self.scheme
        self.z = Axis("z", variables(s.vinegar, s.oil))
        self.u, self.w = Axis("z", self.z.groups[:1]), Axis("w", [("plain", s.n)])
        self.equations = Axis("#", [("plain", size) for size in s.oil])
        self.public = Axis("#", [("plain", s.m)])
        self.layers = [self._layer(i, each) for i, each in enumerate(self.key.central.layers, 1)]

    def _layer(self, number: int, equations: range) -> Layer:
        """To a layer, the oil of those before it is vinegar, and that of later ones is nothing."""
        known, size = self.scheme.vinegar + equations.start, len(equations)
        later = [("plain", self.scheme.o - equations.stop)] * (equations.stop < self.scheme.o)
        return Layer(
            str(number) if self.layered else "",
            Axis("#", [("plain", size)], equations.start),
            Axis("z", [("oil", size)], known),
            Axis("z", variables(known, size) + later),
        )

    def _shows_everything(self, trace: Trace) -> bool:
        """Whether each layer was rejected once, and the last has a Schur complement if it can."""
        last = trace.tries[-1].systems[-1]
        rejected = {len(each.systems) for each in trace.tries[:-1]}
        has_blocks = last.matrix.nrows() % 2 or last.schur_complement is not None
        return len(rejected) == len(self.scheme.oil) and bool(has_blocks)

    def vector(self, name: str, value: Vector, entries: Axis) -> Grid:
        return self.matrix(name, value, None, entries)

    def matrix(self, name: str, value: Matrix, rows: Axis | None, columns: Axis) -> Grid:
        number, largest = self.spec.codec.elements.index, LARGEST_SHOWN if self.small else 0
        drawn = grid(name, value, columns.groups, rows.groups if rows else None, number, largest)
        if not drawn.entries:
            return drawn
        return replace(drawn, row_labels=rows.labels if rows else (), column_labels=columns.labels)
