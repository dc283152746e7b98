"""Randomness as an argument, and the seeded generator of the NIST known-answer files."""

import hashlib
import os
import threading
from collections.abc import Callable
from typing import NoReturn

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from oilproof.errors import BadInput

# One call is one draw of so many bytes. `os.urandom` is one; a `Drbg` is another.
Random = Callable[[int], bytes]

DRBG_SEED_BYTES = 48

_forks: list[None] = []
os.register_at_fork(after_in_child=lambda: _forks.append(None))


def _process() -> tuple[int, int]:
    """This process's number, which an ancestor may have had too, and the forks that led to it."""
    return os.getpid(), len(_forks)


class Drbg:
    """CTR_DRBG with AES-256, without derivation function or reseeding.

    Each draw ends in an update, so two draws differ from one draw of the total length.

    A draw that is repeated can give a secret key away. So threads take turns, and a generator does
    not pass to another process: it cannot be pickled, and in a forked child it refuses to draw.

    >>> Drbg(bytes(range(48)))(8).hex()
    '061550234d158c5e'
    """

    def __init__(self, seed: bytes) -> None:
        if len(seed) != DRBG_SEED_BYTES:
            raise BadInput(f"a seed has {DRBG_SEED_BYTES} bytes, not {len(seed)}")
        self._lock, self._owner = threading.Lock(), _process()
        self._state = bytes(DRBG_SEED_BYTES)
        self._state = self._encrypt(seed)

    def __call__(self, length: int) -> bytes:
        if length < 0:
            raise BadInput(f"cannot draw {length} bytes")
        if self._owner != _process():
            raise BadInput(
                "the generator belongs to the parent of this forked process: seed another"
            )
        whole_blocks = length + -length % 16
        with self._lock:
            stream = self._encrypt(bytes(whole_blocks + DRBG_SEED_BYTES))
            self._state = stream[whole_blocks:]
        return stream[:length]

    def __copy__(self) -> "Drbg":
        """A generator that repeats this one's draws, as one with the same seed would."""
        twin = Drbg(bytes(DRBG_SEED_BYTES))
        twin._state, twin._owner = self._state, self._owner
        return twin

    def __deepcopy__(self, _memo: object) -> "Drbg":
        return self.__copy__()

    def __reduce_ex__(self, _protocol: object) -> NoReturn:
        raise TypeError("a Drbg cannot be pickled: a draw that two processes repeat reveals a key")

    def _encrypt(self, data: bytes) -> bytes:
        key, counter = self._state[:32], int.from_bytes(self._state[32:], "big")
        first = ((counter + 1) % 2**128).to_bytes(16, "big")
        return Cipher(algorithms.AES(key), modes.CTR(first)).encryptor().update(data)


def stream(seed: bytes, purpose: str = "") -> Drbg:
    """A generator for one purpose, so that a new one leaves the others' draws as they are."""
    return Drbg(hashlib.shake_256(seed + purpose.encode()).digest(DRBG_SEED_BYTES))
