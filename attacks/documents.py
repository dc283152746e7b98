"""What the files of the attacks share: a versioned JSON head, and field elements in hex."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from oilproof import files
from oilproof.errors import BadInput
from oilproof.key_files import from_hex
from oilproof.parameters import Scheme, find

if TYPE_CHECKING:
    from oilproof.spec.formats.fields import Codec, Integers

TRANSCRIPT, KEY = "oilproof-transcript", "oilproof-equivalent-key"
VERSION = 1
MOST_BYTES = 256 * 2**20


def head(format_name: str, scheme: Scheme) -> dict[str, Any]:
    """The keys that open a file."""
    return {"format": format_name, "version": VERSION, "scheme": scheme.name}


def read(path: Path, format_name: str) -> tuple[Scheme, dict[str, Any]]:
    """The parameter set that a file names, and all its keys."""
    document = files.read_json(path, MOST_BYTES)
    if not isinstance(document, dict) or document.get("format") != format_name:
        raise BadInput(f'{path} must be a JSON object with "format": "{format_name}"')
    if document.get("version") != VERSION:
        found = files.printable(repr(document.get("version")), 20)
        raise BadInput(f'{path}: "version" is {found}, and this program reads {VERSION}')
    if not isinstance(document.get("scheme"), str):
        raise BadInput(f'{path}: "scheme" must name a parameter set')
    return find(document["scheme"]), document


def unhex(text: object, place: str) -> bytes:
    """Bytes from hex as people write it.

    >>> unhex(" 0xA0 b1:C2 ", "here").hex()
    'a0b1c2'
    """
    if isinstance(text, str):
        try:
            return from_hex(text)
        except ValueError:
            pass
    raise BadInput(f"{place} is not whole bytes in hex: {files.printable(text, 24)}")


def elements(codec: "Codec", data: bytes, count: int, place: str) -> "Integers":
    """So many packed field elements. An error names their place in the file."""
    try:
        return codec.decode(data, count)
    except BadInput as error:
        raise BadInput(f"{place}: {error}") from None
