"""The equations by which more than one kind of proof rewrites. A width `w` is in bits."""

from dataclasses import replace
from itertools import accumulate

from oilproof.proofs.saw.meaning import words
from oilproof.proofs.saw.steps import ALGEBRA, STRUCTURE, THEOREMS, Callees, Step, Tactic, rule

TABLE, TIMES_ROW = "Multipliers::table", "Sums::times_row"
PAIRS = ["Tables::first_of_pair", "Tables::second_of_pair"]
MIRROR, MIRROR_ROW = "Memory::mirror", "Memory::mirror_row"

_PRODUCTS = [f"Fields::{name}" for name in ("gf16", "gf256", "gf16_tower", "gf256_tower")]
_EVALUATED = Tactic(STRUCTURE)
_MULTIPLIES = f"\\s b -> Sums::times_byte ({TABLE} s) b == K::mul s b"
_BY_MUL = rule("table_multiplies", [], _MULTIPLIES, Tactic(ALGEBRA))
BY_BYTES = Tactic(STRUCTURE, _PRODUCTS, [_BY_MUL], [TIMES_ROW])


def scale(w: int) -> Step:
    claim = f"\\s (row : [{w}]) -> K::scale s row == {TIMES_ROW} ({TABLE} s) row"
    return rule("scale", [w], claim, BY_BYTES)


def mirror_twice(w: int) -> Step:
    """For a goal that has been evaluated with the mirror opaque."""
    claim = f"\\(x : [{w}]) -> {MIRROR} ({MIRROR} x) == x"
    return rule("mirror_twice", [w], claim, _EVALUATED)


def plus_twice(w: int) -> Step:
    claim = f"\\out a b -> Sums::plus`{{{w}}} (Sums::plus out a) b == Sums::plus out (a ^ b)"
    return rule("plus_twice", [w], claim, _EVALUATED)


def strips(widths: list[int]) -> list[Step]:
    """Sums in a row that the C cuts into strips of these many bits, in order."""
    ends = list(accumulate(widths))
    w, pieces = ends[-1], list(zip(widths, ends, strict=True))
    of_row = [f"(take`{{{width}}} (drop`{{{end - width}}} total))" for width, end in pieces]
    of_word = [f"(take`{{{width}}} (drop`{{{w - end}}} word))" for width, end in pieces]
    both = list(zip(of_row, of_word, strict=True))
    gains = " #\n  ".join(f"({sum_} ^ Sums::term t {word})" for sum_, word in both)
    pluses = " #\n  ".join(f"Sums::plus {word} {sum_}" for sum_, word in reversed(both))
    claims = {
        "gained_strips": f"\\total t word -> Sums::gained`{{{w}}} total t word == {gains}",
        "plus_strips": f"\\word total -> Sums::plus`{{{w}}} word total == {pluses}",
    }
    tactic = Tactic(ALGEBRA, ["Sums::times_byte"])
    return [rule(name, [w, widths[0]], claim, tactic) for name, claim in claims.items()]


def hypotheses(callees: Callees) -> list[str]:
    """What calls say of the results that they name. A goal on pairs leaves that opaque."""
    return [step.hypothesis for step in callees.values() if step.hypothesis]


def with_pairs(tactic: Tactic, callees: Callees) -> Tactic:
    """Meets a callee's precondition too: to pair multipliers from `prepare` changes nothing."""
    if not any(step.conditional for step in callees.values()):
        return tactic
    claims = (
        f"\\a b -> {function} ({TABLE} a) ({TABLE} b) == {TABLE} {kept}"
        for function, kept in zip(PAIRS, "ab", strict=True)
    )
    later = [rule("paired", [k], claim, Tactic(ALGEBRA)) for k, claim in enumerate(claims)]
    opaque = [TABLE, *PAIRS, *hypotheses(callees)]
    return replace(tactic, pairable=Tactic(THEOREMS, opaque, later=later))


def stored_total(count: int, w: int) -> Step:
    """The C stores the sum of each row of a quadratic map, and then multiplies it."""
    claim = f"\\(rows : [{count}][{w}]) -> K::total rows == Memory::stored (foldl (^) zero rows)"
    return rule("stored_total", [count, w], claim, _EVALUATED)


def empty_band(rows: int, w: int) -> Step:
    """A key of one triangle has a band of no columns, whose rows of zeros the C does not scale."""
    band = f"K::evaluate_band`{{{rows}, 0, {w}}} False out band x y"
    zeros = rule("scale_zero", [w], f"\\s -> K::scale`{{{w}}} s 0 == 0", Tactic(ALGEBRA))
    tactic = Tactic(THEOREMS, ["K::scale"], later=[zeros])
    return rule("empty_band", [rows, w], f"\\out band x y -> {band} == out", tactic)


def rotations(v: int, width: int, reader: str) -> Step:
    """The C stores a row of v bytes twice, and reads its rotations one byte apart."""
    twice = f"(drop`{{{8 * (v + 1 - width)}}} (Memory::mirror row # Memory::mirror row))"
    claim = (
        f"\\(row : [{8 * v}]) -> K::rotations`{{{v}, {8 * width}, {8 * (v - width)}}} row ==\n"
        f"  Memory::{reader} ({words(twice, v, width, 1)})"
    )
    return rule(f"rotations_{reader}", [v, width], claim, _EVALUATED)


def masked_sum(n: int) -> Step:
    """Elimination works on whole columns in the specification, and on their bytes in the C."""
    total = f"K::total (zipWith (&&) (split`{{{n}, 8}} mask) (split`{{{n}, 8}} column))"
    claim = f"\\mask column -> K::masked_sum`{{{n}}} mask column == {total}"
    return rule("masked_sum", [n], claim, _EVALUATED)


def search(n: int) -> list[Step]:
    """The results of `K::search`, from its mask."""
    claim = (
        f"\\start end c -> K::search`{{{n}}} start end c == ((mask, K::inverse p, p != 0) where\n"
        f"  mask = Elimination::marked_rows`{{{n}}} start end c\n"
        f"  p = K::masked_sum`{{{n}}} mask c)"
    )
    return [rule("search", [n], claim, Tactic(STRUCTURE, ["K::inverse"])), masked_sum(n)]


def assemble(h: int) -> Step:
    claim = f"\\blocks -> K::assemble`{{{h}}} blocks == Multipliers::assembled`{{{h}}} blocks"
    return rule("assemble", [h], claim, _EVALUATED)


def compose(h: int) -> Step:
    """The C adds a product of two blocks to a third, one row at a time."""
    claim = (
        f"\\outs lists rows -> Multipliers::combine_each`{{{h}, {h}, {8 * h}}} outs lists rows ==\n"
        f"  outs ^ K::compose`{{{h}}} rows (map join lists)"
    )
    return rule("compose", [h], claim, Tactic(STRUCTURE, ["K::scale"]))
