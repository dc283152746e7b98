"""A model of libcrypto's hashes and AES, as unknown functions of what they are handed.

A call that fails leaves its context unusable, and anything in its output.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from oilproof.cryptol.instances import DIGEST_BYTES
from oilproof.proofs.binary.memory import WORD
from oilproof.proofs.binary.terms import LANE_BITS
from oilproof.proofs.binary.values import Cells, Stop
from oilproof.proofs.whole.process import Process, StandIn, Status
from oilproof.proofs.whole.symbols import BLOCK

# For each cipher, the bytes of its key and whether it counts for itself.
_CIPHERS = {"aes-256-ecb": (32, False), "aes-256-ctr": (32, True), "aes-128-ctr": (16, True)}
ALGORITHMS = (*DIGEST_BYTES, *_CIPHERS)

# What a call of libcrypto is trusted to need, at most.
STACK_BYTES = 4096
_OBJECTS = 1024


@dataclass(frozen=True)
class Context:
    """`given` has the elements that were hashed so far, or the key. It is None if the context is
    not ready. `position` is the next element of a keystream."""

    kind: str
    algorithm: str = ""
    given: tuple[int, ...] | None = None
    position: int = 0


class Libcrypto:
    """The state of one path. `messages` has the elements of each pointer and unknown length.

    `outputs` has the family of each hash and keystream that was made, and the calls that led there.
    """

    def __init__(self, process: Process) -> None:
        self._process, self._symbols = process, process.symbols
        self._base = process.handles("an object of libcrypto", _OBJECTS)
        self._made = len(ALGORITHMS)
        self.contexts: dict[int, Context] = {}
        self.messages: dict[tuple[int, int], Cells] = {}
        self.outputs: dict[int, tuple[int, ...]] = {}

    def handle(self, algorithm: str) -> int:
        return self._base + ALGORITHMS.index(algorithm) if algorithm else 0

    def add(self, context: Context) -> int:
        self.contexts[handle := self._base + self._made] = context
        self._made += 1
        return handle

    def _fails(self, name: str) -> bool:
        self._process.uses_stack(STACK_BYTES)
        return self._process.fails(name, Status.LIBCRYPTO_FAILED)

    def _context(self, kind: str, index: int = 0, ready: bool = False) -> Context:
        context = self.contexts.get(self._process.argument(index))
        if context is None or context.kind != kind or (ready and context.given is None):
            raise Stop("libcrypto is given a context that is not ready")
        return context

    def _leave(self, name: str, context: Context) -> int:
        """Ends a call that gives its first argument this state."""
        failed = self._fails(name)
        self.contexts[self._process.argument(0)] = (
            replace(context, given=None) if failed else context
        )
        return int(not failed)

    def _algorithm(self, among: Collection[str], handle: int) -> str:
        for algorithm in among:
            if handle == self.handle(algorithm):
                return algorithm
        raise Stop("libcrypto is given an algorithm that was not fetched")

    def _require_null(self, *indices: int) -> None:
        if any(map(self._process.argument, indices)):
            raise Stop("libcrypto is given an argument that has no model")

    def _read(self, address: int, length: int) -> Cells:
        """The elements of some bytes. Those of an unknown number are its own, low byte first."""
        process, symbols = self._process, self._symbols
        cells = process.memory.view(address, length).copy()
        for at in np.flatnonzero(cells < 0).tolist():
            if cells[at] < 0 and (
                n := process.number_in(process.memory.join(tuple(cells[at:][:8])))
            ):
                cells[at : at + 8] = symbols.fresh(n, 8)
        return symbols.to_elements(cells) if length else cells

    def _write(self, done: int, out: int, first: int, length: int) -> int:
        process = self._process
        self.outputs.setdefault(first >> LANE_BITS, tuple(process.frames))
        cells = self._symbols.bytes_from(first, length) if done else process.secret(length)
        process.memory.view(out, length, True)[:] = cells
        return done

    def _fetch(self, name: str, among: Collection[str]) -> int:
        self._require_null(0, 2)
        process, text = self._process, ""
        while letter := process.concrete(
            process.memory.read(process.argument(1) + len(text), 1), "a name"
        ):
            text += chr(letter).lower()
        if text not in among:
            raise Stop(f"libcrypto is asked for {text[:40]!r}, which has no model")
        return 0 if self._fails(name) else self.handle(text)

    def _new(self, name: str, kind: str) -> int:
        return 0 if self._fails(name) else self.add(Context(kind))

    def _free(self, kind: str) -> None:
        if self._process.argument(0):
            self._context(kind)
            del self.contexts[self._process.argument(0)]

    def _start_hash(self, p: Process) -> int:
        self._context("hash")
        self._require_null(2)
        started = Context("hash", self._algorithm(DIGEST_BYTES, p.argument(1)), ())
        return self._leave("EVP_DigestInit_ex2", started)

    def _update(self, p: Process) -> int:
        context, (address, length) = self._context("hash", ready=True), map(p.argument, (1, 2))
        if (more := self.messages.get((address, length))) is None:
            if length > WORD:
                raise Stop("a message is not hashed whole")
            more = self._read(address, length)
        given = (*(context.given or ()), *more.tolist())
        return self._leave("EVP_DigestUpdate", replace(context, given=given))

    def _copy(self, p: Process) -> int:
        self._context("hash")
        return self._leave("EVP_MD_CTX_copy_ex", self._context("hash", 1, ready=True))

    def _final(self, name: str, extendable: bool) -> int:
        process, context = self._process, self._context("hash", ready=True)
        if extendable != (context.algorithm == "shake256"):
            raise Stop(f"{name} ends a hash of the other kind")
        if not extendable:
            self._require_null(2)
        length = process.number(2) if extendable else DIGEST_BYTES[context.algorithm]
        first = self._symbols.digest(context.algorithm, np.array(context.given, np.int64))
        done = self._leave(name, replace(context, given=None))
        return self._write(done, process.argument(1), first, length)

    def _set_key(self, p: Process) -> int:
        handle = p.argument(1) or self.handle(self._context("cipher").algorithm)
        algorithm = self._algorithm(_CIPHERS, handle)
        length, counts = _CIPHERS[algorithm]
        self._context("cipher")
        self._require_null(*[4] if counts else [3, 4])
        key = self._read(p.argument(2), length)
        position = self._symbols.keystream(key, self._read(p.argument(3), BLOCK)) if counts else 0
        keyed = Context("cipher", algorithm, tuple(key.tolist()), position)
        return self._leave("EVP_EncryptInit_ex2", keyed)

    def _encrypt(self, p: Process) -> int:
        """Counter mode is given zeros, and ECB whole counters in turn."""
        symbols, context = self._symbols, self._context("cipher", ready=True)
        out, source, length = p.argument(1), p.argument(3), p.number(4, 4)
        if length >> 31 or 0 < abs(out - source) < length:
            raise Stop("AES on a negative length, or on bytes that partly overlap its output")
        plain, first = p.memory.view(source, length), context.position
        if _CIPHERS[context.algorithm][1]:
            if plain.any():
                raise Stop("counter mode is given bytes that are not zero")
            context = replace(context, position=first + length * symbols.per_byte)
        elif length:
            counter = self._read(source, BLOCK)
            following = symbols.bytes_from(symbols.successor(counter, 1), max(0, length - BLOCK))
            if length % BLOCK or not np.array_equal(plain[BLOCK:], following):
                raise Stop("ECB is given blocks that are not a counter and its successors")
            first = symbols.keystream(np.array(context.given), counter)
        p.memory.write(p.argument(2), length, 4)
        done = self._leave("EVP_EncryptUpdate", context)
        return self._write(done, out, first, length) if length else done

    def _compare(self, p: Process) -> int:
        """CRYPTO_memcmp. Its result is public, and not 0 for bytes that differ."""
        a, b = (self._read(p.argument(k), p.number(2)) for k in (0, 1))
        if p.publish(self._symbols.equal(a, b), False, "the key is what its seed gives"):
            return 0
        return (1, 256, WORD >> 32)[p.path.choose("", "")]

    def functions(self) -> dict[str, StandIn]:
        return {
            "EVP_MD_fetch": lambda _: self._fetch("EVP_MD_fetch", DIGEST_BYTES),
            "EVP_CIPHER_fetch": lambda _: self._fetch("EVP_CIPHER_fetch", _CIPHERS),
            **dict.fromkeys(("EVP_MD_free", "EVP_CIPHER_free"), lambda _: None),
            "EVP_MD_CTX_new": lambda _: self._new("EVP_MD_CTX_new", "hash"),
            "EVP_CIPHER_CTX_new": lambda _: self._new("EVP_CIPHER_CTX_new", "cipher"),
            "EVP_MD_CTX_free": lambda _: self._free("hash"),
            "EVP_CIPHER_CTX_free": lambda _: self._free("cipher"),
            "EVP_MD_CTX_get0_md": lambda _: self.handle(self._context("hash").algorithm),
            "EVP_CIPHER_CTX_get0_cipher": lambda _: self.handle(self._context("cipher").algorithm),
            "EVP_DigestInit_ex2": self._start_hash,
            "EVP_DigestUpdate": self._update,
            "EVP_MD_CTX_copy_ex": self._copy,
            "EVP_DigestFinal_ex": lambda _: self._final("EVP_DigestFinal_ex", False),
            "EVP_DigestFinalXOF": lambda _: self._final("EVP_DigestFinalXOF", True),
            "EVP_EncryptInit_ex2": self._set_key,
            "EVP_EncryptUpdate": self._encrypt,
            "CRYPTO_memcmp": self._compare,
        }
