"""Groups of ordinary tests with the trusted implementation's values, to run or to save."""

from collections.abc import Iterable

from oilproof.drbg import Drbg
from oilproof.vectors import document
from oilproof.vectors.document import Json
from oilproof.vectors.runner import Runner


def key(runner: Runner, seed: bytes) -> Json:
    return document.key(seed, *runner.trusted_keys(seed))


def keygen(pair: Json, comment: str, *flags: str) -> Json:
    test = document.test(comment, ["Basic", *flags], **pair)
    return {"type": "KeyGen", "tests": [test]}


def sign(runner: Runner, key_seed: bytes, cases: Iterable[tuple[str, bytes, bytes]]) -> Json:
    """Each case is a comment, the seed of the signer's generator, and a message."""
    sk, tests = runner.trusted_keys(key_seed)[1], []
    for comment, seed, message in cases:
        signature = runner.trusted.sign(sk, message, Drbg(seed))
        tests.append(document.test(comment, ["Basic"], seed=seed, msg=message, sig=signature))
    return {"type": "Sign", "key": key(runner, key_seed), "tests": tests}
