"""Keys and signatures as other programs and people hand them over."""

import base64
import random
import textwrap
from functools import cache
from pathlib import Path

import pytest

from oilproof.drbg import Drbg
from oilproof.errors import BadInput
from oilproof.key_files import read_key
from oilproof.native import Native
from oilproof.parameters import find

SET = "uov-r2-Ip-pkc-skc"

# The contents of object identifiers, as in files that oqs-provider and Bouncy Castle wrote.
OQS_IP_PKC, OQS_IP_SKC, OQS_IS_SKC = "2bce0f090601", "2bce0f090a01", "2bce0f090901"
BC_IP_SKC, BC_RAINBOW_III_COMPRESSED = "2b0601040181b01a020e06", "2b0601040181b01a020903"
ED25519 = "2b6570"


def tagged(tag, *parts):
    body = b"".join(parts)
    size = len(body).to_bytes((len(body).bit_length() + 7) // 8 or 1)
    return bytes([tag]) + (size if len(body) < 128 else bytes([128 + len(size)]) + size) + body


def algorithm(oid):
    return tagged(0x30, tagged(6, bytes.fromhex(oid)))


def public(oid, key):
    return tagged(0x30, algorithm(oid), tagged(3, b"\0", key))


def secret(oid, key, *more):
    return tagged(0x30, tagged(2, b"\0"), algorithm(oid), tagged(4, key), *more)


def certificate(oid, key):
    name, dates = tagged(0x30), tagged(0x30, *[tagged(0x17, b"260101000000Z")] * 2)
    head = tagged(0xA0, tagged(2, b"\2")), tagged(2, b"\1"), algorithm(oid), name, dates, name
    body = tagged(0x30, *head, public(oid, key), tagged(0xA3, tagged(0x30)))
    return tagged(0x30, body, algorithm(oid), tagged(3, bytes(9)))


def pem(label, der):
    lines = textwrap.wrap(base64.b64encode(der).decode(), 64)
    return "\n".join([f"-----BEGIN {label}-----", *lines, f"-----END {label}-----", ""]).encode()


@cache
def keys(name=SET):
    return Native(name).keygen(Drbg(bytes(48)))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("msg").write_bytes(b"a message")


def read(data, kind="public", name=SET):
    Path("key").write_bytes(data)
    return read_key(find(name), kind, Path("key"))


TEXTS = {
    "hex": lambda data: data.hex().encode(),
    "hex from Windows": lambda data: f"{data.hex().upper()}\r\n".encode("utf-16"),
    "hex with a remark": lambda data: f"\ufeff# mine\n0x{data.hex()}\n".encode(),
    "hex as OpenSSL prints it": lambda data: textwrap.fill(data.hex(":"), 45).encode(),
    "hex as C has it": lambda data: ", ".join(map("{:#04x}".format, data)).encode(),
    "base64": base64.encodebytes,
    "base64 for URLs": lambda data: base64.urlsafe_b64encode(data).rstrip(b"="),
}


@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
def test_text_reads_as_raw_bytes_do(cli, text):
    Path("pk").write_bytes(text(keys()[0]))
    Path("sk").write_bytes(text(keys()[1]))
    verify = "verify", SET, "--pk", "pk", "--msg", "msg", "--sig", "text"
    assert cli("sign", SET, "--sk", "sk", "--msg", "msg", "--sig", "sig").status == 0
    signature = Path("sig").read_bytes()
    Path("text").write_bytes(text(signature))
    assert cli(*verify).out == "valid\n"
    Path("text").write_bytes(text(signature[::-1]))
    assert cli(*verify).out == "invalid\n"
    Path("text").write_bytes(text(signature + b"\0"))
    assert "has 128 bytes, not 129 (read as" in cli(*verify).out


@pytest.mark.parametrize(
    "wrap",
    [
        lambda label, der: der,
        lambda label, der: base64.b64encode(der),
        pem,
        lambda label, der: b"Bag Attributes\r\n" + pem(label, der).replace(b"\n", b"\r\n"),
        lambda label, der: pem("EC PARAMETERS", b"\5\0") + pem(label, der),
    ],
)
def test_the_containers_of_both_writers(wrap):
    pk, sk = keys()
    for oid in (OQS_IP_SKC, OQS_IP_PKC, BC_IP_SKC):
        assert read(wrap("PUBLIC KEY", public(oid, pk))) == pk
    assert read(wrap("CERTIFICATE", certificate(OQS_IP_SKC, pk))) == pk
    assert read(wrap("PRIVATE KEY", secret(OQS_IP_SKC, tagged(4, sk + pk))), "secret") == sk
    assert read(wrap("PRIVATE KEY", secret(BC_IP_SKC, sk)), "secret") == sk


def test_what_follows_a_secret_key_is_passed_over():
    pk, sk = keys()
    attributes, public_key = tagged(0xA0, b"not even DER"), tagged(0x81, b"\0", pk)
    for more in ([attributes], [public_key], [attributes, public_key]):
        assert read(secret(BC_IP_SKC, sk, *more), "secret") == sk


def test_bouncy_castle_wraps_a_rainbow_key_twice():
    name = "rainbow-III-compressed"
    pk, sk = keys(name)
    assert read(public(BC_RAINBOW_III_COMPRESSED, tagged(4, pk)), "public", name) == pk
    assert read(secret(BC_RAINBOW_III_COMPRESSED, tagged(4, sk)), "secret", name) == sk


@pytest.mark.parametrize(
    ("oid", "name"),
    [
        ("2bce0f05010401", "rainbow-I-circumzenithal"),
        ("2bce0f05010701", "rainbow-I-compressed"),
        ("2bce0f05020501", "rainbow-III-compressed"),
    ],
)
def test_oqs_provider_numbers_rainbow_in_two_ways(oid, name):
    pk, sk = keys(name)
    assert read(secret(oid, tagged(4, sk + pk)), "secret", name) == sk


def test_a_size_tells_the_rounds_apart():
    pk, sk = keys(later := "uov-r3-Ip-pkc-skc")
    assert read(public(OQS_IP_SKC, pk), "public", later) == pk
    with pytest.raises(BadInput, match=f"public key of {later}, not of {SET}"):
        read(public(OQS_IP_SKC, pk))
    with pytest.raises(BadInput, match=f"secret key of {later}, not of {SET}"):
        read(secret(OQS_IP_SKC, tagged(4, sk + pk)), "secret")


@pytest.mark.parametrize(
    ("make", "kind", "words"),
    [
        (lambda pk, sk: secret(OQS_IS_SKC, sk), "secret", "key of uov-r2-Is-pkc-skc or uov-r3-Is"),
        (lambda pk, sk: pem("PRIVATE KEY", secret(BC_IP_SKC, sk)), "public", "not a public key"),
        (lambda pk, sk: public(BC_IP_SKC, pk), "secret", "not a secret key"),
        (lambda pk, sk: secret(ED25519, tagged(4, sk)), "secret", "1.3.101.112 is no UOV"),
        (lambda pk, sk: public(BC_IP_SKC, pk[1:]), "public", "do not have 43575 bytes"),
        (lambda pk, sk: public(BC_IP_SKC, pk)[:-9], "public", "DER, but cut short or damaged"),
        (lambda pk, sk: pem("PUBLIC KEY", public(BC_IP_SKC, pk))[:-99], "public", "cut short"),
        (lambda pk, sk: pem("PUBLIC KEY", public(BC_IP_SKC, pk)[:-9]), "public", "damaged"),
        (lambda pk, sk: tagged(0x30, algorithm(ED25519), tagged(4, sk)), "secret", "encrypted"),
        (lambda pk, sk: keys("uov-r3-Ip-pkc")[0].hex().encode(), "public", "fits uov-r3-Ip-pkc"),
    ],
)
def test_a_wrong_key_is_named(make, kind, words):
    with pytest.raises(BadInput, match=words):
        read(make(*keys()), kind)


def test_the_hex_of_a_seed_is_not_taken_for_a_raw_key_of_that_length():
    with pytest.raises(BadInput, match=f"not 32; that size fits .*{SET}"):
        read(keys()[1].hex().encode(), "secret", "rainbow-I-compressed")


def test_a_raw_key_is_raw_however_it_starts():
    rng = random.Random(0)
    for start in (b"\x30", b"\x30\x1e", b"\x30\x1e\x02\x01", b"#", b"ab#", b"\xff\xfe", bytes(4)):
        for _ in range(50):
            key = (start + rng.randbytes(32))[:32]
            assert read(key, "secret") == key


def test_a_damaged_container_is_refused_or_read():
    rng, whole = random.Random(0), secret(BC_IP_SKC, keys()[1])
    for _ in range(500):
        at = rng.randrange(len(whole) - 32)
        try:
            key = read(whole[:at] + rng.randbytes(rng.randrange(3)) + whole[at + 1 :], "secret")
        except BadInput:
            continue
        assert key == keys()[1]


def test_the_audit_reads_base64_and_pem(cli):
    pk, sk = keys()
    signatures = [Native(SET).sign(sk, bytes([k])) for k in range(3)]
    Path("sigs").write_bytes(b"\n".join(map(base64.b64encode, signatures)))
    Path("pk").write_bytes(pem("PUBLIC KEY", public(OQS_IP_SKC, pk)))
    outcome = cli("audit", SET, "--pk", "pk", "--sigs", "sigs", "--json")
    assert outcome.status == 0 and '"signatures": 3' in outcome.out
