"""A careless signer: makes a key, misuses it, and hands over only what an attacker would see."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy

import numpy as np

from oilproof.attacks import chances, counts, misuse
from oilproof.attacks.flaws import Flaw
from oilproof.attacks.progress import Progress, silent
from oilproof.attacks.transcript import Record, Transcript
from oilproof.drbg import Random
from oilproof.errors import BadInput, SigningFailed
from oilproof.parameters import Scheme, find
from oilproof.spec import AffineMap, LayeredMap, SecretKey, Specification, Token, Trace
from oilproof.spec.algebra import identity_matrix
from oilproof.spec.formats.fields import Integers
from oilproof.spec.keys import MOST_TRIES, affine_key


class Victim:
    """One key pair. By default it is the one that the set's own `keygen` makes.

    An attack gets `pk` and a transcript, and never the victim, whose `key` is the secret.
    """

    def __init__(
        self,
        scheme: str | Scheme,
        rng: Random,
        key_form: str | None = None,
        progress: Progress = silent,
    ) -> None:
        self.spec, self._rng, self._progress = Specification(scheme), rng, progress
        self.scheme = self.spec.scheme
        self.key_form = key_form or counts.own_form(self.scheme)
        self.pk, self.key = self.spec.key_pair(rng, self.key_form)
        if self.key_form == "affine" and self.scheme.family in ("uov", "mqsign"):
            self.key = _without_S(self.key)

    def drawing_from(self, rng: Random) -> "Victim":
        """The same key pair with another generator."""
        other = copy(self)
        other._rng = rng
        return other

    def transcript(
        self, kind: str, count: int, spent: bool = False, flaw: Flaw | None = None
    ) -> Transcript:
        """So many fresh records. Tokens are unused, unless `spent` or the key is affine."""
        counts.check(self.scheme, kind, "minimal")
        flaw, most = (flaw or Flaw()).settled(self.scheme, kind), counts.most_records(kind)
        if not 0 <= count <= most:
            raise BadInput(f"the number of signatures must be from 0 to {most}")
        if flaw.wrong > count:
            raise BadInput(f"--wrong is {flaw.wrong}, and there are only {count} records")
        records = []
        with self._progress("the victim signs", count) as step:
            for record in self._records(kind, 0 if kind == "public" else count, spent, flaw):
                records.append(record)
                step()
        return Transcript(self.scheme, kind, tuple(records))

    def _records(self, kind: str, count: int, spent: bool, flaw: Flaw) -> Iterator[Record]:
        codec, draw = self.spec.codec, np.random.default_rng(list(self._rng(16)))
        wrong = set(draw.permutation(count)[: flaw.wrong].tolist())
        shown = misuse.probe(self.spec, flaw, draw)
        source = misuse.generator(self.spec, flaw, draw) if kind == "weak" else None
        for number in range(count):
            message = f"message {number}".encode()
            trace = self._signed(message, None if number in wrong else source)
            seen = {"message": message, "signature": self.spec.join(trace.signature, trace.salt)}
            u = codec.integers(trace.vinegar)
            if kind == "reuse" and number not in wrong:
                source = u.copy
            if number in wrong:
                u = draw.integers(codec.q, size=len(u)).astype(codec.dtype)
            if kind == "tokens":
                signed = seen if spent or self.key_form == "affine" else {}
                seen = self._stored(trace.token) | signed
            yield Record(**seen, **shown(u) if kind in ("leak", "tokens") else {})

    def _signed(self, message: bytes, source: Callable[[], Integers] | None) -> Trace:
        """A signature with vinegar from this source, which is asked again as any would be."""
        for _ in range(MOST_TRIES):
            vinegar = source and self.spec.codec.row(source())
            with suppress(SigningFailed):
                return self.spec.sign_with(self.key, self.pk, message, self._rng, vinegar)
        raise SigningFailed("the victim cannot sign: its vinegar always gives a singular system")

    def _stored(self, token: Token) -> dict[str, bytes]:
        codec, first = self.spec.codec, self.scheme.oil[0]
        matrices = {"inverse": token.inverse}
        if self.scheme.family == "rainbow":
            matrices["second_layer"] = token.matrix[first:, first:]
        return {name: codec.pack(M.transpose().list()) for name, M in matrices.items()}


def make_victim(
    scheme: str | Scheme,
    kind: str,
    rng: Random,
    count: int | None = None,
    key_form: str | None = None,
    method: str = "minimal",
    flaw: Flaw | None = None,
) -> tuple[bytes, Transcript]:
    """A public key and a transcript; by default with as many records as the method takes."""
    enough = chances.enough(find(scheme), kind, method, key_form, flaw)
    victim = Victim(scheme, rng, key_form)
    return victim.pk, victim.transcript(kind, enough if count is None else count, flaw=flaw)


def _without_S(key: SecretKey) -> SecretKey:
    """The same public map as F o T, which is how the papers write a key of one layer."""
    F = key.central
    mixed = LayeredMap(F.quadratic.mix(key.S.matrix), F.oil)
    return affine_key(mixed, AffineMap(identity_matrix(F.field, F.o)), key.T, lead=key.lead)
