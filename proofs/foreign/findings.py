"""What a function does beside its result: what it needs of its buffers, and what steers it."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Access:
    """The instruction `at` touches `size` bytes from `offset` on, in a buffer of some `length`."""

    at: int
    buffer: str
    offset: int
    size: int
    length: int
    writing: bool = False

    @property
    def beyond(self) -> int:
        """How many bytes past the end it reaches, or else minus how many before the start."""
        return self.offset if self.offset < 0 else self.offset + self.size - self.length


@dataclass(frozen=True)
class Steering:
    """The instruction `at` is reached where each of the `guards` is 255, and depends on a cell.

    For an access, `offsets` has the offset in `region` for each value of the cell. A branch has
    none, and is taken where the cell is 255.
    """

    at: int
    cell: int
    guards: frozenset[int]
    region: str = ""
    offsets: tuple[int, ...] = ()


@dataclass
class Findings:
    """The furthest overrun of each buffer, an access for each alignment that it must have, and for
    each instruction the first time that each set of inputs steers it."""

    overruns: dict[tuple[str, bool, bool], Access] = field(default_factory=dict)
    aligned: dict[tuple[str, int, int], Access] = field(default_factory=dict)
    steered: dict[tuple[int, frozenset[int]], Steering] = field(default_factory=dict)
    allocates: bool = False

    def overrun(self, access: Access) -> None:
        key = access.buffer, access.writing, access.beyond < 0
        self.overruns[key] = max(
            self.overruns.get(key, access), access, key=lambda a: abs(a.beyond)
        )

    def align(self, access: Access) -> None:
        self.aligned.setdefault((access.buffer, access.size, access.offset % access.size), access)
