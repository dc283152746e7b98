"""The proofs of key derivation: the lemmas about its parts, and the rules of Derivation.cry."""

from collections.abc import Callable
from dataclasses import replace

from oilproof.parameters import triangle
from oilproof.proofs.contracts import Contract
from oilproof.proofs.contracts.layout import Target
from oilproof.proofs.saw import rules
from oilproof.proofs.saw.meaning import as_listed, on_words, table_bits, words
from oilproof.proofs.saw.steps import ALGEBRA, STRUCTURE, Callees, Step, Tactic, defined, rule

_TABLES = ["times_row", "table"]
_DOTS = ["dot", "Memory::mirror_row"]
_WHOLE_ROWS = [*_DOTS, "Memory::mirror"]


def _times_o(r: int, k: int, c: int, w: int, *, above: bool, below: bool) -> tuple[str, Step]:
    """O' times part of a matrix, as the specification has it, and the rule to the C's way."""
    sizes, at, part = (
        [k, c, w, int(above), int(below)],
        f"{k}, {c}, {w}",
        f"(shape {above} {below})",
    )
    split = f"join [times_row (table s) batch | batch <- split`{{{c}, {w}}} row]"
    scaled = f"\\s row -> K::scale`{{{c * w}}} s row == {split}"
    long = f"by_long_rows`{{{at}}} (long_rows`{{{at}}} {part} q) scalars"
    batches = f"by_batches`{{{at}}} {part} q scalars"
    needs = [rule("long_scale", [c, w], scaled, rules.BY_BYTES)]
    tactic = Tactic(STRUCTURE, _TABLES, needs, ["by_long_rows", "K::combine"], numerals=True)
    by_batches = rule("by_batches", sizes, f"\\q scalars -> {long} == {batches}", tactic)

    dots = "_".join(map(str, ["dots", *sizes]))
    windows = (
        f"take`{{{j + 1}}}" if not below else f"drop`{{{0 if above else j}}}" for j in range(c)
    )
    each = ",\n  ".join(f"dot ({cut} ts) ({cut} (q @ {j}))" for j, cut in enumerate(windows))
    definition = dots, f"\\(q : [{c}][{k}][{w}]) (ts : [{k}]Table) ->\n  [{each}]"
    zeros = "times_row (table s) (K::when b x) == K::when b (times_row (table s) x)"
    needs = [rule("times_when", [w], f"\\s b (x : [{w}]) -> {zeros}", Tactic(ALGEBRA))]
    claim = f"\\q scalars -> {batches} == {dots} q (map table scalars)"
    by_dots = rule("by_dots", sizes, claim, Tactic(STRUCTURE, _TABLES, needs, ["by_batches"]))
    by_dots = replace(by_dots, defines=[definition, *by_dots.defines])

    product = f"times_long`{{{r}, {at}}} {part} q o"
    claim = f"\\q o -> {product} == times_short`{{{r}, {at}}} {dots} q o"
    opened = ["times_long", "each_long"]
    tactic = Tactic(STRUCTURE, [defined(dots), "table"], [by_batches, by_dots], opened)
    function = f"(\\m columns -> times_long`{{{r}, {at}}} {part} m columns)"
    return function, rule("times_o", [r, *sizes], claim, tactic)


def _derive_rules(first: int, second: int, w: int) -> list[Step]:
    """`K::derive` by long rows, and then by batches."""
    products = [
        _times_o(second, first, first, w, above=False, below=True),
        _times_o(second, first, first, w, above=True, below=False),
        _times_o(second, first, second, w, above=True, below=True),
    ]
    longs, shorts = [long for long, _ in products], [short for _, short in products]
    sizes, arguments = f"`{{{first}, {second}, {w}}}", "cross corner square o"
    passages = ("stored", "reread")
    through = " ".join(f"(\\x -> Memory::{name} x)" for name in passages)
    claim = (
        f"\\{arguments} -> K::derive{sizes} {arguments} ==\n"
        f"  derive_by{sizes} {' '.join(longs)} {through} {arguments}"
    )
    same = [
        rule(name, [w], f"\\(x : [{w}]) -> Memory::{name} x == x", Tactic(STRUCTURE))
        for name in passages
    ]
    tactic = Tactic(STRUCTURE, ["K::scale"], same)
    return [rule("derive", [first, second, w], claim, tactic), *shorts]


