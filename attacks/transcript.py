"""What an attacker has seen: signatures, leaked vinegar, tokens. docs/attacks.md defines the file.

A transcript holds only bytes, so nothing in it can lead back to a secret key.
"""

import json
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path

from oilproof.attacks import documents
from oilproof.attacks.counts import KINDS, MOST_RECORDS
from oilproof.errors import BadInput, TooLarge
from oilproof.parameters import Scheme
from oilproof.spec import Specification
from oilproof.spec.algebra import Matrix

_LIMIT = f"a transcript holds at most {MOST_RECORDS} records"


@dataclass(frozen=True)
class Record:
    """One signing, or one token. Elements are packed as in the set's keys.

    `inverse` is that of the matrix of layer 1, and `second_layer` is the matrix of Rainbow's last
    oil variables, both with the vinegar substituted and both column by column.
    """

    message: bytes | None = None
    signature: bytes | None = None
    vinegar: bytes | None = None
    inverse: bytes | None = None
    second_layer: bytes | None = None


@dataclass(frozen=True)
class Transcript:
    """The records for one kind of attack. Making one checks that they are whole."""

    scheme: Scheme
    kind: str
    records: tuple[Record, ...] = ()

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise BadInput(f'"kind" must be one of {", ".join(KINDS)}')
        if len(self.records) > MOST_RECORDS:
            raise TooLarge(_LIMIT)
        for number, record in enumerate(self.records, start=1):
            self._check(record, f"record {number}")

    def first(self, count: int) -> "Transcript":
        """The transcript cut after so many records."""
        return replace(self, records=self.records[:count])

    def signatures(self) -> Matrix:
        """The signatures without their salts, one to a row."""
        return self._rows("signature")

    def vinegars(self) -> Matrix:
        """The vinegar values, one record to a row."""
        return self._rows("vinegar")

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
            raise TooLarge(f"{error}, and {_LIMIT}") from None
        try:
            if not isinstance(document.get("records"), list):
                raise BadInput('"records" must be a list')
            if len(document["records"]) > MOST_RECORDS:
                raise TooLarge(_LIMIT)
            records = (_record(each, i) for i, each in enumerate(document["records"], start=1))
            return cls(scheme, str(document.get("kind")).strip().lower(), tuple(records))
        except BadInput as error:
            raise BadInput(f"{path}: {error}") from None

    def _lengths(self) -> dict[str, int]:
        scheme = self.scheme
        return {
            "signature": scheme.n,
            "vinegar": scheme.vinegar,
            "inverse": scheme.oil[0] ** 2,
            "second_layer": scheme.oil[-1] ** 2,
        }

    def _rows(self, name: str) -> Matrix:
        codec, count = Specification(self.scheme).codec, self._lengths()[name]
        packed = (getattr(record, name)[: codec.size(count)] for record in self.records)
        return codec.matrix([codec.decode(data, count) for data in packed])

    def _check(self, record: Record, place: str) -> None:
        scheme, codec = self.scheme, Specification(self.scheme).codec
        token = ("vinegar", "inverse", "second_layer")[: 1 + len(scheme.oil)]
        needs = {"leak": ("signature", "vinegar"), "reuse": ("signature",), "tokens": token}
        for name in needs.get(self.kind, ()):
            if getattr(record, name) is None:
                raise BadInput(f'{place} lacks "{name}", which the attack {self.kind} needs')
        for name, count in self._lengths().items():
            if (data := getattr(record, name)) is None:
                continue
            size = codec.size(count) + (scheme.salt_bytes if name == "signature" else 0)
            if len(data) != size:
                raise BadInput(f'{place}: "{name}" has {len(data)} bytes, not {size}')
            documents.elements(codec, data[: codec.size(count)], count, f'{place}: "{name}"')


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
