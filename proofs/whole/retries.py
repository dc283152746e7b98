"""A call of `oilproof_retry`, by induction on its tries, in step with a `first` of the Cryptol.

The first try runs as it is. If it fails, the Cryptol must be at a search whose first try failed.
The state is then made *general*, to stand for the state before any later try:

- a byte that later tries change may be anything, unless it holds part of one of the first two
  values of an orbit of the Cryptol. It then holds that part at the try's own index;
- every other byte stays as it is.

One try runs from there, at an unknown index. The Cryptol's try at that index must end the same way.
If it fails, it must leave the general state of the next index, from which the code goes on as it
does after its last try. lemmas.py shows that the loop itself makes just these calls.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from oilproof.proofs.binary.memory import Region
from oilproof.proofs.binary.values import Cells, Stop
from oilproof.proofs.whole.evaluator import Lazy
from oilproof.proofs.whole.libcrypto import Libcrypto
from oilproof.proofs.whole.paths import Again, Amount
from oilproof.proofs.whole.process import Process
from oilproof.proofs.whole.specification import Specification, Step, Unfinished
from oilproof.proofs.whole.system import System

MOST_TRIES = 255

# The most stack that the loop itself takes.
FRAME_BYTES = 128


class Retries:
    """It learns what a function changes in a later try. The check of a try does not trust that."""

    def __init__(self, process: Process, specification: Specification) -> None:
        self._process, self._specification = process, specification
        # For a function: the offsets that it changes in each region, and under 0 its contexts.
        self._changing: dict[int, dict[int, set[int]]] = {}

    def call(self, crypto: Libcrypto, system: System, expected: Callable[[], object]) -> int:
        """`expected` runs the Cryptol of the operation, as far as the path allows."""
        process, specification = self._process, self._specification
        path, most = process.path, process.number_in(process.argument(0))
        attempt, context = process.argument(1), process.argument(2)
        if most is None or not 0 < path.bounds(most)[0] <= path.bounds(most)[1] <= MOST_TRIES:
            raise Stop(f"a loop is not known to have 1 to {MOST_TRIES} tries")
        if self._stops(attempt, context, 0):
            return 1
        tries = _search(expected)
        if path.bounds(most)[1] > tries.length:
            raise Stop("the code makes more tries than the Cryptol")
        if path.positive(most - 1):
            index = path.below(f"try {len(path.loops)}", 1, most)
            counter = int(process.symbols.fresh(index, 1)[0])
            path.story.append("a later try starts")
            if attempt not in self._changing:
                self._learn(attempt, context, counter, crypto, system)
            state = _State(
                process, crypto, system, self._changing[attempt], self._steps(tries, index)
            )
            stopped = self._stops(attempt, context, counter)
            if not process.failure and stopped != specification.succeeds(tries, index):
                raise Stop("the code and the Cryptol do not stop at the same try")
            if stopped:
                path.loops.append(index)
                return process.value_of(index + 1)
            if state.widen():
                raise Again
            state.require_next()
        give_up(specification, tries, most)
        return 0

    def _stops(self, attempt: int, context: int, counter: int) -> bool:
        process, memory = self._process, self._process.memory
        argument = memory.join((counter, 0, 0, 0, *memory.opaque()[4:]))
        result = process.call_back(attempt, [context, argument], FRAME_BYTES)
        stopped = process.concrete(memory.join(memory.split(result, 4)), "the result of a try")
        if process.failure and not stopped:
            raise Stop("the tries go on after a call has failed")
        return bool(stopped)

    def _learn(
        self, attempt: int, context: int, counter: int, crypto: Libcrypto, system: System
    ) -> None:
        """Sees what a second try changes, if no solver succeeds in it."""
        process = self._process
        state = _State(process, crypto, system, self._changing.setdefault(attempt, {}), [])
        process.faults, process.path.hopeless = False, True
        self._stops(attempt, context, counter)
        state.widen()
        raise Again

    def _steps(self, tries: Lazy, index: Amount) -> list[Step]:
        """The orbits that the Cryptol's try reaches, before it asks what is not yet known."""
        self._specification.steps.clear()
        with suppress(Stop):
            self._specification.succeeds(tries, index)
        return self._specification.steps.get(index, [])


class _State:
    """Makes the state of the process general, and keeps it to compare with that after a try."""

    def __init__(
        self,
        process: Process,
        crypto: Libcrypto,
        system: System,
        changing: dict[int, set[int]],
        steps: list[Step],
    ) -> None:
        self._process, self._crypto, self._changing = process, crypto, changing
        self._system = system
        now: dict[int, int] = {}
        then: dict[int, int] = {}
        for step in steps:
            first, unknown, following = (process.symbols.to_bytes(each).tolist() for each in step)
            now.update(zip(first, unknown, strict=True))
            then.update(zip(first, following, strict=True))
        self._memory: list[tuple[Region, int, Cells]] = []
        self._due: list[tuple[Region, int, int]] = []
        for region, low in process.memory.writable():
            places = [at for at in changing.get(region.base, ()) if low <= at < region.size]
            anything = process.secret(len(places)).tolist()
            for at, cell, other in zip(
                places, region.cells[places].tolist(), anything, strict=True
            ):
                region.cells[at] = now.get(cell, other)
                self._due += [(region, at, then[cell])] if cell in then else []
            self._memory.append((region, low, region.cells[low:].copy()))
        for handle in changing.get(0, set()) & crypto.contexts.keys():
            crypto.contexts[handle] = replace(crypto.contexts[handle], given=None)
        self._contexts, self._lasting = dict(crypto.contexts), self._resources()

    def _resources(self) -> object:
        kinds = {handle: each.algorithm for handle, each in self._crypto.contexts.items()}
        return kinds, set(self._process.regions), set(self._system.locks), self._system.drawn

    def widen(self) -> bool:
        """Learns what the try has changed. Says whether any of that was taken to stay."""
        if self._resources() != self._lasting:
            raise Stop("a later try allocates, frees, locks or draws something")
        changed = {0: {k for k, old in self._contexts.items() if self._crypto.contexts[k] != old}}
        for region, low, before in self._memory:
            changed[region.base] = set(
                (low + np.flatnonzero(region.cells[low:] != before)).tolist()
            )
        new = {base: own for base, own in changed.items() if own - self._changing.get(base, set())}
        for base, own in new.items():
            self._changing.setdefault(base, set()).update(own)
        return bool(new)

    def require_next(self) -> None:
        if any(region.cells[at] != cell for region, at, cell in self._due):
            raise Stop("a try does not hand on its generator or its salt as the Cryptol does")


def _search(expected: Callable[[], object]) -> Lazy:
    try:
        expected()
    except Unfinished as search:
        return search.tries
    raise Stop("the code tries again where the Cryptol does not")


def give_up(specification: Specification, tries: Lazy, made: Amount) -> None:
    """Ends a search after so many tries that failed. Those that are left must fail as well."""
    path = specification.path
    if made != tries.length:
        index = made + path.unknown(f"after try {len(path.loops)}", 0, int(tries.length))
        try:
            hopeless = not specification.succeeds(tries, index)
        except Stop:
            hopeless = False
        if not hopeless:
            raise Stop("the code gives up while the Cryptol has tries left")
    path.loops.append(None)
