"""A careless signer: makes a key, misuses it, and hands over only what an attacker would see."""

from copy import copy

from oilproof.attacks import counts
from oilproof.attacks.transcript import Record, Transcript
from oilproof.drbg import Random
from oilproof.errors import BadInput
from oilproof.parameters import Scheme, find
from oilproof.spec import AffineMap, LayeredMap, SecretKey, Specification, Token
from oilproof.spec.algebra import identity_matrix
from oilproof.spec.keys import affine_key


class Victim:
    """One key pair. By default it is the one that the set's own `keygen` makes.

    An attack gets `pk` and a transcript, and never the victim, whose `key` is the secret.
    """

    def __init__(self, scheme: str | Scheme, rng: Random, key_form: str | None = None) -> None:
        self.spec, self._rng = Specification(scheme), rng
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

    def transcript(self, kind: str, count: int, spent: bool = False) -> Transcript:
        """So many fresh records. Tokens are unused, unless `spent` or the key is affine."""
        counts.check(self.scheme, kind, "minimal")
        if not 0 <= count <= counts.MOST_RECORDS:
            raise BadInput(f"the number of signatures must be from 0 to {counts.MOST_RECORDS}")
        records, vinegar = [], None
        for number in range(0 if kind == "public" else count):
            message = f"message {number}".encode()
            trace = self.spec.sign_with(self.key, self.pk, message, self._rng, vinegar)
            seen = {"message": message, "signature": self.spec.join(trace.signature, trace.salt)}
            if kind == "reuse":
                vinegar = trace.vinegar
            elif kind == "leak":
                seen["vinegar"] = self.spec.codec.pack(trace.vinegar)
            else:
                signed = seen if spent or self.key_form == "affine" else {}
                seen = self._stored(trace.token) | signed
            records.append(Record(**seen))
        return Transcript(self.scheme, kind, tuple(records))

    def _stored(self, token: Token) -> dict[str, bytes]:
        codec, first = self.spec.codec, self.scheme.oil[0]
        matrices = {"inverse": token.inverse}
        if self.scheme.family == "rainbow":
            matrices["second_layer"] = token.matrix[first:, first:]
        packed = {name: codec.pack(M.transpose().list()) for name, M in matrices.items()}
        return packed | {"vinegar": codec.pack(token.vinegar)}


def make_victim(
    scheme: str | Scheme,
    kind: str,
    rng: Random,
    count: int | None = None,
    key_form: str | None = None,
    method: str = "minimal",
) -> tuple[bytes, Transcript]:
    """A public key and a transcript; by default with as many records as the method takes."""
    enough = counts.needed(find(scheme), kind, method, key_form)
    victim = Victim(scheme, rng, key_form)
    return victim.pk, victim.transcript(kind, enough if count is None else count)


def _without_S(key: SecretKey) -> SecretKey:
    """The same public map as F o T, which is how the papers write a key of one layer."""
    F = key.central
    mixed = LayeredMap(F.quadratic.mix(key.S.matrix), F.oil)
    return affine_key(mixed, AffineMap(identity_matrix(F.field, F.o)), key.T, lead=key.lead)
