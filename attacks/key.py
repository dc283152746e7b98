"""An equivalent key: all that signing needs, though not the bytes that the signer holds.

docs/attacks.md defines its file.
"""

import json
from dataclasses import dataclass
from pathlib import Path

from oilproof.attacks import documents
from oilproof.attacks.arithmetic import arithmetic
from oilproof.attacks.spaces import kernel
from oilproof.errors import BadInput
from oilproof.parameters import Scheme
from oilproof.spec import Specification
from oilproof.spec.algebra import Matrix
from oilproof.spec.formats.fields import Integers


@dataclass(frozen=True)
class EquivalentKey:
    """`oil` is O, or O1. Rainbow also has `inner_oil`, O2, and `first_layer`, A.

    All are in reduced echelon form, so every attack on one public key finds the same key.
    """

    scheme: Scheme
    oil: Matrix
    inner_oil: Matrix | None = None
    first_layer: Matrix | None = None

    def modulo_oil(self, points: Integers) -> Integers:
        """The class of each signature modulo the oil, as v coordinates. Its vinegar fixes them."""
        codec = Specification(self.scheme).codec
        return arithmetic(codec).product(points, codec.integers(kernel(self.oil).transpose()))

    def dumps(self) -> str:
        """The text of its file."""
        codec = Specification(self.scheme).codec
        spaces = {
            name: [codec.encode(row).hex() for row in codec.integers(getattr(self, name))]
            for name in _shapes(self.scheme)
        }
        return json.dumps(documents.head(documents.KEY, self.scheme) | spaces, indent=1) + "\n"

    @classmethod
    def load(cls, path: Path) -> "EquivalentKey":
        """The key in a file."""
        scheme, document = documents.read(path, documents.KEY)
        codec = Specification(scheme).codec
        spaces = {}
        for name, (count, length) in _shapes(scheme).items():
            texts = document.get(name)
            if not isinstance(texts, list) or len(texts) != count:
                raise BadInput(f'{path}: "{name}" must be a list of {count} rows')
            place = f'{path}: a row of "{name}"'
            spaces[name] = codec.matrix(
                [documents.elements(codec, documents.unhex(t, place), length, place) for t in texts]
            )
        return cls(scheme, **spaces)


@dataclass(frozen=True)
class Recovered:
    """A key, and the indices of the records that proved wrong."""

    key: EquivalentKey
    dropped: tuple[int, ...] = ()


def _shapes(scheme: Scheme) -> dict[str, tuple[int, int]]:
    shapes = {"oil": (scheme.o, scheme.n)}
    if scheme.family == "rainbow":
        shapes |= {"inner_oil": (scheme.oil[1], scheme.n), "first_layer": (scheme.oil[0], scheme.m)}
    return shapes
