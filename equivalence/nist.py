"""A shared library with NIST's crypto_sign interface, loaded into this process.

The functions are found under any prefix. The library's `randombytes` is replaced by ours wherever
the dynamic linker resolves it. A fault in the library ends this process: `peer` runs it in a child.
"""

import ctypes
import os
import re
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from oilproof import files, tools
from oilproof.drbg import Random
from oilproof.equivalence.arena import Arena, Buffer
from oilproof.equivalence.placements import PLAIN, STRICT
from oilproof.errors import BadInput, MissingTool, SigningFailed, Unsupported
from oilproof.libraries import check_loadable
from oilproof.parameters import Scheme, find
from oilproof.vectors.interface import Fault

_POINTER, _LENGTH = ctypes.c_void_p, ctypes.c_ulonglong

# Each role, with the endings that its name has and the types of its arguments.
_ROLES: dict[str, tuple[tuple[str, ...], list[type]]] = {
    "keypair": (("keypair",), [_POINTER, _POINTER]),
    "sign": (("sign", ""), [_POINTER, _POINTER, _POINTER, _LENGTH, _POINTER]),
    "open": (("open",), [_POINTER, _POINTER, _POINTER, _LENGTH, _POINTER]),
    "signature": (("signature",), [_POINTER, _POINTER, _POINTER, _LENGTH, _POINTER]),
    "verify": (("verify",), [_POINTER, _LENGTH, _POINTER, _LENGTH, _POINTER]),
}
_REQUIRED = {"keypair", "sign", "open"}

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
    """An implementation. `symbols` and `addresses` have the keys keypair, sign and open, and
    also signature and verify if the library has those detached forms.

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
        sources = sorted(name for name in defined | imported if name.endswith("randombytes"))
        self._draws = [_interpose(name) for name in sources if name.isidentifier()]
        try:
            library = ctypes.CDLL(str(path.absolute()))
        except OSError as error:
            raise BadInput(f"cannot load {error}") from None
        self._functions = {role: library[name] for role, name in self.symbols.items()}
        self.addresses: dict[str, int] = {}
        for role, function in self._functions.items():
            function.argtypes = _ROLES[role][1]
            self.addresses[role] = ctypes.cast(function, _POINTER).value or 0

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
            raise Unsupported("the NIST interface has no choice of solver and no precomputation")
        role, name, head = ("signature", "sig", b"") if self.detached else ("sign", "sm", message)
        out = Buffer(name, room=len(head) + self.scheme.signature_bytes)
        m, length = Buffer("m", message), _length(f"{name}len")
        if self.arena.placement.in_place:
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
        signed, size = message + signature, self.scheme.signature_bytes
        key, sm, length = Buffer("pk", pk), Buffer("sm", signed), _length("mlen")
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
        if "verify" in self.symbols:
            arguments = Buffer("sig", signature), len(signature), Buffer("m", message), len(message)
            if (self._call("verify", os.urandom, *arguments, key) == 0) != opened:
                accepts, rejects = ("open", "verify") if opened else ("verify", "open")
                raise Fault(f"{self.symbols[accepts]} accepts what {self.symbols[rejects]} rejects")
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


def dynamic_symbols(path: Path) -> tuple[set[str], set[str]]:
    """The names that the library defines, and those that it imports."""
    check_loadable(path)
    defined: set[str] = set()
    imported: set[str] = set()
    with files.reading(path) as stream:
        try:
            for section in ELFFile(stream).iter_sections("SHT_DYNSYM"):
                for symbol in section.iter_symbols():
                    (imported if symbol["st_shndx"] == "SHN_UNDEF" else defined).add(symbol.name)
        except ELFError as error:
            raise BadInput(f"{path} is not an ELF shared library: {error}") from None
    return defined, imported


def interface(scheme: Scheme, defined: set[str], prefix: str | None) -> dict[str, str]:
    """The symbol for each role. Among several prefixes, the one that names the set is taken."""
    found = {}
    for stem in sorted(n.removesuffix("keypair") for n in defined if n.endswith("keypair")):
        symbols = {
            role: name
            for role, (endings, _) in _ROLES.items()
            for ending in reversed(endings)
            if (name := (stem + ending).removesuffix("_")) in defined
        }
        if symbols.keys() >= _REQUIRED and stem.startswith(prefix or ""):
            found[stem] = symbols
    if not found:
        raise BadInput(
            f"the library exports no {prefix or ''}*keypair with a sign and an open beside it"
        )
    ending = _letters(prefix or scheme.name)
    named = [stem for stem in found if _letters(stem).removesuffix("cryptosign").endswith(ending)]
    if len(chosen := named or list(found)) > 1:
        raise BadInput(
            f"the library holds {len(chosen)} interfaces: choose one with --prefix, "
            f"such as {', '.join(chosen[:3])}"
        )
    return found[chosen[0]]


def _letters(name: str) -> str:
    return re.sub("[^a-z0-9]", "", name.lower())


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
