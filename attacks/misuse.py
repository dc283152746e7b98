"""The flaws of `flaws.Flaw` at work: vinegar from a faulty generator, and what a leak shows."""

from collections.abc import Callable

import numpy as np

from oilproof.attacks.arithmetic import arithmetic
from oilproof.attacks.flaws import Flaw
from oilproof.attacks.transcript import UNKNOWN_WEIGHT
from oilproof.spec import Specification
from oilproof.spec.formats.fields import Integers


def generator(spec: Specification, flaw: Flaw, draw: np.random.Generator) -> Callable[[], Integers]:
    """A source of vinegar that has a settled fault."""
    codec, v, count = spec.codec, spec.scheme.vinegar, flaw.elements or 0
    field, free = arithmetic(codec), v - count

    def fresh() -> Integers:
        return draw.integers(codec.q, size=v).astype(codec.dtype)

    places, values = draw.permutation(v)[:count], fresh()
    images = draw.integers(codec.q, size=(free * field.degree, v)).astype(codec.dtype)

    def faulty() -> Integers:
        u = fresh()
        if flaw.fault == "stuck":
            u[places] = values[places]
        elif flaw.fault == "stuck-bit":
            u[places] &= codec.q // 2 - 1
        elif flaw.fault == "zeroed":
            u[free:] = 0
        elif flaw.fault == "repeated":
            u = np.resize(u[:free], v)
        else:
            # The state has the digits of the free elements, and each adds its image.
            u = field.dot(images.T, field.digits(u[:free]).ravel())
        return u

    return faulty


def probe(
    spec: Specification, flaw: Flaw, draw: np.random.Generator
) -> Callable[[Integers], dict[str, bytes]]:
    """What a record shows of a vinegar."""
    codec, v = spec.codec, spec.scheme.vinegar
    fixed = draw.permutation(v)[: flaw.elements]

    def shown(u: Integers) -> dict[str, bytes]:
        places = draw.permutation(v)[: flaw.elements] if flaw.varying else fixed
        if flaw.noise:
            flips = (draw.random((v, codec.bits)) < flaw.noise) @ (1 << np.arange(codec.bits))
            u = u ^ flips.astype(codec.dtype)
        if flaw.weights:
            weights = np.full(v, UNKNOWN_WEIGHT, np.uint8)
            weights[places] = np.bitwise_count(u[places])
            return {"vinegar_weights": weights.tobytes()}
        if not flaw.partial(spec.scheme):
            return {"vinegar": codec.encode(u)}
        mask = np.zeros_like(u)
        mask[places] = 2 ** (flaw.bits or codec.bits) - 1
        return {"vinegar": codec.encode(u & mask), "vinegar_mask": codec.encode(mask)}

    return shown
