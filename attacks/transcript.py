"""What an attacker has seen: signatures, leaked vinegar, tokens. docs/attacks.md defines the file.

A transcript holds only bytes, so nothing in it can lead back to a secret key.
"""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path

import numpy as np

from oilproof.attacks import documents
from oilproof.attacks.counts import KINDS, MOST_RECORDS, most_records
from oilproof.errors import BadInput, TooLarge
from oilproof.parameters import Scheme
from oilproof.spec import Specification
from oilproof.spec.algebra import Matrix
from oilproof.spec.formats.fields import Integers

UNKNOWN_WEIGHT = 0xFF


@dataclass(frozen=True)
class Record:
    """One signing, or one token. Elements are packed as in the set's keys.

    `inverse` is that of the matrix of layer 1, and `second_layer` is the matrix of Rainbow's last
    oil variables, both with the vinegar substituted and both column by column.

    `vinegar_mask` has a 1 for each bit of `vinegar` that is known; without it all are.
    `vinegar_weights` has a byte for each element: its Hamming weight, or `UNKNOWN_WEIGHT`.
    """

    message: bytes | None = None
    signature: bytes | None = None
    vinegar: bytes | None = None
    inverse: bytes | None = None
    second_layer: bytes | None = None
    vinegar_mask: bytes | None = None
    vinegar_weights: bytes | None = None


