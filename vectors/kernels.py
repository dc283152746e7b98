"""Vectors for the kernels of one field: arithmetic, solving and block inversion."""

from collections.abc import Callable, Iterator

from oilproof.drbg import stream
from oilproof.errors import BadInput
from oilproof.parameters import FIELD_ORDERS, schemes
from oilproof.spec import Singular, invert, schur_complement, solve
from oilproof.spec.algebra import Draw, Matrix, identity_matrix, vector
from oilproof.spec.formats.fields import Codec, codec
from oilproof.vectors import document
from oilproof.vectors.document import Json
from oilproof.vectors.elements import read_matrix, read_vector, write

# Every shape is tried at these sides: the least, an odd one, and beyond windows of 8 and 16 rows.
_SIDES = (2, 3, 4, 18, 36)


def groups(field: str, seed: bytes) -> Iterator[Json]:
    numbering = codec(field)
    draw = numbering.source(stream(seed, "kernels"))
    real = sorted({side for s in schemes() if s.field == field for side in s.oil} - set(_SIDES))

    def test(kind: str, comment: str, flag: str, **inputs: Matrix) -> Json:
        given: Json = {name: write(numbering, value) for name, value in inputs.items()}
        return document.test(comment, [flag], **given, **recompute(field, kind, given))

    everything = numbering.row(range(numbering.q))
    factors = range(numbering.q) if numbering.q < 256 else (0, *(1 << i for i in range(8)), 83, 255)
    products = [
        test(
            "Multiply",
            f"all, times {b:02x}",
            "Basic",
            a=everything,
            b=numbering.row([b] * numbering.q),
        )
        for b in factors
    ]
    products.append(test("Multiply", "every square", "Basic", a=everything, b=everything))
    yield {"type": "Multiply", "tests": products}
    yield {"type": "Inverse", "tests": [test("Inverse", "all", "Basic", a=everything)]}
    systems, inversions = [], []
    for side in (*_SIDES, *real):
        for index, (shape, flag, L) in enumerate(_shapes(numbering, draw, side)):
            comment = f"side {side}: {shape}"
            if side in _SIDES or index < 2:
                y = L * draw(side, 1)
                systems.append(test("Solve", comment, flag, matrix=L, rightSide=y.column(0)))
            if side % 2 == 0 and (side in _SIDES or index == 0):
                inversions.append(test("BlockInverse", comment, flag, matrix=L))
    yield {"type": "Solve", "tests": systems}
    yield {"type": "BlockInverse", "tests": inversions}


def recompute(field: str, kind: str, test: Json) -> Json:
    """The outputs and the result that a test with these inputs should hold."""
    if field not in FIELD_ORDERS:
        raise BadInput(f"kernel vectors need a field as their algorithm: {', '.join(FIELD_ORDERS)}")
    numbering = codec(field)
    try:
        outputs = _outputs(numbering, kind, test)
    except Singular:
        return {"result": "invalid", "solution": None, "schurComplement": None, "inverse": None}
    return {"result": "valid"} | {name: write(numbering, value) for name, value in outputs.items()}


def _outputs(numbering: Codec, kind: str, test: Json) -> dict[str, Matrix]:
    if kind == "Multiply":
        a = read_vector(numbering, test["a"])
        return {"product": a.pairwise_product(read_vector(numbering, test["b"], len(a)))}
    if kind == "Inverse":
        a = read_vector(numbering, test["a"])
        return {"inverse": vector(numbering.field, [x**-1 if x else x for x in a])}
    L = read_matrix(numbering, test["matrix"])
    if kind == "Solve":
        return {"solution": solve(L, read_vector(numbering, test["rightSide"], L.nrows()))}
    return {"schurComplement": schur_complement(L), "inverse": invert(L, depth=1)}


def _shapes(numbering: Codec, draw: Draw, side: int) -> Iterator[tuple[str, str, Matrix]]:
    half, one = side // 2, identity_matrix(numbering.field, side)

    def sample(make: Callable[[], Matrix], rank: int, block_rank: int) -> Matrix:
        while ((L := make()).rank(), L[:half, :half].rank()) != (rank, block_rank):
            continue
        return L

    def singular_block() -> Matrix:
        L = draw(side, side)
        L[half - 1, :half] = draw(1, half - 1) * L[: half - 1, :half] if half > 1 else 0
        return L

    yield "random", "Basic", sample(lambda: draw(side, side), side, half)
    yield "the anti-diagonal matrix", "FarPivot", one[::-1]
    short = sample(lambda: draw(side, side - 1) * draw(side - 1, side), side - 1, half)
    yield "the rank is one short, and the system has solutions", "Singular", short
    yield "the top-left half is singular", "SingularBlock", sample(singular_block, side, half - 1)
    yield "the identity", "Basic", one
    yield "zero", "Singular", one - one
    if half > 1:
        order = [*reversed(range(half)), *reversed(range(half, side))]
        yield "both halves are anti-diagonal", "FarPivot", one.matrix_from_rows(order)
