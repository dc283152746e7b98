"""Keys that a peer made: each side signs with them, and the other verifies."""

from collections.abc import Iterator

from oilproof.drbg import Random
from oilproof.equivalence.report import Finding
from oilproof.errors import BadInput, SigningFailed
from oilproof.vectors.interface import Implementation


def exchange(
    peer: Implementation, trusted: Implementation, rng: Random, length: int
) -> Finding | None:
    """What is wrong with a new key pair of the peer, on a message of this length."""
    pk, sk = peer.keygen(rng)
    message = rng(length)
    if fault := next(_faults(peer, trusted, rng, pk, sk, message), None):
        return Finding("exchange", fault, files={"pk": pk, "sk": sk, "msg": message})
    return None


def _faults(
    peer: Implementation, trusted: Implementation, rng: Random, pk: bytes, sk: bytes, message: bytes
) -> Iterator[str]:
    try:
        peer.scheme.check_key("public", len(pk))
        peer.scheme.check_key("secret", len(sk))
        signature = trusted.sign(sk, message, rng)
    except (BadInput, SigningFailed) as error:
        yield f"the peer made a key that we cannot use: {error}"
        return
    if not trusted.verify(pk, message, signature):
        yield "the peer made two keys that do not belong together"
    if not peer.verify(pk, message, signature):
        yield "under its own key, the peer rejects our signature"
    if not trusted.verify(pk, message, peer.sign(sk, message, rng)):
        yield "under its own key, the peer makes a signature that we reject"
