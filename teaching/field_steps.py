"""A lesson's arithmetic: how elements are written, added, multiplied and stored."""

from collections.abc import Iterator, Sequence
from math import prod

from oilproof.spec.formats.fields import Codec
from oilproof.teaching.lesson import Check, Grid, Item, Value, numeral
from oilproof.teaching.story import Story

# The largest field with a whole table, and the most columns that fit a terminal.
_WHOLE_TABLE, _COLUMNS = 32, 16
_ROOTS = "αβγ"
_POWERS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def arithmetic(story: Story) -> Iterator[Item]:
    codec = story.spec.codec
    if codec.field.degree() == 1:
        yield f"The elements are the numbers 0 to {codec.q - 1}, with +, − and · modulo {codec.q}."
        yield Value("Modulus", str(codec.q))
    else:
        yield from _tower(codec) if story.scheme.field.endswith("tower") else _polynomials(codec)
        if codec.q % 2 == 0:
            yield "Elements are written in hex. To add two, take their XOR. So − is the same as +."
        else:
            yield f"To add two elements, add their digits modulo {codec.field.characteristic()}."
    if story.small:
        yield from _table(codec)


def storage(codec: Codec) -> str:
    """How elements become bytes."""
    if codec.bits == 8:
        return "Each element is one byte."
    if codec.bits == 4:
        return (
            "A byte holds two elements, the first in its low four bits. So in hex, each pair of "
            "elements appears swapped."
        )
    return (
        f"Each element takes {codec.bits} bits. Add them up as one number, the first element times "
        f"1, the second times {1 << codec.bits}, the third times {1 << codec.bits}², and so on. "
        f"The bytes are that number's digits in base 256, the lowest first."
    )


def _power(exponent: int) -> str:
    return "α" + str(exponent).translate(_POWERS) * (exponent > 1) if exponent else "1"


def _polynomials(codec: Codec) -> Iterator[Item]:
    p, modulus = int(codec.field.characteristic()), codec.field.modulus()
    terms = [
        _power(k) if c == 1 else f"{c}{_power(k) * (k > 0)}"
        for k, c in enumerate(modulus.list())
        if c
    ]
    yield (
        f"An element is a polynomial in α with coefficients modulo {p}, and a product is reduced "
        "by the modulus below. It is written as a number: "
        + ("bit i" if p == 2 else f"digit i in base {p}")
        + ", counted from 0 at the low end, is the coefficient of α to the power i."
    )
    yield Value("Modulus", " + ".join(reversed(terms)))
    yield Check(
        f"The modulus is zero at α, the element {numeral(p, codec.q)}",
        not modulus(codec.elements[p]),
    )


def _tower(codec: Codec) -> Iterator[Item]:
    """The root of each storey is the first element that the storey below lacks."""
    numbers = [1 << (1 << storey) for storey in range(codec.bits.bit_length() - 1)]
    roots = [codec.elements[number] for number in numbers]
    yield (
        "The field is a tower. It starts from the bits 0 and 1. Each storey adds a root of one "
        "quadratic modulus, and so doubles the bits of an element."
    )
    for i, (name, number, root) in enumerate(zip(_ROOTS, numbers, roots, strict=False)):
        yield Value(f"Modulus of {name}", f"{name}² + {name} + {_ROOTS[:i] or 1}")
        yield Check(
            f"It is zero at {name}, the element {numeral(number, codec.q)}",
            root * root + root == prod(roots[:i]),
        )
    basis = [
        "".join(name for i, name in enumerate(_ROOTS) if bit >> i & 1) or "1"
        for bit in range(codec.bits)
    ]
    yield f"From the lowest, the bits of an element are its coefficients of {', '.join(basis)}."


def _table(codec: Codec) -> Iterator[Item]:
    q, heads = codec.q, list(range(1, codec.q))
    if q <= _WHOLE_TABLE:
        yield "Here is every product, but for those of 0. To invert an element, find 1 in its row."
    elif q % 2 == 0 and q <= 256:
        heads = [*range(1, 16), *range(16, q, 16)]
        yield (
            "The whole table of products would be too large. But an element is the sum of its two "
            "hex digits, so any product is the sum of four from this part of it."
        )
    else:
        yield "This field is too large for a table of products."
        return
    width = _COLUMNS if len(heads) <= _COLUMNS else -(-len(heads) // 2)
    for start in range(0, len(heads), width):
        yield (_products(codec, heads, heads[start : start + width]),)
    if q > _WHOLE_TABLE:
        yield _example(codec, 0x57 % q, 0xA3 % q)


def _times(codec: Codec, a: int, b: int) -> int:
    return codec.elements.index(codec.elements[a] * codec.elements[b])


def _products(codec: Codec, rows: Sequence[int], columns: Sequence[int]) -> Grid:
    def written(numbers: Sequence[int]) -> tuple[str, ...]:
        return tuple(numeral(number, codec.q) for number in numbers)

    entries = tuple(written([_times(codec, a, b) for b in columns]) for a in rows)
    sides = (len(rows),), (len(columns),)
    return Grid("Products", *sides, (("plain",),), entries, written(rows), written(columns))


def _example(codec: Codec, a: int, b: int) -> Check:
    pairs = [(x, y) for x in (a & 0xF0, a & 15) for y in (b & 0xF0, b & 15)]
    parts, whole = [_times(codec, x, y) for x, y in pairs], _times(codec, a, b)
    sides = (
        f"{a:02X}·{b:02X}",
        " + ".join(f"{x:02X}·{y:02X}" for x, y in pairs),
        " + ".join(f"{part:02X}" for part in parts),
        f"{whole:02X}",
    )
    return Check(" = ".join(sides), parts[0] ^ parts[1] ^ parts[2] ^ parts[3] == whole)
