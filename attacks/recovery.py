"""The one way into every attack: a public key and a transcript in, an equivalent key out."""

from collections.abc import Callable

import numpy as np

from oilproof.attacks import counts, leak, paper, reuse, weak
from oilproof.attacks.circulant import circulant_oil
from oilproof.attacks.key import EquivalentKey, Recovered
from oilproof.attacks.spaces import NotEnoughData, repeatable
from oilproof.attacks.tokens import tokens
from oilproof.attacks.transcript import Transcript
from oilproof.errors import BadInput, Unsupported
from oilproof.spec import QuadraticMap, Specification

__all__ = ["NotEnoughData", "recover", "sift"]


def recover(pk: bytes, transcript: Transcript, method: str = "minimal") -> EquivalentKey:
    """The key, or `NotEnoughData`. The same arguments always give the same result."""
    return sift(pk, transcript, method).key


def sift(
    pk: bytes,
    transcript: Transcript,
    method: str = "minimal",
    valid: Callable[[bytes, bytes], bool] | None = None,
) -> Recovered:
    """The key, and the indices of the records that were dropped as wrong.

    With `valid(message, signature)`, a record that fails it is dropped first.
    """
    counts.check(transcript.scheme, transcript.kind, method)
    P, invalid = Specification(transcript.scheme).public_map(pk), _invalid(transcript, valid)
    kept = [index for index in range(len(transcript.records)) if index not in invalid]
    if invalid:
        transcript = transcript.only(kept)
    if transcript.kind != "public" and not transcript.records:
        raise NotEnoughData("the transcript is empty")
    with repeatable():
        found = _minimal(P, transcript) if method == "minimal" else Recovered(_paper(P, transcript))
    return Recovered(found.key, tuple(sorted(invalid | {kept[i] for i in found.dropped})))


def _invalid(seen: Transcript, valid: Callable[[bytes, bytes], bool] | None) -> set[int]:
    verdicts = {
        index: valid(record.message, record.signature)
        for index, record in enumerate(seen.records)
        if valid and record.message is not None and record.signature is not None
    }
    if verdicts and not any(verdicts.values()):
        first = min(verdicts) + 1
        raise BadInput(
            f"record {first}: the signature is not valid under this public key, nor is any"
        )
    return {index for index, holds in verdicts.items() if not holds}


def _minimal(P: QuadraticMap, seen: Transcript) -> Recovered:
    spec = Specification(seen.scheme)
    if seen.kind == "public":
        return Recovered(EquivalentKey(seen.scheme, circulant_oil(P, seen.scheme.o)))
    if seen.kind == "tokens":
        return tokens(P, seen)
    if seen.kind == "leak":
        return leak.recover(P, seen)
    points = seen.points()
    if seen.kind == "reuse":
        return reuse.recover(spec, P, points)
    _, first = np.unique(points, axis=0, return_index=True)
    found = weak.search(spec, P, points[np.sort(first)])
    if found.key is None:
        raise NotEnoughData(found.failure or "no test finds the vinegar weak")
    return Recovered(found.key)


def _paper(P: QuadraticMap, seen: Transcript) -> EquivalentKey:
    scheme, layered = seen.scheme, seen.scheme.family == "rainbow"
    if seen.kind == "reuse":
        return (paper.theorem_6 if layered else paper.theorem_5)(scheme, P, seen.signatures())
    if not seen.whole:
        raise Unsupported("the paper's method needs the whole vinegar of each signature")
    theorem = paper.theorem_4 if layered else paper.theorem_3
    return theorem(scheme, P, seen.signatures(), seen.vinegars())
