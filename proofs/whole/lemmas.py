"""Proves the functions of the scheme code that other proofs take by what they do."""

from collections.abc import Collection
from functools import cache, partial
from itertools import count

import numpy as np

from oilproof.backends import BACKENDS
from oilproof.proofs.binary.image import Image
from oilproof.proofs.binary.machine import RDI, RSP, Hook
from oilproof.proofs.binary.memory import STACK_BYTES, WORD, Value
from oilproof.proofs.binary.values import UNDEFINED, Cells, Stop, add_words
from oilproof.proofs.whole import instructions, vaes
from oilproof.proofs.whole.paths import Path, explore
from oilproof.proofs.whole.process import Process
from oilproof.proofs.whole.retries import FRAME_BYTES, MOST_TRIES
from oilproof.proofs.whole.symbols import BLOCK, Symbols

# The most stack in which `oilproof_count` may leave its counter.
COUNT_STACK_BYTES = 512


_State = tuple[list[Value], Cells]


class _Reached(Exception):
    """The loop has called its next try."""


class _Resuming(Process):
    """`called` is the state at the last call of a stand-in. The next starts from `resumed`."""

    called: _State
    resumed: _State | None = None

    def _stand_in(self, hook: Hook) -> int:
        frame = self.memory.view(pointer := self.stack_pointer(), STACK_BYTES - (pointer & WORD))
        if self.resumed:
            if self.resumed[0][RSP] != pointer:
                raise Stop("oilproof_retry calls its tries from frames of several sizes")
            (self.registers[:], frame[:]), self.resumed = self.resumed, None
        self.called = list(self.registers), frame.copy()
        return super()._stand_in(hook)


class Lemmas:
    """Each is proved once for a library. It gives the functions that it ran through."""

    def __init__(self, image: Image) -> None:
        self.image = image
        self._process = _Resuming(image, Symbols(8), instructions.MODELS)
        self.counts, self.chooses = cache(self._counts), cache(self._chooses)
        self.retries = cache(self._retries)
        self._schedule = cache(partial(vaes.prove_schedule, image))
        self._keystream = cache(partial(vaes.prove_keystream, image))

    def encrypts(self, backend: str, runs: Collection[tuple[int, int]]) -> frozenset[str]:
        """The back end's keystream is AES, in runs of these rounds and lengths."""
        ran, bits = frozenset[str](), BACKENDS[backend].vector_bits
        for rounds, length in sorted(runs) if bits else ():
            ran |= self._keystream(bits, rounds, length) if length else self._schedule(rounds)
        return ran

    def _run(self, symbol: str, *arguments: Value) -> Value:
        statics = self._process.memory.statics.copy()
        result = self._process.run(symbol, *arguments)
        if (self._process.memory.statics != statics).any():
            raise Stop(f"{symbol} writes a static variable")
        return result

    def _begin(self, path: Path) -> None:
        """A lemma holds whatever the static variables are."""
        self._process.begin(path)
        self._process.memory.statics[:] = UNDEFINED

    def _counts(self, blocks: int) -> frozenset[str]:
        """`oilproof_count` writes the successors of a counter of 128 bits, and keeps the last."""
        process = self._process
        process.ran.clear()
        start = process.symbols.fresh("counter", BLOCK)
        due = [start[::-1].tolist()]
        for _ in range(blocks):
            due.append(add_words(process.domain, due[-1], [1] + [0] * (BLOCK - 1))[0])
        counters = np.array(due)[:, ::-1]

        def run(path: Path) -> None:
            self._begin(path)
            out = process.region("`out`", np.full(blocks * BLOCK, UNDEFINED), True)
            last = process.region("`last`", start.copy(), True)
            self._run("oilproof_count", out.base, last.base, blocks)
            if (out.cells != counters[1:].ravel()).any() or (last.cells != counters[-1]).any():
                raise Stop("oilproof_count is not shown to add 1 to all 128 bits of the counter")
            if process.memory.soiled().stop > COUNT_STACK_BYTES:
                raise Stop("oilproof_count uses more stack than its callers allow")

        explore(run, f"with {blocks} blocks")
        return frozenset(process.ran)

    def _retries(self) -> frozenset[str]:
        """`oilproof_retry` tries each counter in turn, for any limit, until a try stops it.

        The paths of each turn start from the state in which the one before called its try.
        """
        process = self._process
        process.ran.clear()
        context = process.memory.opaque()
        states: dict[int, _State] = {}

        def run(turn: int, path: Path) -> None:
            self._begin(path)
            most, stopped = path.unknown("most", turn + 1, MOST_TRIES), bool(path.choose(""))
            counters = count(turn)

            def attempt(_: Process) -> Value:
                counter = next(counters)
                right = process.registers[RDI] == context and process.number(1, 4) == counter
                if not right or path.bounds(most)[0] <= counter or (counter > turn and stopped):
                    raise Stop("oilproof_retry does not try each counter in turn, up to its limit")
                if STACK_BYTES - (process.stack_pointer() & WORD) > FRAME_BYTES:
                    raise Stop("oilproof_retry uses more stack than its callers allow")
                if counter > turn:
                    raise _Reached
                return (int(stopped), 0, 0, 0, *[UNDEFINED] * 4)

            process.resumed = states.get(turn)
            function = process.function("attempt", attempt)
            try:
                result = self._run("oilproof_retry", process.value_of(most), function, context)
            except _Reached:
                if states.setdefault(turn + 1, process.called) is not process.called:
                    raise Stop("oilproof_retry reaches a try in several ways") from None
                return
            last = path.bounds(most)[1] == turn + 1
            if (
                next(counters) != turn + 1
                or result != stopped * (turn + 1)
                or not (stopped or last)
            ):
                raise Stop("oilproof_retry does not return the number of its tries")

        for turn in range(MOST_TRIES):
            explore(partial(run, turn), f"at turn {turn} of the loop")
        return frozenset(process.ran)

    def _chooses(self, backend: str) -> frozenset[str]:
        """A back end gets its own table and keystream, on a CPU that has every feature.

        On one that has none, there are only the tables that need none, and no keystream.
        """
        process, row = self._process, BACKENDS[backend]
        process.ran.clear()

        def own(name: str | None) -> dict[str, str]:
            """The symbol that each function of the choice gives for a back end."""
            bits = BACKENDS[name].vector_bits if name else 0
            return {
                "kernels": f"oilproof_{name}_kernels" if name else "",
                "keystream": vaes.keystream_symbol(bits) if bits else "",
            }

        plain = [name for name, each in BACKENDS.items() if not each.features]
        for features, able in ((255, list(BACKENDS)), (0, plain)):
            due = {row.number: backend if backend in able else None, 0: able[-1]}
            for number, name in (due | {len(BACKENDS) + 1: None, WORD >> 32: None}).items():
                for what, symbol in own(name).items():
                    process.begin(Path())
                    process.memory.statics[:] = features
                    address = symbol and process.memory.library.base + self.image.address(symbol)
                    if self._run(f"oilproof_{what}_of", number) != (address or 0):
                        raise Stop(
                            f"oilproof_{what}_of gives the wrong {what} for back end {number}"
                        )
        return frozenset(process.ran)
