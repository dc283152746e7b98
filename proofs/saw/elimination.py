"""The proofs of elimination: its leaves, one lemma for each step, and the chain of those."""

from collections.abc import Callable
from dataclasses import replace

from oilproof.backends import BACKENDS
from oilproof.parameters import FIELD_ORDERS
from oilproof.proofs.contracts import Contract
from oilproof.proofs.saw import rules
from oilproof.proofs.saw.meaning import as_listed, on_words, table_bits, words
from oilproof.proofs.saw.steps import (
    ALGEBRA,
    STRUCTURE,
    Callees,
    Claim,
    Step,
    Tactic,
    code,
    label,
    read_off,
    rule,
)

E = "Elimination::"


def _masked_sums(call: Contract, callees: Callees) -> Step:
    count, width, stride = (size for _, size in call.sizes)
    length = 8 * ((count - 1) * stride + width)
    buffers = [
        ("writes", "out", 8 * count),
        ("reads", "mask", 8 * width),
        ("reads", "columns", length),
    ]
    columns = words("columns", count, width, stride)
    each = f"K::masked_sum`{{{width}}} mask column | column <- {columns}"
    return on_words(call, buffers, f"join [{each}]").verified(callees, Tactic(ALGEBRA))


def _select(call: Contract, callees: Callees) -> Step:
    _, count, width, stride = (size for _, size in call.sizes)
    buffers = [
        ("writes", "out", 8 * count),
        ("reads", "s", 8),
        ("reads", "mask", 8 * width),
        ("reads", "columns", 8 * ((count - 1) * stride + width)),
    ]
    each = words("columns", count, width, stride)
    result = f"Memory::joined (map ({E}selected`{{{width}}} s mask) ({each}))"
    return on_words(call, buffers, result).verified(callees, Tactic(ALGEBRA, ["K::masked_sum"]))


def _copies(call: Contract) -> int:
    """How many times `inverse_of` is given its scalar."""
    return 32 if BACKENDS[call.backend].features else 1


def _inverse_of(call: Contract, callees: Callees) -> Step:
    count = _copies(call)
    return read_off(call, callees, 8, ["writes 8", f"reads_vectors {count} {8 * count}"])


def _pivot_of(call: Contract, callees: Callees) -> Step:
    count = _copies(call)
    return read_off(call, callees, 8, [*["writes 8"] * 2, f"reads_vectors {count} {8 * count}"])


def _pivots(call: Contract, read: Step, n: int) -> list[Step]:
    """What `pivot_of` makes of the marked bytes of a column, once its vectors are added up."""
    ((inverts, inner),), copies = read.calls.items(), _copies(call)
    equation = f"\\s -> K::inverse s == {code(inverts)} (join (repeat`{{{copies}}} s))"
    inverse = rule("inverse", [], equation, Tactic(STRUCTURE), [inner])
    # In the lanes that the compiler works in, so that both sides of `search` are the same term.
    lanes = f"groupBy`{{{-(-copies // 8)}}} (groupBy`{{{8 * min(copies, 8)}}}"
    marked = f"join (foldl (^) zero (zipWith (&&) ({lanes} mask)) ({lanes} c))))"
    tactic = Tactic(STRUCTURE, [code(inverts)], [inverse, rules.masked_sum(n)])
    return [
        rule(
            name,
            [n],
            f"\\mask c -> {E}{name}`{{{n}}} mask c == ({code(call)} ({marked})).{k}",
            replace(tactic, unfold=[E + name]),
            [read],
        )
        for k, name in enumerate(("pivot_flag", "pivot_inverse"))
    ]


def _search(call: Contract, callees: Callees) -> Step:
    _, n, start, end = (size for _, size in call.sizes)
    ((last, read),) = callees.items()
    results = (f"mask == {E}marks`{{{n}}} {start} {end} c", f"{E}pivot_inverse`{{{n}}} mask c")
    functions = [f"\\mask c -> {each}" for each in (*results, f"{E}pivot_flag`{{{n}}} mask c")]
    buffers = [f"writes {8 * n}", "writes 8", f"reads {8 * n}"]
    claim = Claim(call, label(call), functions, buffers, named=8 * n)
    tactic = Tactic(STRUCTURE, [code(last)], _pivots(last, read, n), claim.own)
    return claim.verified(callees, tactic)


def _vectors(call: Contract) -> tuple[int, int]:
    """The alignment and the bits of a column in the vectors of this step."""
    width, unit = dict(call.sizes)["width"], 64 if "wide" in call.kernel else 32
    return unit, 8 * (width + -width % unit)


def _row_factors(call: Contract, callees: Callees) -> Step:
    (alignment, bits), w = _vectors(call), 8 * dict(call.sizes)["width"]
    buffers = [*[f"writes_vectors {alignment} {bits}"] * 2, f"reads {w}"]
    return read_off(call, callees, bits, buffers)


def _step_column(call: Contract, callees: Callees) -> Step:
    (alignment, bits), w = _vectors(call), 8 * dict(call.sizes)["width"]
    shared = [f"reads_vectors {alignment} {bits}"] * 2
    return read_off(call, callees, w, [f"updates {w}", f"reads {table_bits(call)}", *shared])


def _split_nibbles(call: Contract, callees: Callees) -> Step:
    w = 8 * dict(call.sizes)["width"]
    return read_off(call, callees, 2 * w, [f"writes {2 * w}", f"reads {w}"])


def _spread_parts(call: Contract, callees: Callees) -> Step:
    _, count, n, _ = (size for _, size in call.sizes)
    return read_off(call, callees, 8 * n, [f"updates {8 * n}", "reads 8", f"reads {8 * count * n}"])


