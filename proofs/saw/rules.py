"""The equations by which proofs rewrite, at any sizes. A width `w` is in bits."""

from itertools import accumulate

from oilproof.proofs.saw.meaning import words
from oilproof.proofs.saw.steps import ALGEBRA, STRUCTURE, Step, Tactic, given, rule

_PRODUCTS = [f"Fields::{name}" for name in ("gf16", "gf256", "gf16_tower", "gf256_tower")]
_EVALUATED = Tactic(STRUCTURE)
BY_BYTES = Tactic(STRUCTURE, _PRODUCTS, [given("table_multiplies")], ["times_row"])


def scale(w: int) -> Step:
    claim = f"\\s (row : [{w}]) -> K::scale s row == times_row (table s) row"
    return rule("scale", [w], claim, BY_BYTES)


def mirror_twice(w: int) -> Step:
    claim = f"\\(x : [{w}]) -> Memory::mirror (Memory::mirror x) == x"
    return rule("mirror_twice", [w], claim, _EVALUATED)


def add_multiple(w: int) -> Step:
    """The step of the portable `combine`, on rows."""
    total = "Memory::mirror out ^ times_row t (Memory::mirror_row row)"
    claim = f"\\(out : [{w}]) t row -> add_multiple out t row == Memory::mirror ({total})"
    return rule("add_multiple", [w], claim, Tactic(ALGEBRA, ["times_byte"]))


def stored_total(count: int, w: int) -> Step:
    """The C stores the sum of each row of a quadratic map, and then multiplies it."""
    claim = f"\\(rows : [{count}][{w}]) -> K::total rows == Memory::stored (foldl (^) zero rows)"
    return rule("stored_total", [count, w], claim, _EVALUATED)


def empty_band(rows: int, w: int) -> Step:
    """A key of one triangle has a band of no columns, whose rows of zeros the C does not scale."""
    band = f"K::evaluate_band`{{{rows}, 0, {w}}} False out band x y"
    return rule("empty_band", [rows, w], f"\\out band x y -> {band} == out", Tactic(ALGEBRA))


def rotations(v: int, width: int) -> Step:
    """The C stores a row of v bytes twice, and reads its rotations one byte apart."""
    twice = f"(drop`{{{8 * (v + 1 - width)}}} (Memory::mirror row # Memory::mirror row))"
    claim = (
        f"\\(row : [{8 * v}]) -> K::rotations`{{{v}, {8 * width}, {8 * (v - width)}}} row ==\n"
        f"  Memory::read_rows ({words(twice, v, width, 1)})"
    )
    return rule("rotations", [v, width], claim, _EVALUATED)


def masked_sum(n: int) -> Step:
    """Elimination works on whole columns in the specification, and on their bytes in the C."""
    total = f"K::total (zipWith (&&) (split`{{{n}, 8}} mask) (split`{{{n}, 8}} column))"
    claim = f"\\mask column -> K::masked_sum`{{{n}}} mask column == {total}"
    return rule("masked_sum", [n], claim, _EVALUATED)


def word_step(n: int, top: int, end: int) -> list[Step]:
    """A step on a column of n bytes, from the leaves. They search only some vectors of it."""
    searched, w = -(-end // 32) * 32 - top, 8 * n

    def window(word: str) -> str:
        return f"(take`{{{8 * searched}, {8 * top}}} (drop`{{{8 * (n - top - searched)}}} {word}))"

    search = f"searched`{{{searched}}} (zero # j) {end - top} {window('c')}"
    c, column = (f"(turned`{{{n}}} {word})" for word in ("c", "column"))
    row = f"(row_at`{{{top}}} j) K::size`{{{end}}}"
    entry = (
        f"\\j c column -> pivot_entry`{{{n}}} {row} {c} {column} ==\n"
        f"  (selected`{{{searched}}} r.1 r.0 {window('column')} where r = {search})"
    )
    flag = f"\\j c -> word_flag`{{{n}, {top}, {end}}} j c == ({search}).2"
    stepped = (
        f"\\i s c column -> turned`{{{n}}} (stepped`{{{n}}} i s {c} {column}) ==\n"
        f"  with_entry`{{{n}}} i s (add_multiple column (table s) c)"
    )
    opened = ["word_flag", "pivot_entry", "has_pivot", "searched", "selected", "K::search"]
    by_bytes = Tactic(
        STRUCTURE, ["K::mul", "K::inverse"], [*map(masked_sum, (n, searched))], opened
    )
    by_table = Tactic(
        ALGEBRA, ["times_byte", "table", "K::with_byte"], [scale(w)], ["stepped"], True
    )
    return [
        rule("pivot_entry", [n, top, end], entry, by_bytes),
        rule("word_flag", [n, top, end], flag, by_bytes),
        rule("stepped", [n], stepped, by_table),
    ]


def strips(widths: list[int]) -> Step:
    """A product with a row that the C cuts into strips of these many bits, in order."""
    ends = list(accumulate(widths))
    w = ends[-1]
    each = " # ".join(
        f"times_row t (take`{{{width}}} (drop`{{{end - width}}} row))"
        for width, end in zip(widths, ends, strict=True)
    )
    claim = f"\\t (row : [{w}]) -> times_row t row == {each}"
    return rule("strips", [w, widths[0]], claim, Tactic(STRUCTURE, ["times_byte"]))


def assemble(h: int) -> Step:
    claim = f"\\blocks -> K::assemble`{{{h}}} blocks == assembled`{{{h}}} blocks"
    return rule("assemble", [h], claim, _EVALUATED)


def compose(h: int) -> Step:
    """The C adds a product of two blocks to a third, one row at a time."""
    claim = (
        f"\\outs lists rows -> combine_each`{{{h}, {h}, {8 * h}}} outs lists rows ==\n"
        f"  outs ^ K::compose`{{{h}}} rows (map join lists)"
    )
    return rule("compose", [h], claim, Tactic(STRUCTURE, ["K::scale"]))


def eliminate(side: int, lead: int, count: int) -> list[Step]:
    """`K::eliminate` a column at a time, and its flag as the C gathers it."""
    padding = -side % 32
    n, ends = side + padding, f"`{{{side}, {padding}}}"
    passages = {
        "loaded": (f"loaded{ends} x", f"x # (zero : [{8 * padding}])"),
        "kept": (f"kept`{{{8 * n}}} x", "x"),
        "unloaded": (f"unloaded{ends} x", f"take`{{{8 * side}, {8 * padding}}} x"),
    }
    plain = [rule(k, [side], f"\\x -> {a} == {b}", _EVALUATED) for k, (a, b) in passages.items()]
    sizes, through = f"{side}, {lead}, {count}", [f"(\\x -> {a})" for a, _ in passages.values()]
    claim = (
        f"\\l y -> K::eliminate`{{{sizes}}} l y == ((r.0, every r.1) where\n"
        f"  r = by_columns`{{{sizes}, {n}}} {' '.join(through)} l y)"
    )
    opaque = [f"K::{name}" for name in ("search", "masked_sum", "mul", "scale", "with_byte")]
    flags = f"\\(bits : [{side}]) -> K::flag (every bits) == every_flag bits"
    return [
        rule("eliminate", [side, lead, count], claim, Tactic(STRUCTURE, opaque, plain)),
        rule("every_flag", [side], flags, _EVALUATED),
    ]
