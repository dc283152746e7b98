"""Making all the vector files of a set, from a seed and the Sage specification."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache, partial
from itertools import islice
from pathlib import Path

from oilproof import kinds, outputs
from oilproof.parameters import Scheme
from oilproof.spec import Specification
from oilproof.vectors import (
    document,
    kernels,
    published,
    rare,
    rsp,
    seeded,
    signing,
    traces,
    verifying,
)
from oilproof.vectors.document import Json
from oilproof.vectors.source import Source, key_pair, signer_of

_HEADERS = {
    "sign": "Key generation and signing. Each signature without an skPatch also verifies.",
    "verify": "Valid and invalid signatures.",
    "digest": "One digest over many seeded keys and signatures.",
    "trace": "The intermediate values of signing.",
    "kernel": "Field arithmetic, solving and block inversion.",
}


class _Shared:
    """The costly part, which is the same for the variants that sign alike."""

    def __init__(self, scheme: Scheme, seed: bytes) -> None:
        self.source = Source(scheme, seed)
        found = rare.search(self.source)
        self.sign = list(signing.tests(self.source, found))
        self.base, self.verify = verifying.tests(self.source)
        self.trace = list(traces.tests(self.source, found))


_shared = lru_cache(1)(_Shared)


def documents(
    scheme: Scheme, seed: bytes = rsp.NIST_SEED, full_keys: bool = False
) -> Iterator[tuple[str, Json]]:
    """Each kind of `published.KINDS`, with its document."""
    signer = signer_of(scheme)
    shared = _shared(signer, seed)
    keygen = partial(key_pair, signer if signer.variant == scheme.variant else scheme)
    # In Sage a real key costs as much as 50 signatures.
    key_count, signatures = (8, 32) if scheme.status == "toy" else (2, 128)
    keys = [
        document.key(key_seed, *keygen(key_seed), full_keys)
        for key_seed, _ in islice(seeded.keys(seed), 2)
    ]

    def whole(kind: str, *groups: Json) -> tuple[str, Json]:
        return kind, document.assemble(scheme.name, [_HEADERS[kind]], groups, seed)

    pairs = [document.test("a key pair", ["Basic"], **key) for key in keys]
    sign = [t for t in shared.sign if not (scheme.seeded_secret_key and "skPatch" in t)]
    yield whole(
        "sign", {"type": "KeyGen", "tests": pairs}, {"type": "Sign", "key": keys[0], "tests": sign}
    )
    pk = keygen(shared.source.key_seed)[0]
    verify = [*shared.verify, *verifying.changed_keys(Specification(scheme), pk, shared.base)]
    yield whole("verify", {"type": "Verify", "key": keys[0], "tests": verify})
    digest = document.test(
        f"{key_count} keys, with {signatures} signatures each",
        ["Accumulated"],
        seed=seed,
        keys=key_count,
        signatures=signatures,
        sha256=seeded.accumulate(seed, key_count, signatures, keygen, shared.source.sign),
    )
    yield whole("digest", {"type": "Digest", "tests": [digest]})
    yield whole("trace", {"type": "Trace", "key": keys[0], "tests": shared.trace})


@cache
def _kernel_text(field: str, seed: bytes) -> str:
    groups = kernels.groups(field, seed)
    return document.text(document.assemble(field, [_HEADERS["kernel"]], groups, seed))


def contents(
    scheme: Scheme, seed: bytes = rsp.NIST_SEED, count: int = 1, full_keys: bool = False
) -> Iterator[tuple[str, Iterable[str]]]:
    """The name of each file, and its text in pieces. With no records there is no NIST file."""
    if count:
        yield published.name(scheme, "req"), rsp.request_file(count, seed)
        yield published.name(scheme, "rsp"), rsp.response_file(Specification(scheme), count, seed)
    for kind, vectors in documents(scheme, seed, full_keys):
        yield published.name(scheme, kind), [document.text(vectors)]
    yield published.name(scheme, "kernel"), [_kernel_text(scheme.field, seed)]


def paths(scheme: Scheme, folder: Path, count: int = 1) -> list[Path]:
    """The files that `write` makes."""
    endings = (*(("req", "rsp") if count else ()), *published.KINDS, "kernel")
    return [folder / document.SCHEMA.name, *(folder / published.name(scheme, e) for e in endings)]


def write(
    scheme: Scheme,
    folder: Path,
    seed: bytes = rsp.NIST_SEED,
    count: int = 1,
    full_keys: bool = False,
    step: Callable[[str], None] = lambda name: None,
    force: bool = False,
) -> list[Path]:
    """Write those files and the schema, if none would replace a file of another kind.

    Each appears whole or not at all.
    """
    outputs.check_folder(folder)
    written = paths(scheme, folder, count)
    by_name = {path.name: outputs.Output(path, kinds.VECTORS, force) for path in written}
    outputs.make_folder(folder)
    by_name[document.SCHEMA.name].write(document.SCHEMA.read_bytes())
    for name, pieces in contents(scheme, seed, count, full_keys):
        with by_name[name].writing() as stream:
            for piece in pieces:
                stream.write(piece.encode())
                step(name)
    return written
