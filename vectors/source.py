"""The key, the cases and the signatures from which one set's vectors are made."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from oilproof.drbg import Drbg
from oilproof.parameters import Scheme
from oilproof.spec import Specification, Trace
from oilproof.vectors import seeded
from oilproof.vectors.seeded import Case

# Variants that only store the same key in another way, and so give the same signatures.
_SIGNS_LIKE = {"pkc": "classic", "pkc-skc": "classic", "compressed": "circumzenithal"}


def signer_of(scheme: Scheme) -> Scheme:
    """The set that stands for all with the same signatures. Its secret key is stored whole."""
    variant = _SIGNS_LIKE.get(scheme.variant, scheme.variant)
    return replace(scheme, name="", status="", attack="", variant=variant)


@lru_cache(4)
def key_pair(scheme: Scheme, key_seed: bytes) -> tuple[bytes, bytes]:
    return Specification(scheme).keygen(Drbg(key_seed))


class Source:
    """The first key of `seeded.keys`. The digest and the search for rare paths share its cases."""

    def __init__(self, scheme: Scheme, seed: bytes) -> None:
        self.scheme, self.seed, self.spec = scheme, seed, Specification(scheme)
        self.key_seed = next(seeded.keys(seed))[0]
        self.pk, self.sk = key_pair(scheme, self.key_seed)
        self._signatures: dict[tuple[bytes, Case], bytes] = {}

    def cases(self) -> Iterator[Case]:
        return next(seeded.keys(self.seed))[1]

    def trace(
        self, case: Case, sk: bytes | None = None, solver: str = "gauss", precompute: bool = False
    ) -> Trace:
        trace = self.spec.trace(sk or self.sk, case[1], Drbg(case[0]), solver, precompute)
        if (sk, solver, precompute) == (None, "gauss", False):
            self._signatures[self.key_seed, case] = self.signature(trace)
        return trace

    def signature(self, trace: Trace) -> bytes:
        return self.spec.join(trace.signature, trace.salt)

    def sign(self, key_seed: bytes, case: Case) -> bytes:
        """The plain signature under any key, made only once."""
        if (key_seed, case) not in self._signatures:
            sk = key_pair(self.scheme, key_seed)[1]
            self._signatures[key_seed, case] = self.spec.sign(sk, case[1], Drbg(case[0]))
        return self._signatures[key_seed, case]
