"""A key in DER, as oqs-provider and Bouncy Castle write it, and the sets that it may be of."""

from dataclasses import dataclass
from itertools import product
from typing import Any

from pyasn1.codec.der.decoder import decode
from pyasn1.error import PyAsn1Error
from pyasn1.type.univ import OctetString
from pyasn1_modules import rfc5280, rfc5958

from oilproof.errors import BadInput
from oilproof.parameters import Scheme, find

_OQS, _BOUNCY_CASTLE = "1.3.9999", "1.3.6.1.4.1.22554.2"


def _identifiers() -> dict[str, tuple[str, ...]]:
    """UOV's date from round 2, and as with liboqs's names only a size tells round 3 from it."""
    named: dict[str, tuple[str, ...]] = {}
    levels, variants = ("Is", "Ip", "III", "V"), ("classic", "pkc", "pkc-skc")
    for (i, level), (j, variant) in product(enumerate(levels), enumerate(variants)):
        rounds = f"uov-r2-{level}-{variant}", f"uov-r3-{level}-{variant}"
        named[f"{_OQS}.9.{4 * j + i + 1}.1"] = rounds
        named[f"{_BOUNCY_CASTLE}.14.{3 * i + j + 1}"] = rounds
    variants = ("classic", "circumzenithal", "compressed")
    for (i, level), (j, variant) in product(enumerate(("I", "III", "V")), enumerate(variants)):
        named[f"{_OQS}.5.{i + 1}.{2 * j + 1}.1"] = (name := f"rainbow-{level}-{variant}",)
        if level != "I":
            named[f"{_BOUNCY_CASTLE}.9.{3 * i + j - 2}"] = (name,)
    return named


@dataclass(frozen=True)
class Container:
    """A "public" or "secret" key, in each set that its identifier and its size allow."""

    kind: str
    keys: dict[Scheme, bytes]


def unpack(der: bytes) -> Container | None:
    """The key of a SubjectPublicKeyInfo, a certificate or a PKCS #8 key; None for other bytes."""
    if certificate := _parsed(der, rfc5280.Certificate()):
        return _public(certificate[0]["tbsCertificate"]["subjectPublicKeyInfo"])
    if public := _parsed(der, rfc5280.SubjectPublicKeyInfo()):
        return _public(public[0])
    if secret := _parsed(der, rfc5958.OneAsymmetricKey()):
        return _identify("secret", secret[0]["privateKeyAlgorithm"], bytes(secret[0]["privateKey"]))
    if _parsed(der, rfc5958.EncryptedPrivateKeyInfo()):
        raise BadInput("this key is encrypted: `openssl pkcs8` decrypts it")
    return None


def _parsed(der: bytes, shape: Any) -> list[Any]:
    """The one value that the bytes are, or none. An empty value of pyasn1's is false."""
    try:
        value, rest = decode(der, asn1Spec=shape)
    except (PyAsn1Error, OverflowError, MemoryError):
        return []
    return [] if bytes(rest).strip(b"\r\n") else [value]


def _public(info: Any) -> Container:
    return _identify("public", info["algorithm"], info["subjectPublicKey"].asOctets())


def _identify(kind: str, algorithm: Any, contents: bytes) -> Container:
    """Both writers put some keys in a further OCTET STRING, and the public key after the secret."""
    identifier = str(algorithm["algorithm"])
    if not (names := _identifiers().get(identifier)):
        raise BadInput(f"the key's algorithm {identifier[:80]} is no UOV or Rainbow that we know")
    forms = [*map(bytes, _parsed(contents, OctetString())), contents]
    keys = {}
    for data, scheme in product(forms, map(find, names)):
        size = getattr(scheme, f"{kind}_key_bytes")
        if len(data) in (size, size + scheme.public_key_bytes * (kind == "secret")):
            keys[scheme] = data[:size]
    if not keys:
        raise BadInput(
            f"its identifier names {names[0]}, whose keys do not have {len(forms[0])} bytes"
        )
    return Container(kind, keys)
