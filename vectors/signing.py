"""The tests of signing: messages of awkward lengths, rare paths, and the other ways to sign."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import product

from oilproof.drbg import DRBG_SEED_BYTES, Drbg, stream
from oilproof.errors import SigningFailed
from oilproof.parameters import SEED_BYTES, Scheme
from oilproof.secret_keys import CraftedKey
from oilproof.vectors import document, rare
from oilproof.vectors.document import Json
from oilproof.vectors.seeded import Case
from oilproof.vectors.source import Source

_SHAKE256_RATE = 136
_MQSIGN_WINDOW = 8
_RETRIES = 3


def tests(source: Source, found: dict[str, Case]) -> Iterator[Json]:
    yield from _messages(source)
    yield from _searched(source, found)
    yield from _other_ways(source, found)
    if source.scheme.family != "circulant":
        yield from _constructed(source)
    yield _degenerate(source)


def boundary_lengths(scheme: Scheme) -> list[int]:
    """Lengths at which the message, or it with what follows it, ends beside a block's end.

    >>> from oilproof.parameters import find
    >>> boundary_lengths(find("toy-rainbow"))
    [54, 55, 56, 63, 64, 65, 118, 119, 120, 127, 128, 129]
    """
    salt = scheme.salt_bytes
    if scheme.format == "rainbow":
        block = hashlib.new(scheme.hash).block_size
        tails = [0, 1 + block // 8]  # SHA-2 pads with a byte and the length
    elif scheme.format == "mqsign":
        block, tails = _SHAKE256_RATE, [0, salt, salt + scheme.key_hash_bytes]
    else:
        block, tails = _SHAKE256_RATE, [0, salt, salt + SEED_BYTES + 1]
    return sorted({k * block - tail + step for k, tail, step in product((1, 2), tails, (-1, 0, 1))})


def _test(
    source: Source,
    comment: str,
    flags: Sequence[str],
    case: Case,
    solver: str = "gauss",
    precompute: bool = False,
) -> Json:
    signature = source.signature(source.trace(case, None, solver, precompute))
    how = document.options(solver, precompute)
    return document.test(comment, flags, seed=case[0], msg=case[1], **how, sig=signature)


def _messages(source: Source) -> Iterator[Json]:
    rng = stream(source.seed, "messages")
    messages = [("an ordinary message", "Basic", rng(32)), ("no bytes", "EmptyMessage", b"")]
    messages += [("one zero byte", "Basic", bytes(1)), ("600 bytes", "LongMessage", rng(600))]
    messages += [(f"{n} bytes", "BlockBoundary", rng(n)) for n in boundary_lengths(source.scheme)]
    for comment, flag, message in messages:
        yield _test(source, comment, [flag], (rng(DRBG_SEED_BYTES), message))
    seed, unit, times = rng(DRBG_SEED_BYTES), rng(7), 10_000
    signature = source.signature(source.trace((seed, unit * times)))
    yield document.test(
        "70000 bytes", ["LongMessage"], seed=seed, msg=unit, msgRepeat=times, sig=signature
    )


def _searched(source: Source, found: dict[str, Case]) -> Iterator[Json]:
    for path, case in found.items():
        if path == rare.SINGULAR_BLOCK:
            yield _test(source, path, ["SingularBlock"], case)
        elif path == rare.TWO_RETRIES:
            yield _test(source, path, ["SeveralRetries"], case)
        else:
            flags = ["Retry", "SingularBlock"] if path.startswith("A singular") else ["Retry"]
            yield _test(source, f"one retry: {path}", flags, case)


def _other_ways(source: Source, found: dict[str, Case]) -> Iterator[Json]:
    scheme, plain = source.scheme, next(source.cases())
    for solver in scheme.solvers[1:]:
        yield _test(source, solver, ["Solver"], plain, solver)
        if case := found.get(rare.SINGULAR_BLOCK):
            flags = ["Solver", "SingularBlock"]
            if scheme.format == "rainbow":
                comment = f"{solver} leaves a singular top-left block to elimination"
            else:
                comment, flags = f"{solver} rejects a singular top-left block", [*flags, "Retry"]
            yield _test(source, comment, flags, case, solver)
    if scheme.family != "circulant":
        for solver in scheme.solvers:
            yield _test(source, f"a token, with {solver}", ["Precompute"], plain, solver, True)


def _constructed(source: Source) -> Iterator[Json]:
    scheme = source.scheme

    def test(comment: str, flags: list[str], crafted: rare.Crafted) -> Json:
        return document.test(
            comment,
            [*flags, "CraftedKey"],
            "acceptable" if "PivotWindow" in flags else "valid",
            skPatch=document.patch(source.sk, crafted.sk),
            seed=crafted.case[0],
            msg=crafted.case[1],
            **document.options("gauss", "Precompute" in flags),
            sig=source.signature(crafted.trace),
        )

    for layer, side in enumerate(scheme.oil):
        where = f" in layer {layer + 1}" if scheme.oil[1:] else ""
        for column, row in ((0, (scheme.lead or side) - 1), (side // 2, side - 1)):
            windowed = scheme.lead and column and row - column >= _MQSIGN_WINDOW
            if row > column:
                yield test(
                    f"the pivot of column {column} is in row {row}{where}",
                    ["FarPivot", "PivotWindow"] if windowed else ["FarPivot"],
                    rare.far_pivot(source, layer, column, row),
                )
        # Tries of layer 2 differ in the oil of layer 1 alone, and one must be left to succeed.
        count = min(_RETRIES, scheme.oil[0]) if layer else _RETRIES
        several = rare.retries(source, layer, count)
        yield test(f"{count} retries in a row{where}", ["SeveralRetries"], several)
        one = rare.retries(source, layer, 1, precompute=True)
        yield test(f"a token, with one retry{where}", ["Precompute", "Retry"], one)


def _degenerate(source: Source) -> Json:
    scheme, (seed, message) = source.scheme, next(source.cases())
    start = SEED_BYTES + scheme.packed(scheme.map_elements)
    length = min(scheme.packed(scheme.central_elements), len(source.sk) - start)
    patch = [{"offset": start, "zeros": length}]
    try:
        source.spec.sign(CraftedKey(document.patched(source.sk, patch)), message, Drbg(seed))
    except SigningFailed:
        flags = ["DegenerateKey", "CraftedKey"]
        return document.test(
            "the central map is zero", flags, "invalid", skPatch=patch, seed=seed, msg=message
        )
    raise AssertionError("a zero central map cannot sign")
