"""Signing with an equivalent key, and the judgement of the ordinary verifier on the result.

No central map is needed. From any point x, P(x + y) = P(x) + D(x)y for y in the oil, so one
linear system reaches the target. Rainbow takes two: AP along O1, and then all of P along O2.

>>> from oilproof.spec import GF, keygen
>>> key = keygen(GF(31), vinegar=6, oil=3)
>>> key.public_map(preimage(key.public_map, [1, 2, 3], key.oil_space))
(1, 2, 3)
"""

from collections.abc import Callable
from functools import partial

from oilproof.attacks.key import EquivalentKey
from oilproof.attacks.spaces import NotEnoughData, rows, span
from oilproof.drbg import Random, stream
from oilproof.native import Native, is_built
from oilproof.parameters import Scheme
from oilproof.spec import QuadraticMap, Specification
from oilproof.spec.algebra import Matrix, Vector, identity_matrix, random_matrix
from oilproof.spec.maps import as_vector

# A layer is solved in all but one try in q, and over GF(2) in six of ten.
MOST_TRIES = 128


def preimage(P: QuadraticMap, target: Vector, oil: Matrix) -> Vector:
    """A w with P(w) = target, from the oil space of a map with one layer, at any size."""
    target = as_vector(P.field, target, P.m, "the target")
    for _ in range(MOST_TRIES):
        x = random_matrix(P.field, 1, P.n).row(0)
        x += _step(P, x, target, identity_matrix(P.field, P.m), oil)
        if P(x) == target:
            return x
    raise NotEnoughData("this space does not sign: it is not the whole oil space")


def forge(key: EquivalentKey, pk: bytes, message: bytes, rng: Random) -> bytes:
    """A signature of the message under the public key."""
    spec = Specification(key.scheme)
    # Whoever knew the point x would get an oil vector from the signature, and a seed may be public.
    rng = stream(rng(32) + key.dumps().encode() + message)
    P, draw = spec.public_map(pk), spec.codec.source(rng)
    everything = identity_matrix(P.field, P.m)
    layers = [(everything, key.oil)]
    if key.inner_oil is not None:
        layers = [(key.first_layer, key.oil), (everything, key.inner_oil)]
    for _ in range(MOST_TRIES):
        salt, x = rng(key.scheme.salt_bytes), draw(1, P.n).row(0)
        target = spec.target(pk, message, salt)
        for equations, oil in layers:
            x += _step(P, x, target, equations, oil)
        if P(x) == target:
            return spec.join(x, salt)
    raise NotEnoughData("the recovered key does not sign under this public key")


def in_c(scheme: Scheme) -> bool:
    """Whether the C library is here and has this set. It has no set of a user's own."""
    return scheme.built_in and is_built()


def judge(scheme: Scheme) -> str:
    """The ordinary verifier of a set, in words."""
    return f"the {'C' if in_c(scheme) else 'Sage'} verifier"


def verifier(scheme: Scheme, pk: bytes) -> Callable[[bytes, bytes], bool]:
    """That verifier, for a message and a signature: the attacks' only use of the C library."""
    return partial((Native if in_c(scheme) else Specification)(scheme).verify, pk)


def accepted(scheme: Scheme, pk: bytes, message: bytes, signature: bytes) -> bool:
    return verifier(scheme, pk)(message, signature)


def judged_forgery(key: EquivalentKey, pk: bytes, message: bytes, rng: Random) -> bytes:
    """A forgery that the ordinary verifier has accepted."""
    signature = forge(key, pk, message, rng)
    if not accepted(key.scheme, pk, message, signature):
        raise NotEnoughData(f"{judge(key.scheme)} rejects the forgery")
    return signature


def _step(P: QuadraticMap, x: Vector, target: Vector, equations: Matrix, oil: Matrix) -> Vector:
    """The oil vector that makes these equations hold, or zero if there is none."""
    missing = rows([target - P(x)]).transpose()
    solved = span(equations * (P.differential(x) * oil.transpose()).augment(missing))
    if not solved.nrows() or oil.nrows() in solved.pivots():
        return 0 * x
    return (solved[:, -1:].transpose() * oil.matrix_from_rows(solved.pivots())).row(0)
