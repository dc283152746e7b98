"""The C library from Python: errors, streams, threads, batches and prepared keys."""

import doctest
import io
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import oilproof.native
from oilproof.drbg import Drbg
from oilproof.errors import BadInput, SigningFailed, Unsupported
from oilproof.native import Native, backends
from oilproof.parameters import schemes
from oilproof.secret_keys import CraftedKey

FAMILIES = ["uov-r2-Ip-pkc", "rainbow-I-classic", "mqsign-rr-1", "uov-slk-I", "circulant-80"]


def seeded(number=0):
    return Drbg(bytes([number]) * 48)


def test_examples():
    assert doctest.testmod(oilproof.native)[:2] == (0, 3)
    page = (Path(__file__).parents[2] / "docs" / "c.md").read_text()
    text = "\n".join(re.findall(r"```pycon\n(.*?)```", page, re.DOTALL))
    example = doctest.DocTestParser().get_doctest(text, {}, "c.md", None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed


@pytest.mark.parametrize("name", FAMILIES)
def test_a_stream_is_its_bytes(name):
    native, message = Native(name), bytes(range(251)) * 10_000
    pk, sk = native.keygen(seeded())
    signature = native.sign(sk, io.BytesIO(message), seeded(1))
    assert signature == native.sign(sk, message, seeded(1))
    assert native.verify(pk, io.BytesIO(message), signature)
    assert not native.verify(pk, io.BytesIO(message[:-1]), signature)


@pytest.mark.parametrize("name", FAMILIES)
def test_threads_agree_with_one(name):
    native = Native(name)

    def work(number):
        pk, sk = native.keygen(seeded(number))
        signature = native.sign(sk, b"text", seeded(number))
        return signature, native.verify(pk, b"text", signature)

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(work, range(16))) == [(work(n)[0], True) for n in range(16)]


@pytest.mark.parametrize("backend", backends())
@pytest.mark.parametrize("name", [*FAMILIES, "rainbow-I-compressed", "uov-r2-Is-classic"])
def test_a_batch_gets_the_verdicts_of_single_checks(name, backend):
    signer, rng = Native(name), seeded()
    pk, sk = signer.keygen(rng)
    signature = signer.sign(sk, b"text", rng)
    changed = [signature[:i] + bytes([signature[i] ^ 1]) + signature[i + 1 :] for i in (0, 40)]
    kinds = [(b"text", signature)] * 2 + [(b"other", signature), (b"text", signature[:-1])]
    kinds += [(b"text", each) for each in changed]
    for count in (0, 2, 5, 131 if backend != "portable" else 66):
        picks = [pick % len(kinds) for pick in rng(count)]
        verdicts = Native(name, backend).verify_many(pk, [kinds[pick] for pick in picks])
        assert verdicts == [pick < 2 for pick in picks]


@pytest.mark.parametrize("name", [s.name for s in schemes() if s.seeded_public_key])
def test_prepared_keys_give_the_same_signatures(name):
    native = Native(name)
    pk, sk = native.keygen(seeded())
    signature = native.sign(sk, b"text", seeded(1))
    classic = native.prepared()
    assert classic.scheme.name == name.replace(native.scheme.variant, "classic")
    assert classic.sign(native.prepare_secret_key(sk), b"text", seeded(1)) == signature
    assert classic.verify(native.prepare_public_key(pk), b"text", signature)


@pytest.mark.parametrize("name", FAMILIES)
def test_a_degenerate_key_is_a_named_error(name):
    native = Native(name)
    sk = CraftedKey(seeded()(32).ljust(native.scheme.secret_key_bytes, b"\0"))
    for ahead in {False, bool(native.token_bytes)}:
        with pytest.raises(SigningFailed, match="no try gave an invertible system"):
            native.sign(sk, b"", precompute=ahead)


def test_a_failing_generator_stops_the_operation():
    def broken(_length):
        raise OSError("no entropy")

    with pytest.raises(OSError, match="no entropy"):
        Native("toy-uov").keygen(broken)
    with pytest.raises(BadInput, match="gave 3 bytes"):
        Native("toy-uov").keygen(lambda _length: b"abc")


def test_refusals(tmp_path):
    native = Native("uov-r3-Ip-classic")
    pk, sk = Native("uov-r2-Ip-classic").keygen()
    with pytest.raises(BadInput, match="fits uov-r2-Ip-classic"):
        native.verify(pk, b"", b"")
    with pytest.raises(BadInput, match="fits uov-r2-Ip-classic"):
        native.sign(sk, b"")
    _, sk = native.keygen()
    with pytest.raises(Unsupported, match="multiple of 2"):
        native.sign(sk, b"", solver="bmi1")
    for message in ("text", io.StringIO("text")):
        with pytest.raises(BadInput, match="binary"):
            native.sign(sk, message)
    with pytest.raises(BadInput, match="unknown back end"):
        Native("toy-uov", "neon")
    with pytest.raises(BadInput, match="no such file"):
        Native("toy-uov", library=tmp_path / "missing.so")
    (tmp_path / "text.so").write_text("not a library\n" * 10)
    with pytest.raises(BadInput, match="invalid ELF header"):
        Native("toy-uov", library=tmp_path / "text.so")
