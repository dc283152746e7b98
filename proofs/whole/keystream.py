"""What stands in for our own AES in the proof of an operation. vaes.py proves it of the code."""

from itertools import combinations

from oilproof.proofs.binary.memory import overlap
from oilproof.proofs.binary.values import Cells, Stop
from oilproof.proofs.whole import vaes
from oilproof.proofs.whole.process import Process
from oilproof.proofs.whole.symbols import BLOCK


class Keystream:
    """The state of one path. The rounds and the length of each run are noted in `runs`.

    `is_own` says whether the back end and the CPU have a keystream, once the code has asked.
    """

    def __init__(self, process: Process, runs: set[tuple[int, int]]) -> None:
        self._symbols, self._runs = process.symbols, runs
        self._keys: dict[bytes, Cells] = {}
        self._function = process.function("keystream", self._run)
        self.is_own: bool | None = None

    def address(self, p: Process) -> int:
        """What `oilproof_keystream_of` gives. Each answer gets a path."""
        if self.is_own is None:
            self.is_own = not p.path.choose("libcrypto makes the keystream")
        return self._function * self.is_own

    def _buffers(self, p: Process, first: int, *buffers: tuple[int, bool]) -> list[Cells]:
        """The arguments from this one on: each has a length, and a flag if it is written."""
        spans = [(p.argument(index), length) for index, (length, _) in enumerate(buffers, first)]
        if not self.is_own or any(overlap(*a, *b) for a, b in combinations(spans, 2)):
            raise Stop("our AES is called without its instructions, or on buffers that overlap")
        p.uses_stack(vaes.STACK_BYTES)
        return [p.memory.view(*span, own[1]) for span, own in zip(spans, buffers, strict=True)]

    def schedule(self, p: Process) -> None:
        if (rounds := p.number(0)) not in vaes.KEY_BYTES:
            raise Stop(f"AES with {rounds} rounds")
        length, symbols = (rounds + 1) * BLOCK, self._symbols
        schedule, key = self._buffers(p, 1, (length, True), (vaes.KEY_BYTES[rounds], False))
        schedule[:] = symbols.fresh(("round keys", symbols.name(key)), length)
        self._keys[schedule.tobytes()] = symbols.to_elements(key)
        self._runs.add((rounds, 0))

    def _run(self, p: Process) -> None:
        rounds, length, symbols = p.number(0), p.number(1), self._symbols
        if length % BLOCK or not 0 < length <= vaes.LONGEST_RUN:
            raise Stop(f"a run of {length} bytes of keystream")
        sizes = (length, True), ((rounds + 1) * BLOCK, False), (BLOCK, True)
        out, schedule, counter = self._buffers(p, 2, *sizes)
        if (key := self._keys.get(schedule.tobytes())) is None:
            raise Stop("a keystream is given round keys that were not made for it")
        first = symbols.to_elements(counter)
        out[:] = symbols.bytes_from(symbols.keystream(key, first), length)
        counter[:] = symbols.bytes_from(symbols.successor(first, length // BLOCK), BLOCK)
        self._runs.add((rounds, length))
