"""Keys that a peer made: each side signs with them, and the other verifies."""

from collections.abc import Iterator
from dataclasses import replace

from oilproof.drbg import Drbg, Random
from oilproof.equivalence import groups
from oilproof.equivalence.findings import Failure
from oilproof.errors import BadInput, SigningFailed
from oilproof.vectors.document import Json
from oilproof.vectors.interface import Fault
from oilproof.vectors.runner import Runner

STAGE = "exchange"


def exchange(runner: Runner, seed: bytes) -> Iterator[Failure]:
    """What is wrong with the pair that the peer makes from this seed, or from its own."""
    rng, kept = Drbg(seed), {}

    def group() -> Json:
        """Only a failure needs our own keys of this seed."""
        return groups.keygen(groups.key(runner, seed), "a key pair of the peer's own")

    try:
        pk, sk = runner.impl.keygen(rng)
        kept = {"pk": pk, "sk": sk, "msg": rng(rng(1)[0])}
        for outcome, text in _faults(runner, rng, pk, sk, kept["msg"]):
            test = text.partition(":")[0]
            yield Failure(STAGE, outcome, test, text, test, group=group(), files=kept)
    except (Fault, SigningFailed) as error:
        yield replace(Failure.raised(STAGE, group(), error), files=kept)


def _faults(
    runner: Runner, rng: Random, pk: bytes, sk: bytes, message: bytes
) -> Iterator[tuple[str, str]]:
    peer, trusted = runner.impl, runner.trusted
    try:
        peer.scheme.check_key("public", len(pk))
        peer.scheme.check_key("secret", len(sk))
        signature = trusted.sign(sk, message, rng)
    except (BadInput, SigningFailed) as error:
        yield "differs", f"the peer made a key that we cannot use: {error}"
        return
    if not trusted.verify(pk, message, signature):
        yield "differs", "the peer made two keys that do not belong together"
        return
    if "verify" in runner.operations and not peer.verify(pk, message, signature):
        yield "rejected", "under its own key, the peer rejects our signature"
    if "sign" in runner.operations and not trusted.verify(pk, message, peer.sign(sk, message, rng)):
        yield "differs", "under its own key, the peer makes a signature that we reject"
