"""A shared library with NIST's crypto_sign interface, or with part of it, in this process.

The library's `randombytes` is replaced by ours wherever the dynamic linker resolves it. A fault in
the library ends this process: `peer` runs it in a child.
"""

import ctypes
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

from oilproof import files, tools
from oilproof.drbg import Random
from oilproof.equivalence import liboqs
from oilproof.equivalence.arena import Arena, Buffer
from oilproof.equivalence.exports import OPERATION, dynamic_symbols, interface
from oilproof.equivalence.placements import PLAIN, STRICT
from oilproof.errors import BadInput, MissingTool, SigningFailed, Unsupported
from oilproof.parameters import Scheme, find
from oilproof.vectors.interface import Fault, Split

_POINTER, _LENGTH = ctypes.c_void_p, ctypes.c_ulonglong

# The types of each role's arguments.
_ARGUMENTS: dict[str, list[type]] = {
    "keypair": [_POINTER, _POINTER],
    "sign": [_POINTER, _POINTER, _POINTER, _LENGTH, _POINTER],
    "open": [_POINTER, _POINTER, _POINTER, _LENGTH, _POINTER],
    "signature": [_POINTER, _POINTER, _POINTER, _LENGTH, _POINTER],
    "verify": [_POINTER, _LENGTH, _POINTER, _LENGTH, _POINTER],
}

_DRAW = ctypes.CFUNCTYPE(None, _POINTER, ctypes.c_size_t)
_SHIM = """
#include <stddef.h>
#include <sys/random.h>
void (*oilproof_draw)(unsigned char *, size_t);
int RANDOMBYTES(unsigned char *out, size_t length) {
    if (!oilproof_draw) return getrandom(out, length, 0) != (ssize_t)length;
    oilproof_draw(out, length);
    return 0;
}
"""


