"""The child process that holds a library: `host LIBRARY PREFIX`.

Beyond the protocol, each request names its `placement`, and says whether to sign `detached`.
"""

import ctypes
import os
import resource
import signal
import sys
from pathlib import Path

from oilproof.equivalence.arena import Arena
from oilproof.equivalence.nist import NistLibrary
from oilproof.equivalence.placements import PLACEMENTS
from oilproof.equivalence.protocol import serve
from oilproof.vectors.document import Json

# Linux's flags, and the word of a siginfo_t that holds the address of a fault.
_SA_SIGINFO, _SA_RESETHAND, _SI_ADDR = 4, 0x80000000, 2
_HANDLER = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.POINTER(ctypes.c_size_t), ctypes.c_void_p)


class _Sigaction(ctypes.Structure):
    _fields_ = [
        ("handler", _HANDLER),
        ("mask", ctypes.c_char * 128),
        ("flags", ctypes.c_uint),
        ("restorer", ctypes.c_void_p),
    ]


class _Host(NistLibrary):
    """A library whose last words, after a fault, name the buffer that it misused."""

    def __init__(self, scheme: str, path: Path, prefix: str) -> None:
        def last_words(number: int, info: "ctypes._Pointer[ctypes.c_size_t]", _: int) -> None:
            os.write(2, f"\n{self.arena.explain(info[_SI_ADDR])}\n".encode())
            signal.raise_signal(number)

        # Python's own handlers are not told the address. This one is set before the library
        # loads, so that a language runtime in the library can put its own in front.
        self.arena = Arena(PLACEMENTS["plain"])
        self._action = _Sigaction(_HANDLER(last_words), flags=_SA_SIGINFO | _SA_RESETHAND)
        ctypes.CDLL(None).sigaction(signal.SIGSEGV, ctypes.byref(self._action), None)
        super().__init__(scheme, path, prefix)

    def prepare(self, request: Json) -> None:
        self.arena.placement, self.detached = PLACEMENTS[request["placement"]], request["detached"]


if __name__ == "__main__":
    library, prefix = sys.argv[1:]
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    serve(lambda scheme: _Host(scheme, Path(library), prefix), prepare=_Host.prepare)