def _transposed_times(r: int, k: int, c: int, w: int) -> list[Step]:
    """The same for the product that `K::derive_layers` makes itself."""
    long, short = _times_o(r, k, c, w, above=True, below=True)
    claim = f"\\o q -> K::transposed_times`{{{r}, {k}, {c}, {w}}} o q == {long} (transpose q) o"
    return [rule("transposed_times", [r, k, c, w], claim, Tactic(STRUCTURE, ["K::scale"])), short]


def _prepare_factor(call: Contract, callees: Callees) -> Step:
    _, rows, columns, _, _ = (size for _, size in call.sizes)
    bits = 8 * Target(call.field, call.backend).packed(rows)
    buffers = [
        ("writes", "of_o", rows * columns * table_bits(call)),
        ("reads", "o", columns * bits),
    ]
    result = f"prepared`{{{columns}, {rows}}} (Memory::read (split`{{{columns}, {bits}}} o))"
    return on_words(call, buffers, result).verified(callees, Tactic(STRUCTURE, ["table"]))


def _times_factor(call: Contract, callees: Callees) -> Step:
    _, count, width, rows, columns = (size for _, size in call.sizes)
    table, w = table_bits(call) // 8, 8 * width
    buffers = [
        ("updates", "out", columns * w),
        ("reads", "of_o", 8 * table * ((columns - 1) * rows + count)),
        ("reads", "batches", count * w),
    ]
    lists = words("of_o", columns, count * table, rows * table)
    result = f"added`{{{columns}, {count}, {w}}} (split out) ({lists}) (split batches)"
    return on_words(call, buffers, result).verified(callees, Tactic(STRUCTURE, _WHOLE_ROWS))


def _times_column(call: Contract, callees: Callees) -> Step:
    _, stride, width, rows, columns = (size for _, size in call.sizes)
    w = 8 * width
    buffers = [
        ("writes", "sums", columns * w),
        ("reads", "of_o", rows * columns * table_bits(call)),
        ("reads", "column", 8 * (rows - 1) * stride + w),
        ("scratch", "panel", rows * w),
    ]
    batches = words("column", rows, width, stride)
    result = f"fresh_sums`{{{columns}, {rows}, {w}}} (split of_o) ({batches})"
    return on_words(call, buffers, result).verified(callees, Tactic(STRUCTURE, _DOTS))


def _add_upper(call: Contract, callees: Callees) -> Step:
    _, rows, columns, _, width = (size for _, size in call.sizes)
    w = 8 * width
    buffers = [
        ("updates", "corner", triangle(columns) * w),
        ("reads", "of_o", rows * columns * table_bits(call)),
        ("reads", "cross", rows * columns * w),
        ("scratch", "room", 4 * (rows + columns) * w),
    ]
    result = f"add_upper`{{{rows}, {columns}, {w}}} (split corner) of_o (split cross)"
    return on_words(call, buffers, result).verified(callees, Tactic(STRUCTURE, _WHOLE_ROWS))


def _derive(call: Contract, callees: Callees) -> Step:
    sizes, claim = dict(call.sizes), as_listed(call)
    equations = _derive_rules(sizes["first"], sizes["second"], 8 * sizes["width"])
    tactic = Tactic(STRUCTURE, [*_WHOLE_ROWS, "prepared"], equations, claim.own)
    return claim.verified(callees, tactic)


def _derive_layers(call: Contract, callees: Callees) -> Step:
    (_, first, second, third, width), claim = (size for _, size in call.sizes), as_listed(call)
    equations = _transposed_times(second, first, third, 8 * width)
    opaque, opened = ["dot", "prepared", "K::combine"], [*claim.own, "K::derive_layers"]
    return claim.verified(callees, Tactic(STRUCTURE, opaque, equations, opened, numerals=True))


LEMMAS: dict[str, Callable[[Contract, Callees], Step]] = {
    "prepare_factor": _prepare_factor,
    "times_factor": _times_factor,
    "times_column": _times_column,
    "add_upper": _add_upper,
    "derive": _derive,
    "derive_layers": _derive_layers,
}
