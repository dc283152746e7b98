"""The C library, from Python.

>>> native = Native("toy-uov")
>>> pk, sk = native.keygen()
>>> native.verify(pk, b"a message", native.sign(sk, b"a message"))
True
"""

from oilproof.backends import BACKENDS as _ROWS
from oilproof.native.binding import NativeError, backends, is_built, library_path, require_built
from oilproof.native.pool import Pool
from oilproof.native.signer import Native

__all__ = [
    "BACKENDS",
    "Native",
    "NativeError",
    "Pool",
    "backends",
    "is_built",
    "library_path",
    "require_built",
]

BACKENDS = tuple(_ROWS)
