"""The bytes of a researcher's own set, over any field and at any size. Only Sage has them."""

from collections.abc import Iterator

from oilproof.drbg import Random
from oilproof.errors import Unsupported
from oilproof.parameters import SEED_BYTES
from oilproof.spec import keys
from oilproof.spec.algebra import Vector
from oilproof.spec.formats.base import COUNTERS, MOST_DRAWS, Format, Signer
from oilproof.spec.formats.streams import shake
from oilproof.spec.signing import Choice, Targets


class PlainFormat(Format):
    """The secret key is its seed, and the public key every coefficient of P."""

    def keygen(self, rng: Random) -> tuple[bytes, bytes]:
        seed = rng(SEED_BYTES)
        return self.write_public(self.read_secret(seed).key.public_map), seed

    def read_secret(self, sk: bytes) -> Signer:
        s, draw = self.scheme, self.codec.source(self.H.prng(sk))
        return Signer(keys.keygen(self.codec.field, s.vinegar, s.oil, lead=s.lead, draw=draw), sk)

    def target(self, message: bytes, salt: bytes, key_hash: bytes) -> Vector:
        return self.sample(shake(message, salt), self.scheme.m)

    def choices(self, signer: Signer, message: bytes, rng: Random) -> Iterator[Choice]:
        """Over a small field a second layer is often singular, and so takes many salts."""
        generator = self.H.prng(self.H(signer.seed, rng(SEED_BYTES), message))

        def targets() -> Targets:
            for _ in range(MOST_DRAWS):
                salt = generator(self.scheme.salt_bytes)
                yield salt, self.target(message, salt, b"")

        for _ in COUNTERS:
            yield self.sample(generator, self.scheme.vinegar), targets()

    def precomputed_choices(self, signer: Signer, message: bytes, rng: Random) -> Iterator[Choice]:
        raise Unsupported(f"{self.scheme.name} has the format plain, which has no precomputation")
