"""The files that `oilproof audit` reads: a signature as text on each line, or a NIST .rsp file.

A record of a .rsp file needs only its `sm`. Whoever audits has no secret key, so the other fields
may be empty or absent.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import chain
from pathlib import Path

from oilproof import files
from oilproof.attacks.documents import elements, unhex
from oilproof.attacks.forgery import verifier
from oilproof.errors import BadInput, located
from oilproof.key_files import from_text
from oilproof.parameters import Scheme
from oilproof.spec.formats.fields import codec
from oilproof.vectors import rsp

# The search for pairs is quadratic: this many take 100 times as long as 10,000.
MOST_SIGNATURES = 100_000
MOST_KEY_BYTES = MOST_MESSAGE_BYTES = 2**30


@dataclass(frozen=True)
class Entry:
    """A signature and the number of its line. Only a .rsp file has the message."""

    line: int
    signature: bytes
    message: bytes | None = None


@dataclass
class Batch:
    """The signatures under one public key."""

    pk: bytes
    entries: list[Entry] = field(default_factory=list)


def read(path: Path, scheme: Scheme, pk: bytes | None = None) -> tuple[list[Batch], int]:
    """The signatures by key, and how many were left out because their key is not this `pk`."""
    with files.reading(path) as stream:
        text = files.decoded(stream)
        with located(str(path)):
            batches, left_out = _by_key(_entries(rsp.lines(text), scheme), pk)
            for batch in batches:
                _check_messages(batch, scheme)
    return batches, left_out


def _check_messages(batch: Batch, scheme: Scheme) -> None:
    """Under the wrong key or scheme, any file would look clean."""
    valid = verifier(scheme, batch.pk)
    for entry in batch.entries:
        if entry.message is not None and not valid(entry.message, entry.signature):
            raise BadInput(
                f"line {entry.line} is not a valid signature of {scheme.name} by its key"
            )


def _by_key(
    entries: Iterable[tuple[bytes | None, Entry]], pk: bytes | None
) -> tuple[list[Batch], int]:
    batches: dict[bytes, Batch] = {}
    left_out = message_bytes = 0
    for count, (own, entry) in enumerate(entries, start=1):
        if count > MOST_SIGNATURES:
            raise BadInput(f"line {entry.line} passes the limit of {MOST_SIGNATURES:,} signatures")
        key = own or pk
        if key is None:
            raise BadInput(f"line {entry.line} has no public key: give one with --pk")
        if pk is not None and key != pk:
            left_out += 1
            continue
        message_bytes += len(entry.message or b"")
        if message_bytes > MOST_MESSAGE_BYTES:
            raise BadInput(f"line {entry.line} passes the limit of 1 GiB of messages")
        name = b"" if pk else sha256(key).digest()
        batches.setdefault(name, Batch(key)).entries.append(entry)
        if len(batches) * len(key) > MOST_KEY_BYTES:
            raise BadInput("its public keys pass the limit of 1 GiB: choose one with --pk")
    if not batches:
        raise BadInput(f"none of its {left_out} records is under the key of --pk")
    return list(batches.values()), left_out


def _entries(numbered: Iterator[rsp.Line], scheme: Scheme) -> Iterator[tuple[bytes | None, Entry]]:
    lines = ((n, line.partition("#")[0].strip()) for n, line in numbered if not rsp.is_remark(line))
    first = next(lines, None)
    if first is None:
        raise BadInput("the file holds no signature")
    if "=" in first[1].rstrip("=") or first[1].lower().rstrip("= \t") in rsp.FIELDS:
        yield from (_signed(record, scheme) for record in _records(chain([first], lines)))
        return
    for number, line in chain([first], lines):
        fitting = (data for _, data in from_text(line) if len(data) == scheme.signature_bytes)
        signature = next(fitting, None) or unhex(line, f"line {number}")
        yield None, Entry(number, _checked(signature, number, scheme))


def _records(lines: Iterable[rsp.Line]) -> Iterator[dict[str, rsp.Line]]:
    """A record ends where a name comes again."""
    record: dict[str, rsp.Line] = {}
    for number, line in lines:
        name, equals, value = (part.strip() for part in line.lower().partition("="))
        if not equals or name not in rsp.FIELDS:
            raise BadInput(f"line {number} is not a field of a .rsp file: {line[:24]!a}")
        if name in record:
            yield record
            record = {}
        record[name] = number, value
    yield record


def _signed(record: dict[str, rsp.Line], scheme: Scheme) -> tuple[bytes | None, Entry]:
    values = {
        name: unhex(text, f"line {number}")
        for name, (number, text) in record.items()
        if name not in rsp.NUMBERS
    }
    if not values.get("sm"):
        start = min(number for number, _ in record.values())
        raise BadInput(f"the record that starts on line {start} has no sm")
    if pk := values.get("pk"):
        with located(f"line {record['pk'][0]}"):
            scheme.check_key("public", len(pk))
    number, sm, size = record["sm"][0], values["sm"], scheme.signature_bytes
    return pk, Entry(number, _checked(sm[-size:], number, scheme), sm[:-size])


def _checked(signature: bytes, number: int, scheme: Scheme) -> bytes:
    if len(signature) != scheme.signature_bytes:
        raise BadInput(
            f"line {number} has {len(signature)} bytes, "
            f"and a signature of {scheme.name} has {scheme.signature_bytes}"
        )
    elements(codec(scheme.field), signature[: scheme.packed(scheme.n)], scheme.n, f"line {number}")
    return signature
