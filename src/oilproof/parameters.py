"""The parameter sets of spec/parameters.toml, and every size that follows from a row.

This module needs only the standard library: the build of the C library reads it too.

>>> scheme = find("UOV-R2-ip-classic")
>>> scheme.n, scheme.m, scheme.public_key_bytes, scheme.solvers
(112, 44, 278432, ('gauss', 'bmi1', 'bmi2'))
"""

import difflib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from oilproof import rows
from oilproof.errors import BadInput, UnknownScheme, Unsupported, located

TABLE = Path(__file__).with_name("parameters.toml")

FIELD_ORDERS = rows.FIELD_ORDERS
BINARY_FIELDS = tuple(field for field, order in FIELD_ORDERS.items() if order % 2 == 0)

# The bits that hold one element.
FIELD_BITS = {field: (order - 1).bit_length() for field, order in FIELD_ORDERS.items()}

# A solver's position here is its depth of block inversion.
SOLVERS = ("gauss", "bmi1", "bmi2")

SEED_BYTES = 32


def triangle(side: int) -> int:
    """The number of entries of an upper triangular matrix."""
    return side * (side + 1) // 2


@dataclass(frozen=True)
class Scheme:
    """One parameter set. The head of the table explains the fields."""

    name: str
    family: str
    format: str
    field: str
    vinegar: int
    oil: tuple[int, ...]
    hash: str
    level: int
    status: str
    attack: str
    variant: str = "classic"
    minus: int = 0

    def __post_init__(self) -> None:
        if obstacle := next(rows.obstacles(self), None):
            raise BadInput(f"{self.name}: {obstacle}")

    @property
    def q(self) -> int:
        """The order of the field."""
        return rows.field_order(self.field)

    @property
    def p(self) -> int:
        """The characteristic of the field."""
        return rows.least_prime(self.q)

    @property
    def degree(self) -> int:
        """The e with q = p^e."""
        return next(e for e in range(1, 33) if self.p**e == self.q)

    @property
    def built_in(self) -> bool:
        """Whether this is a set of the table, which the C library has too."""
        return self in _table()

    @property
    def o(self) -> int:
        """The number of oil variables, over all layers."""
        return sum(self.oil)

    @property
    def n(self) -> int:
        """The number of variables."""
        return self.vinegar + self.o

    @property
    def m(self) -> int:
        """The number of public equations."""
        return self.o - self.minus

    @property
    def sizes(self) -> dict[str, object]:
        """The sizes, as a report cites them."""
        return {"q": self.q, "n": self.n, "m": self.m, "vinegar": self.vinegar, "oil": [*self.oil]}

    @property
    def seeded_public_key(self) -> bool:
        """Whether most of the public key is stored as a seed."""
        return self.variant in ("pkc", "pkc-skc", "circumzenithal", "compressed")

    @property
    def seeded_secret_key(self) -> bool:
        """Whether the secret key is stored as seeds alone."""
        return self.variant in ("pkc-skc", "compressed") or self.format == "plain"

    @property
    def prepared(self) -> "Scheme | None":
        """The set that holds these keys with no seed left to grow, if the table has it."""
        if not self.seeded_public_key:
            return self
        classic = replace(self, name=self.name.replace(self.variant, "classic"), variant="classic")
        return classic if classic.built_in else None

    @property
    def lead(self) -> int:
        """The side of the top-left block that every solver must find invertible; 0 for none."""
        return self.o // 2 if self.family == "mqsign" else 0

    @property
    def solvers(self) -> tuple[str, ...]:
        """The solvers that the sizes allow. The first is the default."""
        if self.family == "circulant":
            return SOLVERS[:1]
        return tuple(
            name
            for depth, name in enumerate(SOLVERS)
            if all(size % 2**depth == 0 for size in self.oil)
        )

    def depth(self, solver: str) -> int:
        """The depth of block inversion of a solver that this set allows."""
        if solver not in SOLVERS:
            raise BadInput(f"unknown solver {solver!r}: choose from {', '.join(SOLVERS)}")
        depth = SOLVERS.index(solver)
        if self.family == "circulant" and depth:
            raise Unsupported(f"{self.name} inverts a polynomial, so it cannot use {solver}")
        if solver not in self.solvers:
            sizes = " and ".join(map(str, self.oil))
            raise Unsupported(
                f"{solver} needs layers whose size is a multiple of {2**depth}, "
                f"but {self.name} has {sizes}"
            )
        return depth

    def eliminated(self, precompute: bool) -> range:
        """The layers in which elimination has the last word on what another solver rejects.

        In Rainbow's format layer 2 keeps its vinegar for each salt, and plain signing draws both
        from one stream. So a solver that rejected more there would sign with a vinegar that another
        had used, or had published as its salt.
        """
        return range(1 if precompute else 0, len(self.oil) if self.format == "rainbow" else 0)

    def packed(self, elements: int) -> int:
        """The bytes that hold so many field elements."""
        return -(-elements * (self.q - 1).bit_length() // 8)

    @property
    def salt_bytes(self) -> int:
        return 32 if self.format == "mqsign" else 16

    @property
    def key_hash_bytes(self) -> int:
        """The length of the public key's hash, which ends both keys of MQ-Sign RR."""
        return 64 if self.variant in ("rr", "rrm") else 0

    @property
    def signature_bytes(self) -> int:
        return self.packed(self.n) + self.salt_bytes

    @property
    def central_elements(self) -> int:
        """The number of stored coefficients of the central map."""
        v, total = self.vinegar, 0
        if self.family == "circulant":
            return self.o * (triangle(v) + v + 1) + (v + 1) * self.o
        if self.variant == "lr":
            return v * v + v * self.o * self.o
        for oil in self.oil:
            total += oil * (triangle(v) + v * oil)
            v += oil
        return total

    @property
    def map_elements(self) -> int:
        """The number of stored entries of the secret linear or affine maps."""
        if self.family == "circulant":
            return self.o * (self.o + 1) + self.n * (self.n + 1)
        between_layers = self.oil[0] * sum(self.oil[1:])
        return self.vinegar * self.o + 2 * between_layers

    @property
    def public_key_bytes(self) -> int:
        whole = self.m * triangle(self.n)
        if self.seeded_public_key:
            seed = 16 if self.format == "uov" else SEED_BYTES
            return seed + self.packed(whole - self.central_elements)
        return self.packed(whole) + self._trailer_bytes

    @property
    def secret_key_bytes(self) -> int:
        if self.seeded_secret_key:
            return SEED_BYTES * (2 if self.format == "rainbow" else 1)
        stored = self.packed(self.map_elements + self.central_elements)
        return SEED_BYTES + stored + self._trailer_bytes

    @property
    def _trailer_bytes(self) -> int:
        return self.key_hash_bytes + 1 if self.format == "mqsign" else 0

    @property
    def algname(self) -> str:
        """The name at the head of a NIST .rsp file."""
        if self.format == "uov":
            return f"OV({self.q},{self.n},{self.m})-{self.variant}"
        sizes = ",".join(map(str, (self.q, self.vinegar, *self.oil)))
        if self.format == "mqsign":
            return f"MQ{'LR' if self.variant == 'lr' else 'RR'}({sizes})"
        if self.format == "circulant":
            return f"CIRCULANT({sizes},{self.minus})"
        return f"{self.family.upper()}({sizes}) - {self.variant}"

    def check_key(self, kind: str, length: int) -> None:
        """Refuse a "public" or "secret" key of the wrong length, naming the sets it would fit."""
        size = f"{kind}_key_bytes"
        if length == getattr(self, size):
            return
        fits = [other.name for other in schemes() if getattr(other, size) == length]
        hint = f"; that size fits {', '.join(fits)}" if fits else ""
        raise BadInput(
            f"a {kind} key of {self.name} has {getattr(self, size)} bytes, not {length}{hint}"
        )


_own: list[Scheme] = []


def schemes() -> tuple[Scheme, ...]:
    """Every parameter set, in the table's order, and then those of `extended`."""
    return (*_table(), *_own)


@cache
def _table() -> tuple[Scheme, ...]:
    found = []
    for place, members in rows.read(TABLE, {}):
        with located(place):
            found.append(Scheme(**{"format": members["family"]} | members))
            if reason := next(rows.beyond_c(found[-1]), None):
                raise BadInput(f"{found[-1].name}: {reason}")
    return tuple(found)


@contextmanager
def extended(path: Path | str) -> Iterator[tuple[Scheme, ...]]:
    """A context in which `find` also knows the sets of this file. It gives those that are new."""
    known, new = {scheme.name.lower(): scheme for scheme in schemes()}, []
    for place, members in rows.read(Path(path), rows.OWN_DEFAULTS):
        with located(place):
            scheme = _in_any_format(members)
            if scheme.name.lower() not in known:
                new.append(scheme)
            elif scheme != known[scheme.name.lower()]:
                raise BadInput(f"another set already has the name {scheme.name}")
    _own.extend(new)
    try:
        yield tuple(new)
    finally:
        _own[:] = [scheme for scheme in _own if scheme not in new]


def _in_any_format(members: dict[str, Any]) -> Scheme:
    """A row that names no format gets its family's, or `plain` where that cannot hold it."""
    if "format" in members:
        return Scheme(**members)
    try:
        return Scheme(**members, format=members["family"])
    except BadInput:
        if members["variant"] != "classic" or members["family"] == "circulant":
            raise
    return Scheme(**members, format="plain")


def find(name: str | Scheme) -> Scheme:
    """The set of this name, in any letter case."""
    if isinstance(name, Scheme):
        return name
    by_name = {scheme.name.lower(): scheme for scheme in schemes()}
    wanted = name.strip().lower()
    if wanted in by_name:
        return by_name[wanted]
    words = set(wanted.split("-"))
    nearest = [known for known in by_name if words <= set(known.split("-"))]
    nearest = nearest[:6] or difflib.get_close_matches(wanted, by_name, n=4, cutoff=0.4)
    names = ", ".join(by_name[known].name for known in nearest)
    hint = f"nearest: {names}" if nearest else "`oilproof schemes` lists them"
    raise UnknownScheme(f"no parameter set is named {name[:80]!r}; {hint}")
