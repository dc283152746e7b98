"""Each back end gives the official bytes, including where the official signer retries."""

import hashlib
import json
from itertools import product
from pathlib import Path

import pytest

from oilproof.drbg import Drbg
from oilproof.equivalence.nist import NistLibrary
from oilproof.native import BACKENDS, Native, backends, library_path
from oilproof.parameters import find
from oilproof.vectors import rsp

HERE = Path(__file__).parent
KNOWN = json.loads((HERE.parent / "known_answers.json").read_text())["schemes"]
LEVEL_ONE = [name for name in KNOWN if find(name).level == 1]
WHOLE_FILES = ["uov-r2-Ip-pkc-skc", "rainbow-I-compressed", "mqsign-lr-1"]
MODELLED = ["uov-r2-Is-pkc", "uov-r3-Ip-pkc-skc", "rainbow-I-compressed", "mqsign-lr-1"]


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def opened(name, backend):
    if backend not in backends():
        pytest.skip(f"this CPU cannot run the {backend} back end")
    return Native(name, backend)


def check_first_record(implementation):
    record = rsp.answer(implementation, next(rsp.requests(1)))
    assert sha256(record.text().encode()) == KNOWN[implementation.scheme.name]["nistkat_sha256"]
    assert implementation.verify(record.pk, record.msg, record.sm[record.mlen :])


def check_retries(native):
    for known in KNOWN[native.scheme.name]["retry_vectors"]:
        rng, message = Drbg(bytes.fromhex(known["seed"])), bytes.fromhex(known["msg"])
        _, sk = native.keygen(rng)
        assert sha256(message + native.sign(sk, message, rng)) == known["sm_sha256"]


def cases(quick):
    return [
        pytest.param(name, backend, marks=[] if quick(name, backend) else [pytest.mark.sweep])
        for name in KNOWN
        for backend in BACKENDS
    ]


@pytest.mark.parametrize(
    ("name", "backend"), cases(lambda name, backend: backend != "portable" or name in LEVEL_ONE)
)
def test_first_record_and_retries(name, backend):
    native = opened(name, backend)
    check_first_record(native)
    check_retries(native)


@pytest.mark.parametrize(
    ("name", "backend"), cases(lambda name, backend: backend != "portable" and name in WHOLE_FILES)
)
def test_whole_file(name, backend):
    digest = hashlib.sha256()
    for piece in rsp.response_file(opened(name, backend), 100):
        digest.update(piece.encode())
    assert digest.hexdigest() == KNOWN[name]["rsp_sha256"]


def test_nist_interface_is_wired_to_each_set(tmp_path):
    # A copy is loaded afresh, and so finds the randombytes that the test supplies.
    copy = tmp_path / "copy.so"
    copy.write_bytes(library_path().read_bytes())
    for name in KNOWN:
        check_first_record(NistLibrary(name, copy, guard=True))


@pytest.mark.parametrize("names", [MODELLED, pytest.param(list(KNOWN), marks=pytest.mark.sweep)])
def test_gfni_and_avx512_through_models_of_their_instructions(build, modelled, names):
    library = build(
        redo=["gfni/avx2/*.o", "avx512/avx*/*.o", "vaes/*_512.o", "schemes/backends.o"],
        CPPFLAGS="'-D__builtin_cpu_supports(feature)=1'",
        **modelled,
    )
    for name, backend in product(names, ("gfni", "avx512")):
        native = Native(name, backend, library)
        check_first_record(native)
        pk, sk = native.keygen(Drbg(bytes(48)))
        options = [(solver, ahead) for solver in native.scheme.solvers for ahead in (False, True)]
        made = [native.sign(sk, b"", Drbg(bytes(48)), *each) for each in options]
        assert made == [Native(name, "avx2").sign(sk, b"", Drbg(bytes(48)), *o) for o in options]
        assert all(native.verify_many(pk, [(b"", signature) for signature in made]))
