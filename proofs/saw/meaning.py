"""What a contract says of memory, as Cryptol functions from its input words to each output."""

import re
from collections.abc import Sequence
from math import gcd
from pathlib import Path

from oilproof.backends import BACKENDS
from oilproof.proofs.contracts import Buffer, Contract, Part
from oilproof.proofs.contracts.records import MODULE_MARK
from oilproof.proofs.saw.steps import Claim, label

# The buffers and parts that hold a key, whose rows the C only hands to leaves.
_KEYS = {"map", "band", "central", "blocks", "second_f5", "second_f6"}
# The buffers that hold the scalars of key derivation, whose proofs leave both mirrors opaque.
_FACTORS = {"o", "t"}


def _kind(buffer: Buffer, tables: str) -> str:
    """The memory specification of a buffer. `tables` names the function that makes multipliers."""
    if buffer.multipliers:
        return f"multipliers_of {tables} {buffer.length} {8 * buffer.input_bytes}"
    kinds = ("scratch", "writes"), ("reads", "updates")
    return f"{kinds[buffer.read][bool(buffer.results)]} {8 * buffer.length}"


def _read(part: Part, buffer: Buffer) -> str:
    """The part, out of the little-endian word that holds its buffer."""
    if not part.count * part.width:
        return "zero"
    offset = buffer.input_bytes - part.starts()[-1] - part.width
    each = Part(part.name, (part.count,), part.width, offset, part.stride)
    reader = "read_rows" if _KEYS & {buffer.name, part.name} and not buffer.written else "read"
    if buffer.name in _FACTORS:
        reader = "read_plainly"
    rows = f"Memory::{reader} ({each.slice(f'{buffer.name}_word')})"
    if len(part.shape) == 2:
        return f"split`{{{part.shape[0]}, {part.shape[1]}}} ({rows})"
    return rows if part.shape else f"({rows}) @ 0"


def grouped(array: str, count: int) -> str:
    """An array of words, with each `count` of them as one."""
    return f"map Memory::whole (groupBy`{{{count}}} ({array}))"


def _write(buffer: Buffer, values: list[str], unit: int, group: int) -> str:
    """What the buffer holds when its results have these values, as an array of words."""
    results = [(p, v) for p, v in zip(buffer.results, values, strict=True) if p.count * p.width]
    if sum(part.count * part.width for part, _ in results) != buffer.length:
        raise NotImplementedError(f"the results do not fill {buffer.name}")
    unit = gcd(unit, *(part.width for part, _ in results))
    array = " # ".join(
        f"Memory::write`{{{part.width // unit}, {8 * unit}, {part.count}}} "
        + (f"[{value}]", value, f"(join {value})")[len(part.shape)]
        for part, value in results
    )
    taken = max(k for k in range(1, group + 1) if buffer.length // unit % k == 0)
    return array if taken == 1 else grouped(array, taken)


def as_listed(
    contract: Contract, name: str = "", unit: int = 0, group: int = 1, piece: int = 0
) -> Claim:
    """The contract's own Cryptol, between the words of its buffers.

    Outputs are compared a row at a time, or in pieces of `unit` bytes if that is less. SAW
    pays for each of those, here and at each call, so up to `group` of them may make one word.
    A long input is held in pieces, of `piece` bits if that is given.
    """
    inputs = " ".join(f"({b.name}_word : [{8 * b.input_bytes}])" for b in contract.inputs)
    count = len(contract.result_types)
    values = iter([f"value.{k}" for k in range(count)] if count > 1 else ["value"])
    outputs = [
        _write(b, [next(values) for _ in b.results], unit, group)
        for b in contract.buffers
        if b.results
    ]
    definitions = [f"value = ({contract.body}) : ({', '.join(contract.result_types)})"]
    definitions += [
        f"{part.name} = ({_read(part, buffer)}) : {part.type}"
        for buffer in contract.inputs
        for part in buffer.inputs
    ]
    lines = "".join(f"\n    {definition}" for definition in definitions)
    functions = [f"\\{inputs} ->\n  ({each} where{lines})" for each in (*outputs, *values)]
    functions = [text.replace(MODULE_MARK, "K::") for text in functions]
    stated = [f"K::{name}" for name in re.findall(r"\bop_\w+", contract.body)]
    name = name or label(contract)
    buffers = [_kind(buffer, f"{name}_tables") for buffer in contract.buffers]
    helpers = [
        (f"{name}_tables", f"Multipliers::tables`{{{buffer.input_bytes}}}")
        for buffer in contract.buffers
        if buffer.multipliers
    ]
    return Claim(contract, name, functions, buffers, stated, helpers).in_pieces(piece=piece)


def table_bits(call: Contract) -> int:
    return 8 * BACKENDS[call.backend].multiplier_bytes


def words(name: str, count: int, width: int, stride: int) -> str:
    """The rows in the word of this name, the last first."""
    if stride < width:
        return f"Memory::overlapping`{{{count}, {8 * width}, {8 * stride}}} {name}"
    return f"Memory::spaced`{{{count}, {8 * width}, {8 * (stride - width)}}} {name}"


def runs(use: str, count: int, length: int, stride: int) -> str:
    """A buffer of which only so many runs of `length` bytes count."""
    offsets = [k * stride for k in range(count)]
    return f"{use} {offsets[-1] + length} {offsets} {8 * length}"


def on_words(call: Contract, buffers: Sequence[tuple[str, str, int]], *results: str) -> Claim:
    """A lemma in terms of whole buffers, each of which is given by its kind, name and bits."""
    inputs = [f"({name} : [{bits}])" for use, name, bits in buffers if use in ("reads", "updates")]
    functions = [f"\\{' '.join(inputs)} ->\n  {result}" for result in results]
    return Claim(call, label(call), functions, [f"{use} {bits}" for use, _, bits in buffers])


def uncommented(path: Path) -> str:
    """A file of C, Cryptol or SAWScript, without its comments."""
    return re.sub(r"/\*.*?\*/|//[^\n]*", "", path.read_text(), flags=re.DOTALL)
