"""What a library must get right before it is timed. Wrong code is often fast.

It runs in a child process, since a library for another set would write past our buffers. Its
signatures need only be valid: they may differ from ours.
"""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from oilproof.drbg import DRBG_SEED_BYTES, Drbg
from oilproof.equivalence import memory
from oilproof.equivalence.exchange import exchange
from oilproof.equivalence.exports import WHOLE
from oilproof.equivalence.findings import cause
from oilproof.equivalence.peer import Peer
from oilproof.equivalence.placements import DIRTY
from oilproof.equivalence.protocol import serve
from oilproof.errors import BadInput, SigningFailed
from oilproof.native import Native, library_path
from oilproof.parameters import Scheme
from oilproof.vectors import check, published
from oilproof.vectors.document import Json
from oilproof.vectors.interface import Fault
from oilproof.vectors.runner import Runner

_KEY_PAIRS = 3


def admit_library(scheme: Scheme, path: Path) -> None:
    """Refuse a library whose NIST interface is wrong."""
    if not path.is_file():
        raise BadInput(f"cannot read {path}: there is no such file")
    with Peer(scheme, path) as peer:
        if not peer.symbols.keys() >= WHOLE:
            raise BadInput(f"{path} is not a shared library with NIST's keypair, sign and open")
        # As in the timing: aligned and padded buffers, which hold what the last call left.
        peer.placement = DIRTY
        _admit(peer, str(path))


def admitted_build(scheme: str | Scheme, backend: str | None, library: str | Path | None) -> Native:
    """One back end of our library. In a build other than the installed one, it must be right."""
    native = Native(scheme, backend, library)
    if native.library != library_path():
        command = [sys.executable, "-P", "-m", __name__, native.backend, str(native.library)]
        with Peer(native.scheme, command) as peer:
            _admit(peer, f"the {native.backend} back end of {library}")
    return native


def _admit(peer: Peer, name: str) -> None:
    try:
        fault = next(_faults(peer), None)
    except (Fault, SigningFailed) as error:
        fault = str(error)
    if fault:
        raise BadInput(f"{name} does not implement {peer.scheme.name}, so it is not timed: {fault}")


def _faults(peer: Peer) -> Iterator[str]:
    trusted, rng = Native(peer.scheme), Drbg(bytes(DRBG_SEED_BYTES))
    runner = Runner(peer, trusted, exact_keys=False, exact_signatures=False)
    for _ in range(_KEY_PAIRS):
        yield from (failure.summary for failure in exchange(runner, rng(DRBG_SEED_BYTES)))
    if peer.keygen(rng) == peer.keygen(rng):
        yield "the peer makes the same keys every time"
    groups = [*memory.messages(runner, rng), *_published(peer.scheme)]
    for outcome in runner.run({"testGroups": groups}):
        if outcome.failed:
            yield f"{outcome.test['comment']}: {cause(outcome)}"
    pk, sk = trusted.keygen(rng)
    if peer.verify(pk, rng(32), trusted.sign(sk, rng(32), rng)):
        yield "the peer accepts the signature of another message"


def _published(scheme: Scheme) -> Sequence[Json]:
    """The set's tests on keys that keygen can make. A set that a user has added has none."""
    paths = (published.FOLDER / published.name(scheme, kind) for kind in ("verify", "sign"))
    return [
        {**group, "tests": [test for test in group["tests"] if "skPatch" not in test]}
        for path in paths
        if path.exists()
        for group in check.load(path)["testGroups"]
    ]


if __name__ == "__main__":
    serve(lambda scheme: Native(scheme, *sys.argv[1:]))