def _spread(call: Contract, callees: Callees) -> Step:
    _, count, n, pivot = (size for _, size in call.sizes)
    buffers = [
        ("updates", "columns", 8 * count * n),
        ("reads", "row", 8 * call.buffers[1].length),
        ("reads", "c", 8 * n),
    ]
    column = f"{E}spread_word`{{{n}}} K::size`{{{pivot}}} c s column"
    scalars = f"split`{{{count}, 8}} (drop`{{{8 * (-count % 16)}}} row)"
    result = f"Memory::joined [{column} | column <- split`{{{count}}} columns | s <- {scalars}]"
    claim = on_words(call, buffers, result)
    read = {each: step for each, step in callees.items() if not step.granted}
    *first, last = opaque = list(map(code, read))
    shared = f"({first[0]} c)" if first else "c"
    if any(each.kernel == "spread_parts" for each in read):
        coded = f"{last} {shared} s column"
    else:
        table = "Multipliers::" + ("table_across" if FIELD_ORDERS[call.field] == 16 else "table")
        coded = f"{last} {shared}.0 {shared}.1 ({table} s) column"
        opaque.append(table)
    equation = f"\\c s column -> {column} ==\n  {coded}"
    by_code = rule("spread", [n, pivot], equation, Tactic(ALGEBRA), list(read.values()))
    return claim.verified(callees, Tactic(STRUCTURE, opaque, [by_code], claim.own))


def _windows(n: int, top: int, end: int) -> list[Step]:
    """A step on a column of n bytes, from the leaves. They search only some vectors of it."""
    searched, sizes = -(-end // 32) * 32 - top, [n, top, end]
    below, size = 8 * (n - top - searched), f"`{{{searched}}}"
    i, j = f"({E}row_at`{{{top}}} j) K::size`{{{end}}}", f"(zero # j) {end - top}"
    claim = (
        f"\\j c -> {E}marked_rows`{{{n}}} {i} c == (zero : [{8 * top}]) #\n"
        f"  {E}marked_rows{size} {j} (take`{{{8 * searched}}} (drop`{{{8 * top}}} c))"
        f" # (zero : [{below}])"
    )
    rows = rule("marked_rows", sizes, claim, Tactic(STRUCTURE))
    c, column = (f"(take`{{{8 * searched}}} (drop`{{{below}}} {x}))" for x in ("c", "column"))
    mask = f"({E}marks{size} {j} {c})"
    entry = (
        f"\\j c column -> {E}pivot_entry`{{{n}}} {i} c column ==\n"
        f"  {E}selected{size} ({E}pivot_inverse{size} {mask} {c}) {mask} {column}"
    )
    flag = f"\\j c -> {E}step_flag`{{{n}}} {i} c == {E}pivot_flag{size} {mask} {c}"
    opened = [
        E + name for name in ("pivot_entry", "step_flag", "selected", "pivot_inverse", "pivot_flag")
    ]
    equations = [*rules.search(n), rules.masked_sum(searched), rows]
    tactic = Tactic(STRUCTURE, ["K::mul", "K::inverse", f"{E}marked_rows"], equations, opened)
    return [rule("pivot_entry", sizes, entry, tactic), rule("step_flag", sizes, flag, tactic)]


def _eliminate_step(call: Contract, callees: Callees) -> Step:
    _, n, left, i, end = (size for _, size in call.sizes)
    count, w, top = -(-left // 16) * 16, 8 * n, i // 32 * 32
    room = w + 8 * count + 8
    buffers = [("updates", "later", count * w), ("reads", "c", w), ("scratch", "scratch", room)]
    padding, row = (count - left) * w, f"({E}row_at`{{{top}}} {i - top})"
    step = f"`{{{n}}} {row} K::size`{{{end}}} c"
    each = f"{E}spread_word`{{{n}}} {row} c ({E}pivot_entry{step} column) column"
    columns = f"[{each} | column <- split`{{{left}, {w}}} (drop`{{{padding}}} later)]"
    result = f"take`{{{padding}}} later # Memory::joined {columns}"
    claim = on_words(call, buffers, result, f"{E}step_flag{step}")
    opaque = [
        E + name for name in ("marks", "pivot_inverse", "pivot_flag", "selected", "spread_word")
    ]
    return claim.verified(callees, Tactic(STRUCTURE, opaque, _windows(n, top, end), claim.own))


def _eliminate(call: Contract, callees: Callees) -> Step:
    """Each column that passes through memory between two steps is mirrored twice."""
    side = dict(call.sizes)["side"]
    both = "\\a b -> K::flag (a /\\ b) == K::flag a && K::flag b"
    later = [
        rules.mirror_twice(8 * (side + -side % 32)),
        rule("flags", [], both, Tactic(STRUCTURE)),
    ]
    opaque = [f"K::{name}" for name in ("search", "masked_sum", "mul", "spread_column", "pair")]
    tactic = Tactic(STRUCTURE, opaque, later=later, hidden=[rules.MIRROR, "K::flag"])
    return as_listed(call).verified(callees, tactic)


LEMMAS: dict[str, Callable[[Contract, Callees], Step]] = {
    "masked_sums": _masked_sums,
    "select": _select,
    "inverse_of": _inverse_of,
    "pivot_of": _pivot_of,
    "search": _search,
    **dict.fromkeys(("row_factors", "wide_row_factors"), _row_factors),
    **dict.fromkeys(("step_column", "step_wide_column"), _step_column),
    "split_nibbles": _split_nibbles,
    "spread_parts": _spread_parts,
    "spread": _spread,
    "eliminate_step": _eliminate_step,
    "eliminate": _eliminate,
}
