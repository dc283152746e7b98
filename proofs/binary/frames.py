"""A contract's buffers as memory: at the entry to a proof, and at a call inside one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from oilproof.proofs.binary import x86
from oilproof.proofs.binary.machine import Hook, Machine
from oilproof.proofs.binary.memory import Region, Unaligned, overlap
from oilproof.proofs.binary.values import CELL, UNDEFINED, Cells, Stop
from oilproof.proofs.contracts import Contract, Part

# The place of the flag, where a buffer's index would be.
FLAG = -1

_MOST_PLACEMENTS = 512

# For the index of a buffer, an alignment and the buffer's address modulo that.
Placement = Mapping[int, tuple[int, int]]


def rows_of(part: Part, cells: Cells) -> Cells:
    """The rows of a part, in place."""
    if not part.count * part.width:
        return np.empty((part.count, part.width), np.int64)
    shape, strides = (part.count, part.width), (CELL * part.stride, CELL)
    return np.ndarray(shape, np.int64, cells, CELL * part.offset, strides)


def within(parts: Sequence[Part], length: int) -> Cells:
    """1 for each byte of a buffer that is in one of these parts, and 0 for the others."""
    marks = np.zeros(length, np.int64)
    for part in parts:
        rows_of(part, marks)[:] = 1
    return marks


def input_rows(contract: Contract, contents: Sequence[Cells]) -> list[Cells]:
    """The rows of each input part, from the contents of each buffer."""
    pairs = zip(contract.buffers, contents, strict=True)
    return [rows_of(part, cells) for buffer, cells in pairs for part in buffer.inputs]


def deliver(contract: Contract, contents: Sequence[Cells], results: Sequence[Cells]) -> None:
    """Makes the buffers what the contract says they are afterwards, given each result."""
    remaining = iter(results)
    for buffer, cells in zip(contract.buffers, contents, strict=True):
        if not buffer.keeps_rest:
            cells[:] = UNDEFINED
        for part in buffer.results:
            rows_of(part, cells)[:] = next(remaining).reshape(part.count, part.width)


def run(
    machine: Machine,
    contract: Contract,
    contents: Sequence[Cells],
    hooks: Mapping[str, Hook] | None = None,
    watch: Callable[[int], None] | None = None,
) -> int:
    """Calls the contract's function on buffers that it changes in place. Gives the flag's cell."""
    given = [cells.copy() for cells in contents]
    placements: list[Placement] = [{}]
    first: list[Cells] | None = None
    for placement in placements:
        own = [cells.copy() for cells in given] if first else contents
        regions = _regions(machine, contract, own, placement)
        try:
            result = machine.call(contract.symbol, [r.base for r in regions], regions, hooks, watch)
        except Unaligned as need:
            if need.region not in regions[1:] or len(placements) > _MOST_PLACEMENTS:
                raise
            region, index = need.region, regions.index(need.region) - 1
            residues = range(region.residue, need.alignment, region.alignment)
            placements += [{**placement, index: (need.alignment, each)} for each in residues]
            for cells, start in zip(own, given, strict=True):
                cells[:] = start
            continue
        x86.check_features(machine, contract.backend)
        outcome = [*own, np.array(machine.memory.split(result, 1))]
        # A byte is known only if it is the same wherever the buffers lie.
        for kept, found in zip(first := first or outcome, outcome, strict=True):
            kept[kept != found] = UNDEFINED
    assert first
    return int(first[-1][0])


def _regions(
    machine: Machine, contract: Contract, contents: Sequence[Cells], placement: Placement
) -> list[Region]:
    base = machine.memory.base
    struct = np.array([size for _, size in contract.sizes], np.uint64).view(np.uint8)
    regions = [Region("the sizes", base(0), struct.astype(np.int64), False, 8)]
    for index, (buffer, cells) in enumerate(zip(contract.buffers, contents, strict=True)):
        regions.append(region := Region(f"`{buffer.name}`", base(index + 1), cells, buffer.written))
        region.alignment, region.residue = placement.get(index, (1, 0))
    return regions


@dataclass(frozen=True)
class Difference:
    """The first byte at which the code's buffers are not the expected ones."""

    buffer: int
    offset: int
    name: str


def difference(
    contract: Contract, found: Sequence[Cells], expected: Sequence[Cells], flags: Sequence[int]
) -> Difference | None:
    """Compares every byte that the contract speaks of. `flags` are the found and the expected."""
    for index, buffer in enumerate(contract.buffers):
        if not buffer.written:
            continue
        matters = within(buffer.results, buffer.length) | buffer.keeps_rest
        wrong = matters & ((found[index] != expected[index]) | (found[index] < 0))
        if wrong.any():
            offset = int(wrong.argmax())
            return Difference(index, offset, f"byte {offset} of `{buffer.name}`")
    if contract.flag and (flags[0] != flags[1] or flags[0] < 0):
        return Difference(FLAG, 0, "the returned flag")
    return None


def passed(machine: Machine, callee: Contract) -> list[Cells]:
    """The buffers of a call that is being made, in place, if they meet the callee's contract."""
    spans = [("the sizes", machine.argument(0), 8 * len(callee.sizes), False)]
    for index, buffer in enumerate(callee.buffers, 1):
        spans.append((f"`{buffer.name}`", machine.argument(index), buffer.length, buffer.written))
    machine.memory.require_aligned(machine.argument(0), 8)
    for name, start, _, _ in spans:
        machine.memory.region(start, f"{name} of {callee.name} lies")
    # Buffers that are only read may overlap: the callee cannot tell.
    for (a, start, length, writes), (b, other, size, also) in combinations(spans, 2):
        if (writes or also) and overlap(start, length, other, size):
            raise Stop(f"{a} and {b} of {callee.name} overlap")
    return [machine.memory.view(*span[1:]) for span in spans[1:]]
