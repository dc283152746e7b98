"""A key or a signature as people hand it over: raw, hex or base64, and a key as DER or PEM."""

import binascii
import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from operator import attrgetter
from pathlib import Path

from oilproof import files, parameters
from oilproof.errors import BadInput, TooLarge, located
from oilproof.parameters import Scheme

__all__ = ["read_key", "read_signature"]

_PEM = re.compile(r"-----BEGIN ([A-Z0-9 ]+)-----([^-]*)(-----END \1-----)?")
_LABELS = {"public": ("PUBLIC KEY", "CERTIFICATE"), "secret": ("PRIVATE KEY",)}
_SEQUENCE = b"\x30"


def limit() -> int:
    """The most that is read: room for the largest pair of keys as UTF-16 text."""
    return 8 * max(s.public_key_bytes + s.secret_key_bytes for s in parameters.schemes())


def from_hex(text: str) -> bytes:
    """Bytes from hex as people write it, or else a `ValueError`."""
    return bytes.fromhex("".join(re.sub(r"\b0[xX]|[:,]", " ", text).split()))


def from_text(text: str) -> Iterator[tuple[str, bytes]]:
    """Each encoding in which the text is whole bytes, and those bytes.

    >>> list(from_text("0xA0, 0xB1")), list(from_text("oLE"))
    ([('hex', b'\\xa0\\xb1')], [('base64', b'\\xa0\\xb1')])
    """
    with suppress(ValueError):
        yield "hex", from_hex(text)
    with suppress(ValueError):
        digits = "".join(text.split()).rstrip("=").replace("-", "+").replace("_", "/")
        yield "base64", binascii.a2b_base64(digits + "=" * (-len(digits) % 4), strict_mode=True)


def read_key(scheme: Scheme, kind: str, path: Path) -> bytes:
    """The raw bytes of a "public" or "secret" key. One of another set is refused by that name."""
    data, size = files.read_bytes(path, limit()), f"{kind}_key_bytes"
    with located(str(path)):
        forms = _forms(data, _LABELS[kind])
        for _, form in forms:
            if form.startswith(_SEQUENCE) and (key := _contained(scheme, kind, form)):
                return key
        if forms[0][0] == "PEM":
            raise BadInput("its PEM block is damaged: it holds no whole key in DER")
        # Text comes first: the hex of one set's seed is as long as another set's key.
        sizes = {getattr(each, size) for each in parameters.schemes()}
        name, key = next((form for form in forms if len(form[1]) in sizes), forms[0])
        try:
            scheme.check_key(kind, len(key))
        except BadInput as error:
            raise BadInput(f"{error}{_hint(scheme, name, key, getattr(scheme, size))}") from None
    return key


def read_signature(scheme: Scheme, path: Path) -> tuple[bytes, str | None]:
    """The raw bytes, and what is wrong with their number."""
    wanted = scheme.signature_bytes
    size = f"a signature of {scheme.name} has {wanted} bytes"
    try:
        forms = _forms(files.read_bytes(path, limit()))
    except TooLarge:
        return b"", f"{size}, and this file has more than {limit()}"
    name, data = next((form for form in reversed(forms) if len(form[1]) == wanted), forms[0])
    if len(data) == wanted:
        return data, None
    return data, f"{size}, not {len(data)}{_hint(scheme, name, data, wanted)}"


def _forms(data: bytes, labels: tuple[str, ...] = ()) -> list[tuple[str, bytes]]:
    """What the file may hold, the likeliest first. The raw bytes come last."""
    text = files.decoded(data).read()
    if labels and (blocks := _PEM.findall(text)):
        label, body, end = next((block for block in blocks if block[0] in labels), blocks[0])
        if not end:
            raise BadInput(
                f"its PEM block is cut short or has headers: no END {label[:40]} follows"
            )
        return [("PEM", dict(from_text(body)).get("base64", b""))]
    bare = re.sub("#.*", "", text)
    return [*(from_text(bare) if bare.strip() and "\ufffd" not in bare else ()), ("raw", data)]


def _contained(scheme: Scheme, kind: str, der: bytes) -> bytes | None:
    from oilproof.key_containers import unpack

    if not (found := unpack(der)):
        return None
    names = " or ".join(each.name for each in found.keys)
    if found.kind != kind:
        raise BadInput(f"this is a {found.kind} key of {names}, not a {kind} key")
    # Two variants of a set share a key if it is as long in both.
    shape = attrgetter("format", "field", "vinegar", "oil", f"{kind}_key_bytes")
    for each, key in found.keys.items():
        if shape(each) == shape(scheme):
            return key
    raise BadInput(f"this is a {kind} key of {names}, not of {scheme.name}")


def _hint(scheme: Scheme, form: str, data: bytes, wanted: int) -> str:
    """What bytes that lack the `wanted` size may be, as the end of a message. It may be empty."""
    for name, size in (
        ("public key", scheme.public_key_bytes),
        ("secret key", scheme.secret_key_bytes),
        ("signature", scheme.signature_bytes),
    ):
        if len(data) == size:
            return f" (this has the size of its {name})"
    if data.startswith((_SEQUENCE + b"\x82", _SEQUENCE + b"\x83")):
        return " (it looks like DER, but cut short or damaged)"
    if form != "raw":
        return f" (read as {form})"
    if data[wanted:] and not data[wanted:].strip(b"\r\n"):
        return f" (it ends in a newline: `head -c {wanted}` removes that)"
    if len(data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")) == wanted:
        return " (it was saved as text, which added a byte order mark or changed its newlines)"
    return ""
