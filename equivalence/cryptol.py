"""Whole operations in Cryptol: `--impl cryptol`.

Cryptol does all the arithmetic. Hashes and generators stay outside it: their outputs come from the
byte formats of the Sage specification, and are its inputs.
"""

import weakref
from collections.abc import Iterator
from functools import cache, cached_property
from typing import cast

from oilproof.cryptol.quick import quick_session
from oilproof.drbg import Random
from oilproof.equivalence.cryptol_formats import Attempt, Binding, bind
from oilproof.errors import BadInput, SigningFailed
from oilproof.parameters import Scheme, find
from oilproof.secret_keys import CheckedKeys, secret_seed
from oilproof.spec import SecretKey
from oilproof.spec.formats import format_of
from oilproof.spec.formats.base import Signer
from oilproof.spec.signing import Choice


class CryptolImplementation:
    """One parameter set, run by Cryptol. It is meant for the toy sets, and is not constant time."""

    def __init__(self, scheme: str | Scheme) -> None:
        self.scheme = find(scheme)
        self._format = format_of(self.scheme)
        self._checked = CheckedKeys(self.scheme)

    @cached_property
    def _binding(self) -> Binding:
        session = quick_session(self.scheme.field)
        weakref.finalize(self, session.close)
        return bind(self._format, session)

    def keygen(self, rng: Random) -> tuple[bytes, bytes]:
        """A public key and its secret key."""
        pk, sk = self._binding.keygen(rng)
        self._checked.generated(sk)
        return pk, sk

    def check_secret_key(self, sk: bytes) -> None:
        """Raise `DamagedKey` if the key is damaged. Rainbow's keys are left to the format."""
        self.scheme.check_key("secret", len(sk))
        self._format.check_secret(bytes(sk), self._binding.keygen)

    def sign(
        self,
        sk: bytes,
        message: bytes,
        rng: Random,
        solver: str = "gauss",
        precompute: bool = False,
    ) -> bytes:
        """The signature of a message. A key is checked the first time that it is used."""
        self.scheme.check_key("secret", len(sk))
        depth, choices = self.scheme.depth(solver), self._choices(sk, message, rng, precompute)
        self._checked.require(sk, self.check_secret_key)
        eliminated = self._format.eliminated(precompute)

        @cache
        def attempt(depth: int) -> Attempt:
            return self._binding.signer(sk, depth, precompute)

        def depths(layer: int) -> list[int]:
            return [depth, 0] if depth and layer in eliminated else [depth]

        for vinegar, targets in choices:
            # No salt is drawn for a vinegar that the first layer rejects.
            if not any(attempt(each).first_layer_accepts(vinegar) for each in depths(0)):
                continue
            for salt, target in targets:
                for each in depths(len(self.scheme.oil) - 1):
                    if (w := attempt(each)(vinegar, target)) is not None:
                        return w + salt
        raise SigningFailed("signing failed: every try was rejected")

    def verify(self, pk: bytes, message: bytes, signature: bytes) -> bool:
        """Whether the signature is valid. Only a key of the wrong length is an error."""
        scheme = self.scheme
        scheme.check_key("public", len(pk))
        if len(signature) != scheme.signature_bytes:
            return False
        w, salt = signature[: -scheme.salt_bytes], signature[-scheme.salt_bytes :]
        try:
            return self._binding.verify(
                pk, w, self._format.target(message, salt, self._format.key_hash(pk))
            )
        except BadInput:
            return False

    def _choices(self, sk: bytes, message: bytes, rng: Random, ahead: bool) -> Iterator[Choice]:
        # The formats only hash: they get the seed, and none of the key's maps.
        signer = Signer(
            cast(SecretKey, None), secret_seed(self.scheme, sk), self._format.key_hash(sk)
        )
        choose = self._format.precomputed_choices if ahead else self._format.choices
        return choose(signer, message, rng)

    def __repr__(self) -> str:
        return f"CryptolImplementation({self.scheme.name!r})"
