"""Models of the instructions for a round of AES. A block is 16 cells, by columns."""

from functools import partial, reduce

from oilproof.proofs.binary.machine import Model
from oilproof.proofs.binary.values import Domain, unary
from oilproof.proofs.binary.vector import AES_INVERSE, AES_PRODUCT, Row, by_lane, model


def _substituted(byte: int) -> int:
    twice = 0x101 * AES_INVERSE[byte]
    return reduce(int.__xor__, (twice >> 8 - k for k in range(5)), 0x63)


SBOX = unary(_substituted)

# What a byte adds to its own row of the mixed column, and to each row above that.
_MIXED = [SBOX.translate(AES_PRODUCT[256 * factor :][:256]) for factor in (2, 3, 1, 1)]


def take_round(last: bool, domain: Domain, state: Row, key: Row) -> Row:
    """ShiftRows and SubBytes, MixColumns unless it is the `last` round, and the key."""
    shifted = [state[(k + 4 * (k % 4)) % 16] for k in range(16)]

    def byte(k: int) -> int:
        column = (shifted[k - k % 4 + (k + down) % 4] for down in range(4))
        return reduce(domain.xor, map(domain.apply, [SBOX] if last else _MIXED, column), key[k])

    return list(map(byte, range(16)))


def _model(last: bool) -> Model:
    exact = partial(take_round, last)
    return model(by_lane(lambda c, state, key: exact(c.domain, state, key)), 2)


MODELS: dict[str, Model] = {"vaesenc": _model(False), "vaesenclast": _model(True)}