class NistLibrary:
    """An implementation. `symbols` and `addresses` have the roles that the library exports:
    keypair, sign and open, and the detached forms signature and verify. liboqs has three of them.

    `arena` lays out the buffers: plainly at first, or strictly with `guard`. While `detached` is
    set, signing calls `signature` and not `sign`.
    """

    def __init__(
        self, scheme: str | Scheme, path: Path, prefix: str | None = None, guard: bool = False
    ) -> None:
        self.scheme = find(scheme)
        self.arena, self.detached = Arena(STRICT if guard else PLAIN), False
        defined, imported = dynamic_symbols(path)
        self.symbols = interface(self.scheme, defined, prefix)
        self.operations = tuple(dict.fromkeys(OPERATION[role] for role in self.symbols))
        sources = sorted(name for name in defined | imported if name.endswith("randombytes"))
        self._draws = [_interpose(name) for name in sources if name.isidentifier()]
        try:
            library = ctypes.CDLL(str(path.absolute()))
        except OSError as error:
            raise BadInput(f"cannot load {error}") from None
        self._functions: dict[str, Callable[..., int]] = {}
        self.addresses: dict[str, int] = {}
        for role, name in self.symbols.items():
            self._functions[role] = function = library[name]
            function.argtypes = _ARGUMENTS[role]
            self.addresses[role] = ctypes.cast(function, _POINTER).value or 0
        if self.symbols == liboqs.SYMBOLS:
            self._functions = liboqs.functions(library, self.scheme, prefix)
            self._draws.append(_interpose(liboqs.GENERATOR))
            liboqs.take_generator(library)

    def supply(self, address: int | None) -> None:
        """Make `randombytes` call the C function `void draw(unsigned char *, size_t)`.

        None restores the default, the operating system's generator.
        """
        for draw in self._draws:
            draw.value = address

    def keygen(self, rng: Random) -> tuple[bytes, bytes]:
        pk = Buffer("pk", room=self.scheme.public_key_bytes)
        sk = Buffer("sk", room=self.scheme.secret_key_bytes)
        if status := self._call("keypair", rng, pk, sk):
            raise Fault(f"{self.symbols['keypair']} returned {status}")
        self.arena.expect_written(pk)
        self.arena.expect_written(sk)
        return pk.data, sk.data

    def sign(
        self,
        sk: bytes,
        message: bytes,
        rng: Random,
        solver: str = "gauss",
        precompute: bool = False,
    ) -> bytes:
        if solver != "gauss" or precompute:
            raise Unsupported("it has no choice of solver, and no precomputation")
        detached = self.detached or "sign" not in self.symbols
        role, name, head = ("signature", "sig", b"") if detached else ("sign", "sm", message)
        out = Buffer(name, room=len(head) + self.scheme.signature_bytes)
        m, length = Buffer("m", message), _length(f"{name}len")
        if self.arena.placement.in_place and not detached:
            m, out.data = out, message
        if status := self._call(role, rng, out, length, m, len(message), Buffer("sk", sk)):
            raise SigningFailed(f"{self.symbols[role]} returned {status}")
        if _value(length) != out.size:
            raise Fault(f"{self.symbols[role]} does not set {length.name} to the size of {name}")
        if not out.data.startswith(head):
            raise Fault("sm does not start with the message")
        self.arena.expect_written(out, len(head))
        return out.data[len(head) :]

    def verify(self, pk: bytes, message: bytes, signature: bytes) -> bool:
        verdicts = {
            check(Buffer("pk", pk), message, signature): self.symbols[role]
            for role, check in (("open", self._open), ("verify", self._verify))
            if role in self.symbols
        }
        if len(verdicts) > 1:
            raise Split(f"{verdicts[True]} accepts what {verdicts[False]} rejects")
        return True in verdicts

    def _verify(self, key: Buffer, message: bytes, signature: bytes) -> bool:
        arguments = Buffer("sig", signature), len(signature), Buffer("m", message), len(message)
        return self._call("verify", os.urandom, *arguments, key) == 0

    def _open(self, key: Buffer, message: bytes, signature: bytes) -> bool:
        signed, size = message + signature, self.scheme.signature_bytes
        sm, length = Buffer("sm", signed), _length("mlen")
        # NIST's interface gives `open` as much room as the signed message takes.
        out = Buffer("m", room=len(signed))
        if self.arena.placement.in_place:
            sm, out.data = out, signed
        opened = self._call("open", os.urandom, out, length, sm, len(signed), key) == 0
        if opened and len(signed) >= size:
            if _value(length) != len(signed) - size:
                raise Fault(f"{self.symbols['open']} accepts, but mlen is not the message's size")
            if not out.data.startswith(signed[:-size]):
                raise Fault(f"{self.symbols['open']} accepts, but gives back another message")
            # With a signature of another length, it has judged another message.
            opened = len(signature) == size
        return opened

    def _call(self, role: str, rng: Random, *arguments: Buffer | int) -> int:
        def draw(out: int, length: int) -> None:
            ctypes.memmove(out, rng(length), length)

        callback = _DRAW(draw)
        self.supply(ctypes.cast(callback, _POINTER).value)
        try:
            return self.arena.call(self.symbols[role], self._functions[role], *arguments)
        finally:
            self.supply(None)


def _length(name: str) -> Buffer:
    return Buffer(name, room=ctypes.sizeof(_LENGTH), word=True)


def _value(length: Buffer) -> int:
    return int.from_bytes(length.data, sys.byteorder)


@cache
def _interpose(name: str) -> ctypes.c_void_p:
    """Define this symbol ahead of any library loaded later. The result is its `oilproof_draw`."""
    compiler = tools.require("cc", "a C compiler is needed to supply randombytes")
    with tempfile.TemporaryDirectory() as folder:
        shim = Path(folder) / "randombytes.so"
        flags = ["-O2", "-shared", "-fPIC", "-Wl,-Bsymbolic", f"-DRANDOMBYTES={name}", "-xc", "-"]
        built = subprocess.run(
            [compiler, *flags, "-o", shim], input=_SHIM, text=True, capture_output=True
        )
        if built.returncode:
            raise MissingTool(f"cc cannot build {name}: {files.printable(built.stderr, 200)}")
        return _POINTER.in_dll(ctypes.CDLL(str(shim), ctypes.RTLD_GLOBAL), "oilproof_draw")