@dataclass(frozen=True)
class Transcript:
    """The records for one kind of attack. Making one checks that they are whole."""

    scheme: Scheme
    kind: str
    records: tuple[Record, ...] = ()

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise BadInput(f'"kind" must be one of {", ".join(KINDS)}')
        _check_length(self.kind, len(self.records))
        for number, record in enumerate(self.records, start=1):
            self._check(record, f"record {number}")

    def first(self, count: int) -> "Transcript":
        """The transcript cut after so many records."""
        return replace(self, records=self.records[:count])

    def only(self, indices: Iterable[int]) -> "Transcript":
        """The transcript of these records alone."""
        return replace(self, records=tuple(self.records[index] for index in indices))

    def signatures(self) -> Matrix:
        """The signatures without their salts, one to a row."""
        return Specification(self.scheme).codec.matrix(self.points())

    def vinegars(self) -> Matrix:
        """The vinegar values, one record to a row. Bits that are not known are zero."""
        return Specification(self.scheme).codec.matrix(self.leaked()[0])

    def points(self) -> Integers:
        """The integers of `signatures`."""
        return self._rows("signature", b"")

    def leaked(self) -> tuple[Integers, Integers]:
        """The integers of `vinegars`, and the mask of each."""
        size = self.scheme.packed(self.scheme.vinegar)
        given = np.array([record.vinegar is not None for record in self.records])
        mask = self._rows("vinegar_mask", b"\xff" * size) * given[:, None]
        return self._rows("vinegar", bytes(size)) & mask, mask

    def weights(self) -> Integers:
        """The Hamming weights of the vinegar's elements, one record to a row."""
        none = bytes([UNKNOWN_WEIGHT] * self.scheme.vinegar)
        return np.array([np.frombuffer(r.vinegar_weights or none, np.uint8) for r in self.records])

    @property
    def whole(self) -> bool:
        """Whether every record has all of its vinegar."""
        return bool((self.leaked()[1] == 2 ** Specification(self.scheme).codec.bits - 1).all())

    def matrices(self, name: str) -> list[Matrix]:
        """Each record's `inverse` or `second_layer`."""
        codec = Specification(self.scheme).codec
        side = self.scheme.oil[0 if name == "inverse" else -1]
        return [
            codec.matrix(codec.decode(getattr(record, name), side * side).reshape(side, side).T)
            for record in self.records
        ]

    def dumps(self) -> str:
        """The text of its file."""
        records = [
            {name: value.hex() for name, value in asdict(record).items() if value is not None}
            for record in self.records
        ]
        body = {"kind": self.kind, "records": records}
        return json.dumps(documents.head(documents.TRANSCRIPT, self.scheme) | body, indent=1) + "\n"

    @classmethod
    def load(cls, path: Path) -> "Transcript":
        """The transcript in a file."""
        try:
            scheme, document = documents.read(path, documents.TRANSCRIPT)
        except TooLarge as error:
            raise TooLarge(
                f"{error}, and a transcript holds at most {MOST_RECORDS} records"
            ) from None
        try:
            if not isinstance(document.get("records"), list):
                raise BadInput('"records" must be a list')
            kind = str(document.get("kind")).strip().lower()
            _check_length(kind, len(document["records"]))
            records = (_record(each, i) for i, each in enumerate(document["records"], start=1))
            return cls(scheme, kind, tuple(records))
        except BadInput as error:
            raise BadInput(f"{path}: {error}") from None

    def _lengths(self) -> dict[str, int]:
        scheme = self.scheme
        return {
            "signature": scheme.n,
            "vinegar": scheme.vinegar,
            "vinegar_mask": scheme.vinegar,
            "inverse": scheme.oil[0] ** 2,
            "second_layer": scheme.oil[-1] ** 2,
        }

    def _rows(self, name: str, default: bytes) -> Integers:
        codec, count = Specification(self.scheme).codec, self._lengths()[name]
        packed = ((getattr(r, name) or default)[: codec.size(count)] for r in self.records)
        return np.array([codec.cut(data, count) for data in packed])

    def _check(self, record: Record, place: str) -> None:
        scheme, codec = self.scheme, Specification(self.scheme).codec
        token = ("vinegar", "inverse", "second_layer")[: 1 + len(scheme.oil)]
        weighed = record.vinegar_weights is not None and record.vinegar_mask is None
        needs = {"leak": ("signature", "vinegar")[: 2 - weighed], "tokens": token, "public": ()}
        for name in needs.get(self.kind, ("signature",)):
            if getattr(record, name) is None:
                raise BadInput(f'{place} lacks "{name}", which the attack {self.kind} needs')
        for name, count in self._lengths().items():
            if (data := getattr(record, name)) is None:
                continue
            size = codec.size(count) + (scheme.salt_bytes if name == "signature" else 0)
            if len(data) != size:
                raise BadInput(f'{place}: "{name}" has {len(data)} bytes, not {size}')
            if record.vinegar_mask is None or not name.startswith("vinegar"):
                documents.elements(codec, data[: codec.size(count)], count, f'{place}: "{name}"')
        if record.vinegar_mask is not None and record.vinegar is not None:
            mask, u = (codec.cut(d, scheme.vinegar) for d in (record.vinegar_mask, record.vinegar))
            whole = mask == 2**codec.bits - 1
            documents.elements(codec, codec.encode(u * whole), len(u), f'{place}: "vinegar"')
            if self.kind == "tokens" and not whole.all():
                raise BadInput(f'{place}: a token needs all its vinegar, but has a "vinegar_mask"')
        if record.vinegar_weights is not None:
            _check_weights(scheme, record.vinegar_weights, f'{place}: "vinegar_weights"')


def _check_length(kind: str, count: int) -> None:
    if count > most_records(kind):
        raise TooLarge(f"a transcript of this kind holds at most {most_records(kind)} records")


def _check_weights(scheme: Scheme, weights: bytes, place: str) -> None:
    if scheme.p != 2:
        raise BadInput(f"{place} says nothing linear of an element of GF({scheme.q})")
    if len(weights) != scheme.vinegar:
        raise BadInput(f"{place} has {len(weights)} bytes, not {scheme.vinegar}")
    if any(scheme.degree < weight < UNKNOWN_WEIGHT for weight in weights):
        raise BadInput(f"{place} may hold only 0 to {scheme.degree}, or ff for a weight not known")


def _record(value: object, number: int) -> Record:
    if not isinstance(value, dict):
        raise BadInput(f"record {number} must be a JSON object")
    known = [field.name for field in fields(Record)]
    return Record(
        **{
            name: documents.unhex(value[name], f'record {number}: "{name}"')
            for name in known
            if value.get(name) is not None
        }
    )
