"""On an ARM machine, with the two libraries that aarch64.sh has put beside the checkout."""

import hashlib
import json
import os
import platform
import shutil
from pathlib import Path

import pytest

from oilproof.drbg import Drbg
from oilproof.native import Native, NativeError, backends, library_path
from oilproof.vectors import rsp

ROOT = Path(__file__).parents[2]
CROSS, X86 = ROOT.parent / "aarch64.so", ROOT.parent / "x86_64.so"
KNOWN = json.loads((ROOT / "tests" / "known_answers.json").read_text())["schemes"]
TOYS = ["toy-uov", "toy-rainbow", "toy-mqsign-lr", "toy-circulant"]

pytestmark = [
    pytest.mark.sweep,
    pytest.mark.skipif(platform.machine() != "aarch64", reason="run it by `make test-aarch64`"),
]


@pytest.mark.parametrize("name", KNOWN)
def test_every_known_answer(name):
    native, digest = Native(name, library=CROSS), hashlib.sha256()
    for piece in rsp.response_file(native, 100):
        digest.update(piece.encode())
    assert digest.hexdigest() == KNOWN[name]["rsp_sha256"]
    for known in KNOWN[name]["retry_vectors"]:
        rng, message = Drbg(bytes.fromhex(known["seed"])), bytes.fromhex(known["msg"])
        signed = message + native.sign(native.keygen(rng)[1], message, rng)
        assert hashlib.sha256(signed).hexdigest() == known["sm_sha256"]


def test_a_forked_child_cannot_spend_a_token():
    native = Native("toy-uov", library=CROSS)
    pk, sk = native.keygen()
    with native.pool(sk, 3, background=False) as pool:
        pool.fill()
        if not (child := os.fork()):
            status = 1
            try:
                with pytest.raises(NativeError, match="forked"):
                    pool.sign(b"text")
                status = 0
            finally:
                os._exit(status)
        assert os.waitpid(child, 0)[1] == 0
        assert native.verify(pk, b"text", pool.sign(b"text"))


@pytest.mark.parametrize("name", ["uov-r3-Ip-pkc", "rainbow-I-classic", "circulant-80"])
def test_keygen_sign_and_verify(cli, tmp_path, name):
    pk, sk, sig = (tmp_path / each for each in ("pk", "sk", "sig"))
    assert cli("keygen", name, "--pk", pk, "--sk", sk).status == 0
    assert cli("sign", name, "--sk", sk, "--msg", __file__, "--sig", sig).status == 0
    assert cli("verify", name, "--pk", pk, "--msg", __file__, "--sig", sig).status == 0
    assert cli("verify", name, "--pk", pk, "--msg", ROOT / "LICENSE", "--sig", sig).status == 1


@pytest.mark.parametrize("name", TOYS)
def test_vectors_compare_and_explain(cli, tmp_path, name):
    assert cli("vectors", "check", ROOT / "vectors" / "suite" / f"{name}.rsp").status == 0
    assert cli("vectors", "make", name, "--out", tmp_path / "made").status == 0
    for kind in ("sign", "verify", "digest"):
        made = tmp_path / "made" / f"{name}.{kind}.json"
        assert made.read_bytes() == (ROOT / "vectors" / "suite" / made.name).read_bytes()
    assert cli("compare", name, "--with", shutil.copy(CROSS, tmp_path)).status == 0
    assert cli("explain", name).status == 0


@pytest.mark.parametrize(
    "line",
    [
        "reuse uov-r3-Ip-classic",
        "reuse toy-rainbow",
        "leak toy-uov",
        "weak uov-r3-Ip-classic --fault stuck-bit",
        "public circulant-80",
    ],
)
def test_an_attack_forges(cli, line):
    outcome = cli("attack", *line.split(), "--seed", "1")
    assert outcome.status == 0 and "the C verifier accepts" in outcome.out


def test_prove_reads_a_library_for_x86_64(cli, tmp_path):
    outcome = cli("prove", "toy-uov", "--library", X86, "--backend", "avx2", "--json")
    results = json.loads(outcome.out)["results"]
    assert outcome.status == 0 and {result["status"] for result in results} == {"proved"}
    assert {"keygen", "sign", "verify", "eliminate"} <= {result["kernel"] for result in results}
    # Each vpxor whose first source is ymm0 becomes a vpor.
    wrong = tmp_path / "wrong.so"
    wrong.write_bytes(X86.read_bytes().replace(b"\xc5\xfd\xef", b"\xc5\xfd\xeb"))
    only = ("--backend", "avx2", "--kernel", "select")
    assert cli("prove", "toy-uov", "--library", wrong, *only).status == 1


def test_what_needs_x86_64_says_so(cli):
    assert backends() == backends(CROSS) == ("portable",)
    assert cli("kat", "toy-uov", "--impl", "avx2").refused("avx2")
    assert cli("bench", "toy-uov").refused("x86-64")
    assert cli("prove", "toy-uov").refused("x86-64", "--library")
    assert cli("prove", "toy-uov", "--library", library_path()).refused("x86-64")
