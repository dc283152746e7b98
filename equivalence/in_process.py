"""Someone else's implementation as a Python object, whose exceptions are findings."""

import traceback
from typing import Any

from oilproof.drbg import Random
from oilproof.errors import SigningFailed, Unsupported
from oilproof.vectors.interface import Fault, Implementation, Reported, offered


class InProcess:
    """The object may lack an operation, and may have `solvers` and `precompute`."""

    def __init__(self, impl: Implementation) -> None:
        self._impl, self.scheme, self.operations = impl, impl.scheme, offered(impl)
        self.solvers = getattr(impl, "solvers", ("gauss",))
        self.precompute = getattr(impl, "precompute", False)

    def keygen(self, rng: Random) -> tuple[bytes, bytes]:
        pk, sk = self._call("keygen", rng)
        return bytes(pk), bytes(sk)

    def sign(self, sk: bytes, message: bytes, rng: Random, *how: Any, **named: Any) -> bytes:
        return bytes(self._call("sign", sk, message, rng, *how, **named))

    def verify(self, pk: bytes, message: bytes, signature: bytes) -> bool:
        return bool(self._call("verify", pk, message, signature))

    def _call(self, operation: str, *arguments: Any, **named: Any) -> Any:
        try:
            return getattr(self._impl, operation)(*arguments, **named)
        except (SigningFailed, Unsupported, Fault):
            raise
        except Exception as error:
            said = "".join(traceback.format_exception(error)).strip()
            raise Reported(f"the peer raises {error!r:.300}", said) from error
