"""The tests of verification. Every verdict is the specification's own."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from oilproof.drbg import stream
from oilproof.parameters import triangle
from oilproof.spec import Specification
from oilproof.spec.algebra import Vector, vector
from oilproof.vectors import document
from oilproof.vectors.document import Json
from oilproof.vectors.source import Source

# Longer than two blocks of any of the hashes.
_LONG = 273


@dataclass(frozen=True)
class Signed:
    """A valid signature, chosen so that each change to it or to the key has an effect."""

    message: bytes
    signature: bytes


class Forger:
    """Uses the secret key to reach any target, with any salt."""

    def __init__(self, source: Source) -> None:
        self.source, self.spec, self.scheme = source, source.spec, source.scheme
        self.rng = stream(source.seed, "verify")

    def sign(
        self,
        message: bytes,
        error: dict[int, Vector] | None = None,
        accept: Callable[[Vector], bool] = lambda w: True,
    ) -> bytes:
        """P(w) misses the target by `error`, by equation. The salt ends in a zero byte."""
        salt = self.rng(self.scheme.salt_bytes - 1) + bytes(1)
        miss = vector(self.spec.field, [(error or {}).get(k, 0) for k in range(self.scheme.m)])
        target = self.spec.target(self.source.pk, message, salt) + miss
        key, draw = self.spec.secret_key(self.source.sk), self.spec.codec.source(self.rng)
        while not accept(w := key.sign(target, draw=draw).signature):
            continue
        return self.spec.join(w, salt)


def tests(source: Source) -> tuple[Signed, list[Json]]:
    """The tests that leave the key alone, and the signature that most of them start from."""
    forger = Forger(source)
    message = forger.rng(3)
    base = Signed(message, forger.sign(message, accept=lambda w: bool(w[0] and w[-1])))
    made = [*_changed(forger, base), *_near_misses(forger, message), *_encodings(forger, message)]
    return base, [_test(source.spec, source.pk, *each) for each in made]


def changed_keys(spec: Specification, pk: bytes, base: Signed) -> Iterator[Json]:
    """One bit at each end of the coefficients (or the seed), and one of the key's hash."""
    scheme = spec.scheme
    last = len(pk) - 1 - (scheme.key_hash_bytes + 1 if scheme.format == "mqsign" else 0)
    places = [("first byte", 0), ("last coefficients", last)]
    places += [("hash", last + 1)] if scheme.key_hash_bytes else []
    changes = [(f"changed {name} of the key", "ChangedKey", _flip(pk, at)) for name, at in places]
    if scheme.q == 31:
        coefficients = spec.codec.decode(pk, scheme.m * triangle(scheme.n))
        coefficients[coefficients.argmin()] = 31
        changes.append(("a 0 of the key, as 31", "NonCanonical", spec.codec.encode(coefficients)))
    for comment, flag, changed in changes:
        test = _test(spec, changed, comment, flag, base.message, base.signature)
        yield {**test, "pkPatch": document.patch(pk, changed)}


Made = Iterator[tuple[str, str, bytes, bytes]]


def _test(
    spec: Specification, pk: bytes, comment: str, flag: str, message: bytes, signature: bytes
) -> Json:
    result = "valid" if spec.verify(pk, message, signature) else "invalid"
    return document.test(comment, [flag], result, msg=message, sig=signature)


def _flip(data: bytes, index: int, bit: int = 0) -> bytes:
    changed = bytearray(data)
    changed[index] ^= 1 << bit
    return bytes(changed)


def _changed(forger: Forger, base: Signed) -> Made:
    message, good, spec = base.message, base.signature, forger.spec
    (w, salt), long = spec.split(good), forger.rng(_LONG)
    signed_long, start = forger.sign(long), len(good) - len(salt)
    yield "a valid signature", "Basic", message, good
    yield "a valid signature of no bytes", "EmptyMessage", b"", forger.sign(b"")
    yield "a valid signature of a long message", "LongMessage", long, signed_long
    yield "changed first bit of the salt", "ChangedSalt", message, _flip(good, start)
    yield "changed last bit of the salt", "ChangedSalt", message, _flip(good, -1, 7)
    yield "changed first bit of the message", "ChangedMessage", _flip(message, 0), good
    yield "changed last bit of a long message", "ChangedMessage", _flip(long, -1, 7), signed_long
    yield "the message with a zero byte added", "ChangedMessage", message + bytes(1), good
    yield "the message without its last byte", "ChangedMessage", message[:-1], good
    for name, index in (("first", 0), ("last", len(w) - 1)):
        unit = vector(spec.field, [i == index for i in range(len(w))])
        yield f"changed {name} element of w", "ChangedVector", message, spec.join(w + unit, salt)
    yield "w is zero", "ChangedVector", message, spec.join(w - w, salt)
    for comment, signature in (
        ("no bytes", b""),
        ("one byte", good[:1]),
        ("no salt", good[:start]),
        ("one byte short, and that byte was zero", good[:-1]),
        ("one zero byte too long", good + bytes(1)),
        ("one zero byte in front", bytes(1) + good),
        ("64 bytes too long", good + forger.rng(64)),
    ):
        yield comment, "WrongLength", message, signature


def _near_misses(forger: Forger, message: bytes) -> Made:
    codec = forger.spec.codec
    for k in range(forger.scheme.m):
        # The error moves through the bits, in case a comparison drops some.
        error = {k: codec.elements[1 << k % codec.bits]}
        yield f"equation {k} alone is false", "OneEquation", message, forger.sign(message, error)
    one = codec.field.one()
    signature = forger.sign(message, {0: one, 2: -one})
    yield "equations 0 and 2 are false", "CancellingErrors", message, signature


def _encodings(forger: Forger, message: bytes) -> Made:
    """Five bits can hold 31, and the last byte of w can have spare bits."""
    scheme, codec = forger.scheme, forger.spec.codec
    if scheme.q == 2**codec.bits:
        return
    good = forger.sign(message, accept=lambda w: not all(w))
    w, salt = forger.spec.split(good)
    integers = codec.integers(w)
    integers[integers.argmin()] = 31
    yield "a 0 of w, as 31", "NonCanonical", message, codec.encode(integers) + salt
    if scheme.n * codec.bits % 8:
        yield "a padding bit is set", "NonCanonical", message, _flip(good, -1 - len(salt), 7)
