"""Each function of cases.c gets the verdict that is true of it, with an address and an input."""

import re
from pathlib import Path

import pytest

SOURCE = Path(__file__).with_name("cases.c").read_text()
HOW = {
    name: number
    for names in re.findall(r"enum \{(.*?)\}", SOURCE, re.S)
    for number, name in enumerate(re.findall(r"\w+", names))
}
PLACE = r"in `.*` at \w+\+0x[0-9a-f]+"


def add(how, more=""):
    return f"""call = "add(y, a, b, {HOW[how]})"
reads = {{ a = "Vector(16)", b = "Vector(16)" }}
writes.y = "Vector(16)"
equals.y = "a +. b"
{more}"""


@pytest.mark.parametrize("how", ["RIGHT", "BY_ORDER"])
def test_a_right_function_is_proved_with_no_condition(how, verdict):
    found = verdict(add(how))
    assert (found.status, found.faults, found.scope) == ("proved", [], [])


@pytest.mark.parametrize(
    "how, fault, evidence, allowance",
    [
        ("READS_PAST", "it reads 3 bytes past `a`", "just before an unmapped", "a.padding = 3"),
        ("WRITES_PAST", "it writes 1 byte past `y`", "just before an unmapped", "y.padding = 1"),
        ("ALIGNED", "it needs `b` aligned to 16 bytes", "at 1 modulo 64", "b.align = 16"),
        ("LOOKS_UP", "an address depends on `b`", "offset 0x.* and offset 0x", "b.public = true"),
        ("BRANCHES", "a branch depends on `b`", "taken when .* taken when", "b.public = true"),
    ],
)
def test_a_finding_refutes_unless_it_is_allowed(how, fault, evidence, allowance, verdict):
    found = verdict(add(how))
    assert found.status == "refuted"
    assert re.search(f"{fault}, {PLACE}\n.*{evidence}.*every byte is", found.said)
    assert found.faults[-1] == "but for that, its results are proved for all inputs"
    allowed = verdict(add(how, f"buffers.{allowance}"))
    assert allowed.status == "proved" and re.search(f"{fault}, {PLACE}", *allowed.scope)


@pytest.mark.parametrize(
    "how, allowance",
    [
        ("READS_PAST", "a.padding = 2"),
        ("READS_BEFORE", "a.padding = 64"),
        ("ALIGNED", "b.align = 8"),
        ("LOOKS_UP", "a.public = true"),
        ("SPOILS_REST", "y.bytes = 17"),
    ],
)
def test_too_small_an_allowance_is_refuted(how, allowance, verdict):
    assert verdict(add(how, f"buffers.{allowance}")).status == "refuted"


@pytest.mark.parametrize(
    "how, words",
    [
        ("NO_MODEL", f"an instruction that has no model, {PLACE.replace('.*', 'rdtsc')}"),
        ("ONE_RARE_BYTE", "byte 9 of `y` is not shown"),
        ("WRONG_BY_ORDER", "byte 0 of `y` is not shown"),
        ("WRONG_IF_ODD", "byte 0 of `y` is not shown"),
        ("AFTER_FREE", "outside every buffer"),
    ],
)
def test_what_no_trial_shows_is_unknown(how, words, verdict):
    found = verdict(add(how))
    assert found.status == "unknown" and re.search(words, found.said)


def test_uninitialised_bytes_are_not_taken_for_zero(verdict):
    assert verdict(add("UNINITIALISED")).status != "proved"


def test_the_heap_is_followed_and_named_in_the_scope(verdict):
    found = verdict(add("ON_THE_HEAP"))
    assert (found.status, found.scope) == ("proved", ["each allocation is taken to succeed"])


@pytest.mark.parametrize(
    "modulus, cryptol, status",
    [
        (0x11B, "A *. x", "proved"),
        (0x11D, "A *. x", "refuted"),
        (0x11B, "reverse A *. x", "refuted"),
    ],
)
def test_scalar_code_with_eight_arguments(modulus, cryptol, status, verdict):
    found = verdict(f"""call = "plain_product(y, A, x, 0, 0, 0, 3, {modulus})"
reads = {{ A = "Col(2, 3)", x = "Vector(3)" }}
writes.y = "Vector(2)"
equals.y = "{cryptol}"
""")
    assert found.status == status
    assert ("in the library and" in found.said) == (status == "refuted")


