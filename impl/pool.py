"""Precomputation from Python. The tokens stay in the C library's pool, where no name reaches."""

import os
import threading
import time
import weakref
from contextlib import suppress
from typing import Any, NoReturn, Self

from oilproof.drbg import Random
from oilproof.errors import BadInput
from oilproof.native.binding import Message, absorbed, check, ffi, generator

MAX_CAPACITY = 1 << 20
_PAUSE_SECONDS = 1e-4


class Pool:
    """Tokens for one secret key, each spent once. `Native.pool` makes one. Threads may share it.

    It takes its key as checked. It cannot be copied or pickled, and in a forked child it refuses to
    work.
    """

    def __init__(
        self, lib: Any, config: Any, key: Any, capacity: int, rng: Random | None, background: bool
    ) -> None:
        if not 1 <= capacity <= MAX_CAPACITY:
            raise BadInput(f"a pool holds 1 to {MAX_CAPACITY} tokens, not {capacity}")
        made = ffi.new("oilproof_pool **")
        # A library without the check has only the one function.
        new = getattr(lib, "oilproof_pool_new_unchecked", lib.oilproof_pool_new)
        check(lib, new(made, config, capacity, key, len(key)))
        self.capacity = capacity
        self._lib, self._set, self._owner = lib, config.scheme, os.getpid()
        # Each call holds a reference, so the memory is wiped and freed after the last has ended.
        self._handle = ffi.gc(made[0], lib.oilproof_pool_free)
        self._rng = _one_at_a_time(rng) if rng else None
        self._wanted = threading.Event()
        if background:
            self._wanted.set()
            weakref.finalize(self, _wake, self._wanted, self._owner)
            arguments = (weakref.ref(self), self._wanted)
            threading.Thread(target=_keep_full, args=arguments, daemon=True).start()

    def __len__(self) -> int:
        """The tokens that are ready."""
        handle = self._handle
        return 0 if handle is None else int(self._lib.oilproof_pool_count(handle))

    def fill(self, count: int | None = None) -> None:
        """The offline phase: make `count` tokens, or as many as fit."""
        if count is not None and count < 0:
            raise BadInput(f"cannot make {count} tokens")
        count = self.capacity if count is None else min(count, self.capacity)
        with generator(self._rng) as random:
            check(self._lib, self._lib.oilproof_pool_fill(self._open(), count, random))

    def sign(self, message: Message) -> bytes:
        """The online phase: spend a token. If none is ready, one is made first."""
        lib, handle = self._lib, self._open()
        signature = ffi.new("uint8_t[]", self._set.signature_bytes)
        with absorbed(lib, self._set, message) as text:
            status = lib.oilproof_pool_sign(handle, signature, text)
            while status == lib.OILPROOF_POOL_EMPTY:
                self.fill(1)
                status = lib.oilproof_pool_sign(handle, signature, text)
                if status == lib.OILPROOF_POOL_EMPTY:
                    time.sleep(_PAUSE_SECONDS)  # Other threads hold every slot.
        _wake(self._wanted, self._owner)
        check(lib, status)
        return bytes(ffi.buffer(signature))

    def close(self) -> None:
        """Wipe the key and the tokens, as soon as no other thread is using them."""
        self._handle = None
        _wake(self._wanted, self._owner)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce_ex__(self, _protocol: object) -> NoReturn:
        raise TypeError("a pool cannot be copied or pickled: a token used twice reveals the key")

    def _open(self) -> Any:
        handle = self._handle
        if handle is None:
            raise BadInput("the pool is closed")
        return handle


def _one_at_a_time(rng: Random) -> Random:
    """A generator with state would give two threads the same bytes."""
    lock = threading.Lock()

    def draw(length: int) -> bytes:
        with lock:
            return rng(length)

    return draw


def _wake(wanted: threading.Event, owner: int) -> None:
    # A forked child has no filling thread, and may have inherited the event's lock held.
    if not wanted.is_set() and os.getpid() == owner:
        wanted.set()


def _keep_full(reference: "weakref.ref[Pool]", wanted: threading.Event) -> None:
    """Fill the pool whenever it is used, until it is closed or forgotten.

    After a failure it stops: `sign` then makes its own token, and raises that failure itself.
    """
    with suppress(Exception):
        while wanted.wait():
            wanted.clear()
            if not _top_up(reference()):
                return


def _top_up(pool: Pool | None) -> bool:
    if pool is None:
        return False
    for _ in range(pool.capacity - len(pool)):
        pool.fill(1)
    return pool._handle is not None
