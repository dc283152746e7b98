"""How many signatures or tokens each attack takes. No Sage is needed.

The minimal counts are the least that our methods reach, not lower bounds.

>>> from oilproof.parameters import find
>>> [needed(find(f"rainbow-{level}-classic"), "reuse") for level in ("I", "III", "V")]
[3, 6, 9]
"""

from oilproof.attacks.weak_tests import tests
from oilproof.errors import BadInput, Unsupported
from oilproof.parameters import Scheme, triangle

KINDS = ("leak", "reuse", "tokens", "public", "weak")
METHODS = ("minimal", "paper")
KEY_FORMS = ("equivalent", "affine")

# The most that one transcript holds: a few leaked bits of each take many signatures.
MOST_RECORDS, MOST_LARGE_RECORDS = 100_000, 1000

# Where no test tells a wrong record from a right one, so many groups of them are tried.
MOST_GROUPS = 300

# The widest block matrix that `rainbow.widen` builds.
MOST_BLOCK_COLUMNS = 4


def check(scheme: Scheme, kind: str, method: str, key_form: str | None = None) -> None:
    """Refuse an attack that does not exist."""
    for what, value, choices in (
        ("attack", kind, KINDS),
        ("method", method, METHODS),
        ("key form", key_form or own_form(scheme), KEY_FORMS),
    ):
        if value not in choices:
            raise BadInput(f"unknown {what} {value[:40]!r}: choose from {', '.join(choices)}")
    if method == "paper" and kind not in ("leak", "reuse"):
        raise Unsupported(f"the paper has no attack {kind}: its methods are for leak and reuse")
    if key_form == "affine" and scheme.seeded_public_key:
        raise Unsupported(
            f"the public key of {scheme.name} grows from a seed, so it has no affine form: "
            "use the classic variant"
        )
    if kind == "tokens" and scheme.family == "circulant":
        raise Unsupported(f"{scheme.name} has no precomputation, and so no tokens")


def most_records(kind: str) -> int:
    """A token is large, and the search among reused signatures is quadratic."""
    return MOST_RECORDS if kind in ("leak", "weak") else MOST_LARGE_RECORDS


def own_form(scheme: Scheme) -> str:
    """The form of the keys that the set's byte format stores."""
    return "affine" if scheme.family == "circulant" else "equivalent"


def needed(scheme: Scheme, kind: str, method: str = "minimal", key_form: str | None = None) -> int:
    """The number of whole and right records from which this attack finds the key."""
    check(scheme, kind, method, key_form)
    affine = (key_form or own_form(scheme)) == "affine"
    if kind == "public":
        return 0
    if kind == "weak":
        return max(test.needs for test in tests(scheme) if test.run == 1)
    if method == "paper":
        return (scheme.n if kind == "leak" else scheme.oil[-1]) + 1
    if kind == "reuse":
        return oil_vectors(scheme) + 1
    if kind == "tokens" and not affine:
        # Each token cuts the space around a layer's oil by that layer's size; see `tokens`.
        before = (scheme.vinegar, scheme.vinegar + scheme.oil[0])
        return max(1, *(v // o for v, o in zip(before, scheme.oil, strict=False)))
    if kind == "tokens" and scheme.family != "rainbow":
        return scheme.vinegar // scheme.o + 1
    return oil_vectors(scheme) + (scheme.vinegar + 1 if affine else 0)


def oil_vectors(scheme: Scheme) -> int:
    """The number of independent oil vectors that give the key."""
    if scheme.family != "rainbow":
        # Each takes m dimensions from the space around the oil, and the lemma must give one more.
        return min(1 + max(scheme.vinegar - scheme.o, 0) // max(scheme.m - 1, 1), scheme.o)
    last = scheme.oil[1]
    return next(
        k for k in range(2, last + 3) if triangle(k) >= last or block_shape(scheme, k, triangle(k))
    )


def block_shape(scheme: Scheme, vectors: int, outputs: int) -> tuple[int, int] | None:
    """The rows and columns of blocks for `rainbow.widen`, when so much of O1 and W is known.

    There must be enough equations to leave no kernel outside O1, few enough to leave one inside,
    and enough known vectors to make the rows of blocks independent.
    """
    first, last = scheme.oil
    for b in range(1, MOST_BLOCK_COLUMNS + 1):
        a = -(-b * scheme.vinegar // first)
        if vectors > 1 and a <= b * vectors and a * (last - outputs) < b * (scheme.m - vectors):
            return a, b
    return None