@pytest.mark.parametrize("skipped, proved", [(0, True), (1, False)])
def test_buckets_and_branches_on_public_data(skipped, proved, verdict):
    text = f"""call = "by_buckets(y, P, x, {skipped})"
reads = {{ P = "Tri(4, 2)", x = "Vector(4)" }}
writes.y = "Vector(2)"
buffers.x.public = true
equals.y = "evaluate P x"
"""
    found = verdict(text, "toy-uov")
    assert found.status == ("proved" if proved else "refuted"), found.said
    assert [line.split(": ")[1][:9] for line in found.scope] == ["a branch ", "an addres"]


@pytest.mark.parametrize("how, status", [(0, "proved"), (1, "refuted")])
def test_two_stores_by_data_may_meet(how, status, verdict):
    found = verdict(f"""call = "two_buckets(y, a, x, {how})"
reads = {{ a = "Col(1, 2)", x = "Vector(2)" }}
writes.y = "Vector(1)"
buffers.x.public = true
equals.y = "a @ 0 +. a @ 1"
""")
    assert found.status == status, found.said


def products(columns, in_place=0):
    return f"""call = "two_products(y, A, x, {columns}, {in_place})"
reads = {{ A = "Col(4, {3 + columns})", x = "Vector({3 + columns})" }}
writes.y = "Vector(4)"
equals.y = "A *. x"
[[product]]
call = "flawed_product(out, matrix, vector, bytes, columns)"
"""


@pytest.mark.parametrize("in_place", [0, 1])
def test_a_call_of_a_product_is_a_lemma_or_else_runs(in_place, verdict):
    found = verdict(products(1, in_place))
    assert found.status == "proved" and {"flawed_product", "oil_product"} <= found.symbols


def test_a_lemma_is_proved_at_each_size(verdict):
    found = verdict(products(2))
    assert found.status == "refuted"
    assert "flawed_product(bytes=4, columns=2) is not shown to be a product" in found.said


SOLVE = """call = "{}(x, L, y, {})"
reads = {{ L = "{}(4, 4)", y = "Vector(4)" }}
writes.x = "Vector(4)"
solves = "L * x = y"
"""
INVERT = """call = "invert(X, L, {})"
reads.L = "{}(4, 4)"
writes.X = "{}(4, 4)"
solves = "L * X = I"
"""


@pytest.mark.parametrize(
    "text",
    [
        *(SOLVE.format("solve", HOW[h], "Row") for h in ("PLAIN", "UNSCALED", "ALL_ZERO_MASKS")),
        SOLVE.format("solve_by_inverse", HOW["PLAIN"], "Col"),
        INVERT.format(HOW["ALL_ZERO_MASKS"], "Row", "Row"),
    ],
    ids=["plain", "unscaled", "masks", "by inverse", "inverter"],
)
def test_solvers_with_other_steps_are_proved(text, verdict):
    found = verdict(text)
    assert found.status == "proved", found.said


@pytest.mark.parametrize(
    "text, words",
    [
        (SOLVE.format("solve", HOW["SHORT"], "Row"), "identity with rows 1 and 3 exchanged"),
        (SOLVE.format("solve", HOW["NO_LAST_TEST"], "Row"), "returns 1 for a singular matrix"),
        (SOLVE.format("solve", HOW["NO_LAST_STEP"], "Row"), "`L` times its `x` is not `y`"),
        (SOLVE.format("solve", HOW["EARLY"], "Row"), "a branch depends on `L`"),
        (SOLVE.format("solve", HOW["PLAIN"], "Col"), "`L` times its `x` is not `y`"),
        (SOLVE.format("solve", 0, "Row") + "returns.success = 2", "returns 1 for an invertible"),
        (INVERT.format(HOW["PLAIN"], "Row", "Col"), "`L` times its `X` is not the identity"),
    ],
    ids=["short", "flag", "result", "branch", "transposed", "returns", "inverter"],
)
def test_wrong_solvers_are_refuted(text, words, verdict):
    found = verdict(text)
    assert found.status == "refuted" and words in found.said
    assert "given `L`, 4 rows of 4 bytes:" in found.said or "branch" in words


@pytest.mark.parametrize("how", ["ODD_MASK", "SWAPS"])
def test_a_search_that_is_not_understood_is_unknown(how, verdict):
    """The first is wrong where a pivot is 0x80. The second is right, and beyond the method."""
    assert verdict(SOLVE.format("solve", HOW[how], "Row")).status == "unknown"
