"""Looks for an input on which the real library and real Cryptol disagree.

The library runs in a child process (replay.py). The inputs are seeded, and aim at rare cases.
"""

import atexit
import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from random import Random
from typing import Protocol

import numpy as np

from oilproof.cryptol import Session
from oilproof.proofs.binary import frames, matrices, tables
from oilproof.proofs.binary.image import Image
from oilproof.proofs.binary.values import Cells
from oilproof.proofs.contracts import Contract, Part
from oilproof.proofs.model.quick import quick_session

# Cryptol reads about this many bytes of input for one search, in at most so many trials.
_BUDGET_BYTES = 400_000
_TRIALS = 24
_SECONDS = 120


class Specification(Protocol):
    """What the search needs of the specification of any field."""

    folder: Path

    def multiplier(self, backend: str) -> list[int]: ...


def _random(rng: Random, rows: Cells) -> None:
    rows[:] = np.frombuffer(rng.randbytes(rows.size), np.uint8).reshape(rows.shape)


def _antidiagonal(rng: Random, rows: Cells) -> None:
    count, width = rows.shape
    for index, row in enumerate(rows):
        row[width - 1 - index * width // count] = 1


def _lonely(rng: Random, rows: Cells) -> None:
    for row in rows:
        row[rng.randrange(len(row))] = rng.randrange(1, 256)


def _sparse(rng: Random, rows: Cells) -> None:
    _random(rng, rows)
    rows *= np.frombuffer(rng.randbytes(rows.size), np.uint8).reshape(rows.shape) < 64


_SHAPES: tuple[Callable[[Random, Cells], None], ...] = (_random, _antidiagonal, _lonely, _sparse)


def trials(contract: Contract, count: int) -> Iterator[list[Cells]]:
    """Each buffer's contents, with scalars for multipliers. Each shape is first tried alone."""
    rng = Random(contract.name)
    for trial in range(count):
        arguments = [np.zeros(buffer.input_bytes, np.int64) for buffer in contract.buffers]
        for rows in frames.input_rows(contract, arguments):
            if rows.size:
                (_SHAPES[trial] if trial < len(_SHAPES) else rng.choice(_SHAPES))(rng, rows)
        yield arguments


def _bytes(cells: Cells) -> bytes:
    return cells.astype(np.uint8).tobytes()


def _cells(data: bytes) -> Cells:
    return np.frombuffer(data, np.uint8).astype(np.int64)


def contents(
    specification: Specification, contract: Contract, arguments: list[Cells]
) -> list[Cells]:
    """The buffers of a trial, with the multipliers that Cryptol gives for its scalars."""
    filled = []
    for buffer, cells in zip(contract.buffers, arguments, strict=True):
        if buffer.multipliers:
            numbers = specification.multiplier(buffer.multipliers)
            cells = np.stack([_cells(tables.entries(n))[cells] for n in numbers], axis=1).ravel()
        filled.append(cells.copy())
    return filled


def replay(
    image: Image, contract: Contract, starts: list[list[Cells]]
) -> list[tuple[int, list[str]]] | None:
    """The flag and the buffers after each trial, or None if the library does not run here."""
    request = {
        "library": str(image.path.absolute()),
        "symbol": contract.symbol,
        "sizes": [size for _, size in contract.sizes],
        "trials": [[_bytes(cells).hex() for cells in start] for start in starts],
    }
    command = [sys.executable, "-I", str(Path(__file__).with_name("replay.py"))]
    try:
        done = subprocess.run(
            command, input=json.dumps(request).encode(), capture_output=True, timeout=_SECONDS
        )
        return None if done.returncode else list(json.loads(done.stdout))
    except (subprocess.TimeoutExpired, ValueError):
        return None


@cache
def _evaluator(field: str, folder: Path) -> Session:
    session = quick_session(field, folder)
    atexit.register(session.close)
    return session


def search(image: Image, specification: Specification, contract: Contract) -> tuple[bool, str]:
    """Whether a counterexample was replayed, and a line on what happened, before its matrices."""
    size = sum(buffer.input_bytes for buffer in contract.inputs)
    if size > _BUDGET_BYTES:
        return False, "the inputs are too large to search for a counterexample"
    tried = list(trials(contract, min(_TRIALS, _BUDGET_BYTES // size)))
    starts = [contents(specification, contract, arguments) for arguments in tried]
    if (replays := replay(image, contract, starts)) is None:
        return False, "this machine cannot run the code, to look for a counterexample"
    ends = np.cumsum([part.count * part.width for _, part in contract.results])
    cryptol = _evaluator(contract.field, specification.folder)
    for arguments, wanted, (flag, after) in zip(tried, starts, replays, strict=True):
        pairs = zip(contract.buffers, arguments, strict=True)
        inputs = {buffer.name: _bytes(cells) for buffer, cells in pairs if buffer.read}
        value = _cells(cryptol.call(contract.expression, list(inputs.values())))
        frames.deliver(contract, wanted, np.split(value, ends))
        found = [_cells(bytes.fromhex(data)) for data in after]
        if place := frames.difference(contract, found, wanted, (flag, int(value[-1]))):
            got, due = flag, value[-1]
            if place.buffer != frames.FLAG:
                got, due = (cells[place.buffer][place.offset] for cells in (found, wanted))
            outcome = f"{place.name} is {got:#04x} in the library and {due:#04x} in Cryptol"
            shown = [*_inputs(contract, arguments), *_outputs(contract, place, found, wanted)]
            return True, "\n".join([f"counterexample: {outcome}", *shown])
    return False, f"none of {len(tried)} trials is a counterexample"


def _label(buffer: str, part: Part) -> str:
    return f"`{buffer}`" if part.name == buffer else f"{part.name} in `{buffer}`"


def _inputs(contract: Contract, arguments: list[Cells]) -> Iterator[str]:
    for buffer, cells in zip(contract.buffers, arguments, strict=True):
        for part in buffer.inputs:
            if (rows := frames.rows_of(part, cells)).size:
                yield from matrices.block(f"given {_label(buffer.name, part)}", rows)


def _outputs(
    contract: Contract, place: frames.Difference, found: list[Cells], wanted: list[Cells]
) -> Iterator[str]:
    """The part that holds the wrong byte, or its whole buffer if the byte was to be left alone."""
    if place.buffer == frames.FLAG:
        return
    buffer = contract.buffers[place.buffer]
    parts = (*buffer.results, Part(buffer.name, (), buffer.length, 0, buffer.length))
    part = next(p for p in parts if frames.within([p], buffer.length)[place.offset])
    got, due = (frames.rows_of(part, cells[place.buffer]) for cells in (found, wanted))
    yield from matrices.block(f"got {_label(buffer.name, part)}", got, due)
    yield from matrices.block(f"due {_label(buffer.name, part)}", due, got)
