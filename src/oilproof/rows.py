"""The rows of a table of parameter sets: their form, and the combinations that cannot work.

This module needs only the standard library: the build of the C library reads it too.
"""

import re
from collections.abc import Iterator
from functools import cache
from math import isqrt
from pathlib import Path
from typing import TYPE_CHECKING, Any

from oilproof import files
from oilproof.errors import BadInput

if TYPE_CHECKING:
    from oilproof.parameters import Scheme

# A field's position here is its number in the C kernels.
FIELD_ORDERS = {"gf16": 16, "gf256": 256, "gf16-tower": 16, "gf256-tower": 256, "gf31": 31}

# The forms in which each byte format stores its keys.
VARIANTS = {
    "uov": ("classic", "pkc", "pkc-skc"),
    "rainbow": ("classic", "circumzenithal", "compressed"),
    "mqsign": ("classic", "rr", "rrm", "rro", "lr"),
    "circulant": ("classic",),
    "plain": ("classic",),
}

# A column of the linear system is at most four vectors, and buffers on the stack grow with n.
MOST_OIL, MOST_VINEGAR = 128, 1024

MOST_ORDER = 2**32

_MOST_BYTES = 1 << 20

_WORDS = {
    "family": ("uov", "rainbow", "mqsign", "circulant"),
    "format": tuple(VARIANTS),
    "hash": ("sha256", "sha384", "sha512", "shake256"),
    "status": ("candidate", "unassessed", "below-target", "broken", "toy"),
}
_NUMBERS = {"vinegar": (1, MOST_VINEGAR), "minus": (0, MOST_OIL), "level": (0, 5)}
_KEYS = ("name", "variants", "field", *_WORDS, *_NUMBERS, "oil", "attack")
_OPTIONAL = ("variants", "format", "minus")

# What a row of the user's own may leave out besides.
OWN_DEFAULTS = {"hash": "shake256", "level": 0, "status": "unassessed", "attack": "not assessed"}


@cache
def field_order(name: str) -> int:
    """The order of a field that a row may name, and 0 for any other name.

    >>> [field_order(name) for name in ("gf256-tower", "gf49", "gf6", "gf1")]
    [256, 49, 0, 0]
    """
    if not (named := re.fullmatch(r"gf([1-9]\d{0,9})", name, re.ASCII)):
        return FIELD_ORDERS.get(name, 0)
    q = int(named[1])
    return q if 1 < q <= MOST_ORDER and pow(least_prime(q), 32, q) == 0 else 0


@cache
def least_prime(q: int) -> int:
    """The least prime that divides q: for the order of a field, its characteristic."""
    return next((p for p in range(2, isqrt(q) + 1) if q % p == 0), q)


