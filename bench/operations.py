"""The operations of one parameter set, as cases to time: ours, and a peer's on the same keys."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from oilproof.bench.admission import admit_library, admitted_build
from oilproof.bench.timing import MOST_CALLS, Case, Result, buffer, exported, measure, timer
from oilproof.drbg import DRBG_SEED_BYTES, Drbg
from oilproof.equivalence.exports import dynamic_symbols
from oilproof.equivalence.nist import NistLibrary
from oilproof.errors import BadInput
from oilproof.native import Native, backends
from oilproof.native.binding import check, ffi, load
from oilproof.parameters import Scheme

PEER = "peer"
SECONDS = 1.0
MESSAGE_BYTES = 32

# The calls go through this many messages, so that no branch predictor learns one signature.
BATCH = 64


class Workload:
    """One key pair with its signed messages, and all that the calls on them point to."""

    def __init__(self, native: Native) -> None:
        self.native, self.scheme, self.lib = native, native.scheme, load(native.library)
        rng = Drbg(bytes(DRBG_SEED_BYTES))
        self.keys = native.keygen(rng)
        self.pk, self.sk = map(buffer, self.keys)
        fast, sk = native, self.keys[1]
        if self.scheme.seeded_secret_key and self.scheme.prepared:
            fast, sk = native.prepared(), native.prepare_secret_key(sk)
        texts = [rng(MESSAGE_BYTES) for _ in range(BATCH)]
        self.signed = [(text, fast.sign(sk, text, rng)) for text in texts]
        self.joined = [buffer(text + signature) for text, signature in self.signed]
        size = self.scheme.signature_bytes
        rows = [((sm, MESSAGE_BYTES, ffi.NULL), sm + MESSAGE_BYTES, size) for sm in self.joined]
        self.items = ffi.new("oilproof_signed[]", rows)
        self.messages = [ffi.addressof(item, "message") for item in self.items]
        self.new_keys = tuple(buffer(len(key)) for key in self.keys)
        self.out = buffer(MESSAGE_BYTES + size + BATCH)
        draw = ffi.cast("void *", exported(timer(), "oilproof_time_draw"))
        self.random = ffi.new("oilproof_random *", {"draw": draw})

    def case(self, operation: str, function: Any, arguments: Any, **more: Any) -> Case:
        return Case(self.scheme.name, self.native.backend, operation, function, arguments, **more)

    def signing(self, operation: str, config: Any, sk: Any, lib: Any = None) -> Case:
        rows = [(config, self.out, text, sk, len(sk), self.random) for text in self.messages]
        return self.case(operation, (lib or self.lib).oilproof_sign, rows)

    def verifying(self, operation: str, config: Any, pk: Any, lib: Any = None) -> Case:
        rows = [
            (config, text, item.signature, item.signature_length, pk, len(pk))
            for text, item in zip(self.messages, self.items, strict=True)
        ]
        return self.case(operation, (lib or self.lib).oilproof_verify, rows)


def _three(w: Workload, build: Native) -> Iterator[Case]:
    config, lib = build.config(), load(build.library)
    yield w.case("keygen", lib.oilproof_keygen, [(config, *w.new_keys, w.random)])
    yield w.signing("sign", config, w.sk, lib)
    yield w.verifying("verify", config, w.pk, lib)


def _plain(w: Workload) -> Iterator[Case]:
    yield from _three(w, w.native)
    for solver in w.scheme.solvers[1:]:
        yield w.signing(f"sign-{solver}", w.native.config(solver), w.sk)


def _precomputed(w: Workload, solver: str) -> Iterator[Case]:
    lib, made = w.lib, ffi.new("oilproof_pool **")
    check(
        lib, lib.oilproof_pool_new(made, w.native.config(solver), MOST_CALLS + 1, w.sk, len(w.sk))
    )
    pool = ffi.gc(made[0], lib.oilproof_pool_free)

    def empty(_calls: int) -> None:
        while lib.oilproof_pool_count(pool):
            check(lib, lib.oilproof_pool_sign(pool, w.out, w.messages[0]))

    def fill(calls: int) -> None:
        check(lib, lib.oilproof_pool_fill(pool, calls, w.random))

    suffix = "" if solver == "gauss" else f"-{solver}"
    phase = partial(w.case, token_bytes=w.native.token_bytes)
    yield phase(f"offline{suffix}", lib.oilproof_pool_fill, [(pool, 1, w.random)], before=empty)
    rows = [(pool, w.out, text) for text in w.messages]
    yield phase(f"online{suffix}", lib.oilproof_pool_sign, rows, before=fill)


def _contest(w: Workload) -> Iterator[Case]:
    """Circulant signing beside plain UOV over GF(31), both on unpacked keys of random bytes."""
    config, function = w.native.config(), exported(w.native.library, "oilproof_contest_sign")
    measure_key = exported(w.native.library, "oilproof_contest_key_bytes")
    key_bytes = ffi.cast("size_t (*)(const oilproof_scheme *, int)", measure_key)
    for plain, operation in enumerate(("sign-unpacked", "sign-plain-uov")):
        key = buffer(Drbg(bytes(DRBG_SEED_BYTES))(key_bytes(config.scheme, plain)))
        rows = [(config, w.out, text, key, len(key), w.random, plain) for text in w.messages]
        yield w.case(operation, function, rows)


def _amortised(w: Workload) -> Iterator[Case]:
    """What a caller gains by keeping a grown key, or by bringing many signatures at once."""
    native, (pk, sk) = w.native, w.keys
    if w.scheme.seeded_secret_key and w.scheme.prepared:
        grown = buffer(native.prepare_secret_key(sk))
        yield w.signing("sign-prepared", native.prepared().config(), grown)
    if w.scheme.seeded_public_key and w.scheme.prepared:
        grown = buffer(native.prepare_public_key(pk))
        yield w.verifying("verify-prepared", native.prepared().config(), grown)
    rows = [(native.config(), w.out, w.items, BATCH, w.pk, len(pk))]
    yield w.case("verify-batch", w.lib.oilproof_verify_many, rows, share=BATCH)


def _reading(w: Workload) -> Iterator[Case]:
    read = exported(timer(), "oilproof_time_read")
    yield w.case("read-secret-key", read, [(w.sk, len(w.sk))])
    yield w.case("read-public-key", read, [(w.pk, len(w.pk))])


def _peer(w: Workload, path: Path) -> Iterator[Case]:
    """NIST's interface to our library takes the fastest back end, so a build of ours is timed
    through its own, which lets us choose."""
    admit_library(w.scheme, path)
    defined, imported = dynamic_symbols(path)
    backend, fastest = w.native.backend, backends()[-1]
    if "oilproof_find" in defined:
        build = admitted_build(w.scheme, backend, path)
        return (replace(case, impl=PEER) for case in _three(w, build))
    if backend != fastest and any(re.match("oilproof_.*_crypto_sign", name) for name in imported):
        raise BadInput(
            f"{path} calls a build of ours, which would run {fastest} against our {backend}: "
            "give --with that build itself"
        )
    return _nist(w, path)


def _nist(w: Workload, path: Path) -> Iterator[Case]:
    peer = NistLibrary(w.scheme, path)
    peer.supply(exported(timer(), "oilproof_time_randombytes"))
    length = ffi.new("unsigned long long *")
    arguments = {
        "keygen": ("keypair", [w.new_keys]),
        "sign": ("sign", [(w.out, length, sm, MESSAGE_BYTES, w.sk) for sm in w.joined]),
        "verify": ("open", [(w.out, length, sm, len(sm), w.pk) for sm in w.joined]),
    }
    for operation, (role, rows) in arguments.items():
        yield Case(w.scheme.name, PEER, operation, peer.addresses[role], rows)


def cases(w: Workload, peer: Path | None = None) -> list[Case]:
    """Every operation of the set. They point into the workload, which must outlive them."""
    found = [*_plain(w), *(_peer(w, peer) if peer else ()), *_amortised(w), *_reading(w)]
    for solver in w.scheme.solvers if w.native.token_bytes else ():
        found += _precomputed(w, solver)
    return [*found, *(_contest(w) if w.scheme.family == "circulant" else ())]


def bench(
    scheme: str | Scheme,
    peer: str | Path | None = None,
    backend: str | None = None,
    library: str | Path | None = None,
    seconds: float = SECONDS,
    operations: Collection[str] | None = None,
) -> list[Result]:
    """Time the operations of a set, or some of them, beside a library with NIST's interface."""
    workload = Workload(admitted_build(scheme, backend, library))
    found = cases(workload, Path(peer) if peer else None)
    return measure([c for c in found if operations is None or c.operation in operations], seconds)
