"""What a contract is: a C function, its buffers, and the Cryptol function that it must equal."""

from dataclasses import dataclass
from math import prod

from oilproof.backends import BACKENDS

# In `Contract.body` this stands before each name that the Cryptol module defines.
MODULE_MARK = "$"


@dataclass(frozen=True)
class Part:
    """Rows of `width` bytes, `stride` bytes apart from `offset` on, as an array of this `shape`.

    If it is `unpacked`, each element has a byte, even over GF(16).
    """

    name: str
    shape: tuple[int, ...]
    width: int
    offset: int
    stride: int
    unpacked: bool = False

    @property
    def count(self) -> int:
        return prod(self.shape)

    @property
    def type(self) -> str:
        """Its Cryptol type. A row is one word, whose top byte has the lowest address."""
        return "".join(f"[{size}]" for size in (*self.shape, 8 * self.width))

    def starts(self) -> list[int]:
        """The offset of each row in the buffer."""
        return [self.offset + k * self.stride for k in range(self.count)]

    def slice(self, word: str) -> str:
        """The Cryptol expression that takes this part out of its buffer."""
        bits, step = 8 * self.width, 8 * self.stride
        if not self.count or not bits:
            return "zero"
        span = f"(take`{{{(self.count - 1) * step + bits}}} (drop`{{{8 * self.offset}}} {word}))"
        if not self.shape:
            return span
        if step > bits:
            return f"$strided`{{{self.count - 1}, {bits}, {step - bits}}} {span}"
        if step < bits:
            return f"$windows`{{{self.count}, {bits}, {step}}} {span}"
        rows = f"split`{{{self.count}, {bits}}} {span}"
        return (
            rows if len(self.shape) == 1 else f"split`{{{self.shape[0]}, {self.shape[1]}}} ({rows})"
        )


@dataclass(frozen=True)
class Buffer:
    """One pointer argument: `length` bytes of any alignment, which overlap no other buffer.

    `inputs` is what the Cryptol reads of it, and `results` what the Cryptol says it holds
    afterwards. Its other bytes must keep their values if `keeps_rest`, and are unspecified if not.
    A buffer that is not `read` may start uninitialised.

    If `multipliers` names a back end, the buffer holds that back end's multipliers of some scalars,
    and the Cryptol reads the scalars, one byte each.
    """

    name: str
    length: int
    inputs: tuple[Part, ...] = ()
    results: tuple[Part, ...] = ()
    scratch: bool = False
    keeps_rest: bool = True
    multipliers: str | None = None

    @property
    def read(self) -> bool:
        return bool(self.inputs)

    @property
    def written(self) -> bool:
        return bool(self.results) or self.scratch

    @property
    def input_bytes(self) -> int:
        """The length of the word that stands for this buffer in Cryptol."""
        each = BACKENDS[self.multipliers].multiplier_bytes if self.multipliers else 1
        return self.length // each


@dataclass(frozen=True)
class Contract:
    """`symbol(&sizes, buffers...)` computes `expression`, in the Cryptol module of `field`.

    `sizes` is the struct, member by member. `body` applies the contract's Cryptol to the parts of
    the buffers. `flag` says that the function returns a byte. `scheme` is the set that the instance
    was listed for, or empty. The call touches at most `stack` bytes below its caller's stack
    pointer, unless that is 0.
    """

    kernel: str
    backend: str
    field: str
    sizes: tuple[tuple[str, int], ...]
    buffers: tuple[Buffer, ...]
    body: str
    flag: bool = False
    scheme: str = ""
    stack: int = 0

    @property
    def symbol(self) -> str:
        return f"oilproof_{self.backend}_{self.kernel}"

    @property
    def name(self) -> str:
        """What is proved, whichever set it serves. Equal names are equal claims."""
        sizes = [f"{name}={value}" for name, value in self.sizes if name != "field"]
        return f"{self.symbol}({', '.join([self.field, *sizes])})"

    @property
    def inputs(self) -> tuple[Buffer, ...]:
        """The buffers that are the arguments of `expression`, in order."""
        return tuple(buffer for buffer in self.buffers if buffer.read)

    @property
    def results(self) -> tuple[tuple[Buffer, Part], ...]:
        """The components of the value of `expression`, in order, before the flag."""
        return tuple((buffer, part) for buffer in self.buffers for part in buffer.results)

    @property
    def result_types(self) -> tuple[str, ...]:
        """The types of the components. With one component the value is no tuple."""
        return (*(part.type for _, part in self.results), *(["[8]"] if self.flag else []))

    @property
    def expression(self) -> str:
        """One line of Cryptol: a function of one word for each of `inputs`."""
        words = " ".join(f"({b.name}_bytes : [{8 * b.input_bytes}])" for b in self.inputs)
        parts = "; ".join(
            f"{part.name} = ({part.slice(f'{buffer.name}_bytes')}) : {part.type}"
            for buffer in self.inputs
            for part in buffer.inputs
        )
        value = f"(({self.body}) : ({', '.join(self.result_types)}))"
        return f"(\\{words} -> ({value} where {parts}))".replace(MODULE_MARK, "")
