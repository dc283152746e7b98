"""Is the vinegar of these signatures weak, or reused? Judged from the public key alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import comb

import numpy as np

from oilproof.attacks import counts, documents, reuse, weak
from oilproof.attacks.key import EquivalentKey
from oilproof.attacks.progress import Progress, silent
from oilproof.attacks.spaces import repeatable
from oilproof.attacks.weak import Weakness
from oilproof.errors import BadInput
from oilproof.parameters import Scheme
from oilproof.spec import Specification
from oilproof.spec.formats.fields import Integers


@dataclass(frozen=True)
class Report:
    """`groups` and `weak.seen` hold indices of signatures; a repeated signature goes by its first.

    `complete` says that any two signatures with one vinegar would have been found.
    """

    groups: list[list[int]]
    distinct: int
    searched: str
    complete: bool
    key: EquivalentKey | None
    weak: Weakness = field(default_factory=Weakness)

    @property
    def reuse_found(self) -> bool:
        return bool(self.groups)

    @property
    def weak_found(self) -> bool:
        return bool(self.weak.patterns)


def audit(
    scheme: str | Scheme,
    pk: bytes,
    signatures: Sequence[bytes],
    progress: Progress | None = None,
    most_grouped: int | None = None,
) -> Report:
    """Look for weak and reused vinegar among signatures made under this public key.

    Rainbow's search for reuse is slow, and `most_grouped` keeps it to the first so many.
    """
    spec = Specification(scheme)
    spec.scheme.check_key("public", len(pk))
    indices, points = _distinct(spec, signatures)
    if len(points) < 2:
        searched = "nothing: it takes two different signatures under one key to share a vinegar"
        return Report([], len(points), searched, True, None)
    P, layered, shown = spec.public_map(pk), spec.scheme.family == "rainbow", progress or silent
    groups, complete = list[list[int]](), not layered
    with repeatable():
        found = weak.search(spec, P, points, shown)
        key, searched = found.key, f"all {comb(len(points), 2):,} pairs"
        if key is None and layered:
            key, searched = reuse.search_groups(spec, P, points[:most_grouped], shown)
        elif key is None:
            key, alike = reuse.search_pairs(spec, P, points, shown)
            groups = reuse.keyless_groups(spec.scheme, alike, len(points))
            if alike and not groups and counts.oil_vectors(spec.scheme) > 1:
                searched += f", of which {len(alike):,} may share a vinegar but give no key"
                complete = False
    if key is not None:
        groups, complete = reuse.classes(key, points), True
        searched = "every pair, with the recovered key"
    found = replace(found, seen=[indices[i] for i in found.seen])
    groups = [[indices[i] for i in group] for group in groups]
    return Report(groups, len(points), searched, complete, key, found)


def _distinct(spec: Specification, signatures: Sequence[bytes]) -> tuple[list[int], Integers]:
    """The different vectors, and where each first stands. Salts play no part."""
    scheme, first = spec.scheme, dict[bytes, int]()
    for index, signature in enumerate(signatures):
        if len(signature) != scheme.signature_bytes:
            raise BadInput(
                f"signature {index} has {len(signature)} bytes, not {scheme.signature_bytes}"
            )
        first.setdefault(bytes(signature[: scheme.packed(scheme.n)]), index)
    points = [
        documents.elements(spec.codec, data, scheme.n, f"signature {index}")
        for data, index in first.items()
    ]
    return list(first.values()), np.array(points, spec.codec.dtype)
