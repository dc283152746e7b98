"""A key in DER, as oqs-provider and Bouncy Castle write it, and the sets that it may be of."""

from dataclasses import dataclass
from itertools import product
from typing import Any

from pyasn1.codec.der.decoder import decode
from pyasn1.error import PyAsn1Error
from pyasn1.type import namedtype, tag, tagmap, univ

from oilproof.errors import BadInput
from oilproof.parameters import Scheme, find

_OQS, _BOUNCY_CASTLE = "1.3.9999", "1.3.6.1.4.1.22554.2"


def _sequence(*optional: Any, **required: Any) -> Any:
    members = [namedtype.NamedType(name, shape) for name, shape in required.items()]
    members += [namedtype.OptionalNamedType(f"{k}", shape) for k, shape in enumerate(optional)]
    return univ.Sequence(componentType=namedtype.NamedTypes(*members))


class _Unparsed(univ.Any):  # type: ignore[misc]
    """Any contents, but under its own tag alone."""

    tagMap = property(lambda self: tagmap.TagMap({self.tagSet: self}))


def _tagged(number: int) -> Any:
    return _Unparsed().subtype(
        implicitTag=tag.Tag(tag.tagClassContext, tag.tagFormatConstructed, number)
    )


# RFC 5280's and RFC 5958's structures. All that we do not need is left unparsed, so that no list
# in a file can take long to read.
_ALGORITHM = _sequence(univ.Any(), identifier=univ.ObjectIdentifier())
_PUBLIC = _sequence(algorithm=_ALGORITHM, key=univ.BitString())
_SECRET = _sequence(
    _tagged(0), _tagged(1), version=univ.Integer(), algorithm=_ALGORITHM, key=univ.OctetString()
)
_ENCRYPTED = _sequence(algorithm=_ALGORITHM, key=univ.OctetString())
_SIGNED = _sequence(
    *map(_tagged, (1, 2, 3)),
    version=_tagged(0),
    **{name: univ.Any() for name in ("serial", "signer", "issuer", "validity", "subject")},
    public=_PUBLIC,
)
_CERTIFICATE = _sequence(signed=_SIGNED, algorithm=_ALGORITHM, signature=univ.BitString())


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
        # Each variant's hybrids take the numbers after it: two at level I, and one above.
        step = 3 if level == "I" else 2
        named[f"{_OQS}.5.{i + 1}.{step * j + 1}.1"] = (name := f"rainbow-{level}-{variant}",)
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
    if certificate := _parsed(der, _CERTIFICATE):
        return _public(certificate[0]["signed"]["public"])
    if public := _parsed(der, _PUBLIC):
        return _public(public[0])
    if secret := _parsed(der, _SECRET):
        return _identify("secret", secret[0]["algorithm"], bytes(secret[0]["key"]))
    if _parsed(der, _ENCRYPTED):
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
    return _identify("public", info["algorithm"], info["key"].asOctets())


def _identify(kind: str, algorithm: Any, contents: bytes) -> Container:
    """Both writers put some keys in a further OCTET STRING, and the public key after the secret."""
    identifier = str(algorithm["identifier"])
    if not (names := _identifiers().get(identifier)):
        raise BadInput(f"the key's algorithm {identifier[:80]} is no UOV or Rainbow that we know")
    forms = [*map(bytes, _parsed(contents, univ.OctetString())), contents]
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
