"""What a contract file says, at the sizes of one set."""

from dataclasses import dataclass, field

from oilproof.proofs.contracts import Part
from oilproof.proofs.foreign.layouts import Layout

# The arguments of a function that multiplies a matrix by a vector.
ROLES = ("out", "matrix", "bytes", "columns", "vector")

# The right-hand side of an inverter's equation.
IDENTITY = "I"

# An overrun of up to so many bytes is followed, and may be allowed.
MOST_PADDING = 1024


@dataclass(frozen=True)
class Buffer:
    """A pointer argument: `length` bytes that overlap no other buffer.

    If it is `written` but no `scratch`, only its results may change. With `tables`, the Cryptol for
    the table of an element `s`, it holds such a table in the place of each element. The rest is
    what the caller allows: an alignment, spare bytes at the end, and time that depends on it.
    """

    name: str
    length: int
    written: bool = False
    scratch: bool = False
    tables: str = ""
    align: int = 1
    padding: int = 0
    public: bool = False


@dataclass(frozen=True)
class Matrix:
    """A matrix or vector whose rows are the `part` of a buffer. A result `equals` some Cryptol."""

    buffer: str
    layout: Layout
    part: Part
    equals: str = ""


@dataclass(frozen=True)
class Call:
    """An argument is a number, or the name of a buffer."""

    symbol: str
    arguments: tuple[int | str, ...]


@dataclass(frozen=True)
class Equation:
    """`matrix` times `unknown` is `right`. The first call says whether the matrix is invertible,
    by returning `success` or `failure` in so many bytes."""

    matrix: str
    unknown: str
    right: str
    success: int = 1
    failure: int = 0
    size: int = 4


@dataclass(frozen=True)
class Contract:
    """After the calls each of `writes` equals its Cryptol, or else `solves` the equation."""

    name: str
    calls: tuple[Call, ...]
    buffers: tuple[Buffer, ...]
    reads: dict[str, Matrix] = field(default_factory=dict)
    writes: dict[str, Matrix] = field(default_factory=dict)
    solves: Equation | None = None


@dataclass(frozen=True)
class Product:
    """A function whose calls are to be lemmas. Its arguments are the `ROLES`."""

    call: Call
    tables: str = ""


@dataclass(frozen=True)
class Contracts:
    """A whole file. `name` stands in a report where a back end's would."""

    name: str
    functions: list[Contract]
    products: list[Product]
