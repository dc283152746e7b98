"""What every implementation offers: three operations on bytes, for one parameter set."""

from typing import Protocol

from oilproof.drbg import Random
from oilproof.errors import OilproofError
from oilproof.parameters import Scheme

# Each operation, and why a test is skipped where an implementation lacks it.
LACKING = {"keygen": "it makes no keys", "sign": "it does not sign", "verify": "it does not verify"}


class Implementation(Protocol):
    """Key generation, signing and verification, with randomness as an argument."""

    @property
    def scheme(self) -> Scheme: ...

    def keygen(self, rng: Random, /) -> tuple[bytes, bytes]:
        """The public key and the secret key."""

    def sign(
        self,
        sk: bytes,
        message: bytes,
        rng: Random,
        /,
        solver: str = "gauss",
        precompute: bool = False,
    ) -> bytes:
        """The signature, which ends in its salt and does not hold the message."""

    def verify(self, pk: bytes, message: bytes, signature: bytes, /) -> bool:
        """Whether the signature is valid. One of the wrong length is not."""


def offered(impl: object) -> tuple[str, ...]:
    """The operations of one that may do only part of the job: its `operations`, or its methods."""
    return tuple(getattr(impl, "operations", (name for name in LACKING if hasattr(impl, name))))


class Fault(OilproofError):
    """The implementation under test crashed, or broke the rules of its interface.

    `said` is its own text, where that is more than the message holds.
    """

    status = "crashed"

    def __init__(self, message: str, said: str = "") -> None:
        super().__init__(message)
        self.said = said


class Hang(Fault):
    """It did not answer in time."""

    status = "hung"


class Reported(Fault):
    """It gave an error in place of an answer."""

    status = "error"


class Split(Reported):
    """One of its two verifiers accepts what the other rejects."""
