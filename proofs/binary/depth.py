"""How far below its caller's stack pointer a function goes, wherever the stack lies."""

from collections.abc import Hashable

from oilproof.proofs.binary.memory import FIELD, RED_ZONE, STACK_BYTES, WORD


class Depth:
    """`calls` has the deepest stack pointer at which each replaced function was called."""

    def __init__(self) -> None:
        self.calls: dict[Hashable, int] = {}
        self._deepest = 0
        # For the base of each realigned frame, the most that its offset 0 can lie below the top.
        self._origins: dict[int, int] = {}

    def _of(self, pointer: int) -> int:
        return self._origins.get(pointer >> FIELD, STACK_BYTES) - (pointer & WORD)

    def follow(self, pointer: int) -> None:
        self._deepest = max(self._deepest, self._of(pointer))

    def realign(self, before: int, after: int, alignment: int) -> None:
        """Rounding down by an unknown amount is taken to cost the most that it can."""
        if before >> FIELD != after >> FIELD:
            self._origins[after >> FIELD] = self._of(before) + alignment - 1 + (after & WORD)

    def call(self, callee: Hashable, pointer: int) -> None:
        self.calls[callee] = max(self.calls.get(callee, 0), self._of(pointer))

    @property
    def bytes(self) -> int:
        """With the red zone, which also holds what `memcpy` and its kin need."""
        return self._deepest + RED_ZONE