def read(path: Path, defaults: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """For each set, the words that name its row in a message, and the members of its `Scheme`.

    `format` is missing if the row leaves it out.
    """
    table = files.read_toml(path, _MOST_BYTES)
    rows = table.pop("set", None)
    if table or not (rows and isinstance(rows, list) and all(isinstance(r, dict) for r in rows)):
        raise BadInput(f"{path} must hold rows that start with [[set]], and nothing else")
    taken: dict[str, int] = {}
    for number, row in enumerate(rows, start=1):
        place = f"{path}: row {number}"
        try:
            for members in _sets(row, defaults):
                # The C library knows a set by this form of its name.
                symbol = members["name"].lower().replace("-", "_")
                if symbol in taken:
                    raise BadInput(f"row {taken[symbol]} already has the name {members['name']}")
                taken[symbol] = number
                yield place, members
        except BadInput as error:
            name = f" ({files.printable(row['name'], 40)})" if "name" in row else ""
            raise BadInput(f"{place}{name}: {error}") from None


def _sets(given: dict[str, Any], defaults: dict[str, Any]) -> Iterator[dict[str, Any]]:
    row = {key.lower(): _value(key.lower(), value) for key, value in given.items()}
    if len(row) < len(given):
        raise BadInput("a key is given twice")
    row = defaults | row
    if missing := [key for key in _KEYS if key not in row and key not in _OPTIONAL]:
        raise BadInput(f"it has no {', '.join(missing)}")
    name, variants = row.pop("name"), row.pop("variants", None)
    if variants and "{variant}" not in name:
        name += "-{variant}"
    for variant in variants or ["classic"]:
        whole = name.replace("{variant}", variant)
        yield {**row, "name": whole, "variant": variant}


def _value(key: str, value: object) -> Any:
    """The value of this key, with each fixed word in lower case."""
    if key in _WORDS:
        return _word(key, value, _WORDS[key])
    if key in _NUMBERS:
        return _number(key, value, *_NUMBERS[key])
    if key not in _KEYS:
        raise BadInput(f"the key {files.printable(key, 40)} is not one of {', '.join(_KEYS)}")
    if key == "field":
        if not isinstance(value, str) or not field_order(value.strip().lower()):
            raise _unfit(key, "gfQ for a prime power Q up to 2^32, or a tower field", value)
        return value.strip().lower()
    if key in ("name", "attack"):
        if not isinstance(value, str):
            raise _unfit(key, "text in quotes", value)
        if key == "name" and not re.fullmatch(r"(?!-)([\w-]|\{variant\}){1,80}", value, re.ASCII):
            raise _unfit(key, "made of letters, digits and hyphens, with no hyphen first", value)
        return value
    if not isinstance(value, list):
        raise _unfit(key, "a list in brackets", value)
    if key == "variants":
        known = tuple(dict.fromkeys(each for forms in VARIANTS.values() for each in forms))
        return [_word("a variant", each, known) for each in value]
    oil = tuple(_number("a size in oil", each, 1, MOST_OIL) for each in value)
    if sum(oil) > MOST_OIL:
        raise _unfit(key, f"at most {MOST_OIL} in all", value)
    return oil


def _word(key: str, value: object, choices: tuple[str, ...]) -> str:
    if not isinstance(value, str) or value.strip().lower() not in choices:
        raise _unfit(key, f"one of {', '.join(choices)}", value)
    return value.strip().lower()


def _number(key: str, value: object, least: int, most: int) -> int:
    if type(value) is not int or not least <= value <= most:
        raise _unfit(key, f"a whole number from {least} to {most}, without quotes", value)
    return value


def _unfit(key: str, wanted: str, value: object) -> BadInput:
    return BadInput(f"{key} must be {wanted}, not {files.printable(repr(value), 40)}")


def obstacles(s: "Scheme") -> Iterator[str]:
    """The reasons why these members cannot work together. Each assumes none of those before it."""
    for key in ("family", "format", "hash"):
        if getattr(s, key) not in _WORDS[key]:
            yield f"the {key} must be one of {', '.join(_WORDS[key])}"
    if not s.q:
        yield "the field must be gfQ for a prime power Q up to 2^32, or a tower field"
    if len(s.oil) != (2 if s.family == "rainbow" else 1):
        yield "oil must have two layers for Rainbow, and one for every other family"
    if s.format != s.family and (
        "circulant" in (s.family, s.format) or (s.family == "rainbow" and s.format != "plain")
    ):
        yield f"the format {s.format} cannot hold the keys of the family {s.family}"
    official = s.format not in ("circulant", "plain")
    if official and s.q not in (16, 256):
        yield f"the family {s.family} cannot have the field {s.field} in the format {s.format}"
    if s.format in ("uov", "circulant", "plain") and s.hash != "shake256":
        yield f"the format {s.format} needs the hash shake256, for its long output, not {s.hash}"
    if s.variant not in VARIANTS[s.format]:
        forms = ", ".join(VARIANTS[s.format])
        yield f"the format {s.format} has no variant {s.variant}, but only {forms}"
    if s.format == "rainbow" and s.seeded_public_key and s.family != "rainbow":
        yield f"the variant {s.variant} needs two layers, and the family {s.family} has one"
    if s.key_hash_bytes and s.hash in ("sha256", "sha384"):
        yield f"the variant {s.variant} stores a hash of 64 bytes, which {s.hash} does not give"
    if official and s.q == 16 and any(size % 2 for size in (s.vinegar, *s.oil)):
        yield f"vinegar and oil must be even over the field {s.field}"
    if official and "mqsign" in (s.family, s.format) and s.q != 256:
        yield f"MQ-Sign needs a field of 256 elements, not {s.field}"
    if s.family == "mqsign" and s.o % 2:
        yield "MQ-Sign splits its system in halves, so oil must be even"
    if (s.family == "mqsign" or s.variant == "lr") and s.o > s.vinegar:
        yield "MQ-Sign needs at least as much vinegar as oil"
    if s.minus and s.family != "circulant":
        yield f"minus is for the family circulant: {s.family} publishes all its equations"
    if s.minus >= s.o:
        yield "minus must be less than oil, or no equation is left"


def beyond_c(s: "Scheme") -> Iterator[str]:
    """The reasons why the C cannot have a set that Sage can."""
    if s.format == "plain":
        yield "the C has only gf16, with even sizes, and gf256, and not the format plain"
    if s.family == "circulant" and s.field != "gf31":
        yield f"the family circulant cannot have the field {s.field} in C, but only gf31"
    if s.family == "circulant" and s.o % s.q == 0:
        yield f"oil must not be a multiple of {s.q}: X^o - 1 would have repeated factors"
