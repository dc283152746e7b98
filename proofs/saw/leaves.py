"""The lemmas about the leaves and their steps. They hold whatever bytes the multipliers are.

Each function takes a call, and the calls that it makes with their lemmas.
"""

from collections.abc import Callable

from oilproof.backends import BACKENDS
from oilproof.proofs.contracts import Contract
from oilproof.proofs.saw import rules
from oilproof.proofs.saw.meaning import as_listed, on_words, table_bits, words
from oilproof.proofs.saw.steps import (
    ALGEBRA,
    CASES,
    STRUCTURE,
    Callees,
    Claim,
    Step,
    Tactic,
    defined,
    given,
    label,
)

_LOOKUPS = ["Intrinsics::lookup", "Intrinsics::affine"]
_MIRRORS = ["Memory::mirror", "Memory::mirror_row"]


def _prepare(call: Contract, callees: Callees) -> Step:
    count = dict(call.sizes)["count"]
    buffers = [("writes", "tables", count * table_bits(call)), ("reads", "scalars", 8 * count)]
    claim = on_words(call, buffers, f"join [table s | s <- split`{{{count}, 8}} scalars]")
    opened = Tactic(ALGEBRA, [], [given("table_is_linear")], claim.own)
    return claim.verified(callees, Tactic(STRUCTURE, ["table"]) if callees else opened)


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
    claim = on_words(call, buffers, f"join [selected`{{{width}}} s mask column | column <- {each}]")
    opaque, opened = [*_LOOKUPS, "K::masked_sum"], [*claim.own, "selected"]
    return claim.verified(callees, Tactic(ALGEBRA, opaque, [given("mul_is_linear")], opened))


def _add_multiple(call: Contract, callees: Callees) -> Step:
    w = 8 * dict(call.sizes)["width"]
    buffers = [("updates", "out", w), ("reads", "t", table_bits(call)), ("reads", "row", w)]
    return on_words(call, buffers, "add_multiple out t row").verified(
        callees, Tactic(ALGEBRA, _LOOKUPS)
    )


def _spread(call: Contract, callees: Callees) -> Step:
    """Over GF(256) only, as is `_eliminate_step`."""
    _, count, width, pivot = (size for _, size in call.sizes)
    buffers = [
        ("updates", "columns", 8 * count * width),
        ("reads", "row", 8 * call.buffers[1].length),
        ("reads", "c", 8 * width),
    ]
    scalars = f"split`{{{count}, 8}} (drop`{{{8 * (-count % 16)}}} row)"
    column = f"with_entry`{{{width}}} {pivot} s (add_multiple out (table s) c)"
    result = f"join [{column} | out <- split`{{{count}}} columns | s <- {scalars}]"
    return on_words(call, buffers, result).verified(callees, Tactic(ALGEBRA))


def _search(call: Contract, callees: Callees) -> Step:
    """One lemma serves every start."""
    field, width, _, end = (size for _, size in call.sizes)
    kind = "vector" if BACKENDS[call.backend].features else "byte"
    table = given("inverse_by_table")
    tactic = Tactic(ALGEBRA, [], [table])
    proof = f'llvm_verify code "inverse_of" models false (inverse_of_{kind} {field})\n  {tactic}'
    inverse = Step("inverse_of", "inverse_of", proof, [table], "inverse_of")
    functions = [
        f"\\start column -> (searched`{{{width}}} start {end} column).{k}" for k in range(3)
    ]
    buffers = [f"writes {8 * width}", "writes 8", f"reads {8 * width}"]
    claim = Claim(call, f"search_{field}_{width}_{end}", functions, buffers)
    specification = f"(searches results {field} {width} {end} [{', '.join(buffers)}])"
    opened = [*claim.own, "searched", "K::search"]
    tactic = Tactic(CASES, ["K::inverse"], [rules.masked_sum(width)], opened)
    return claim.verified({call: inverse}, tactic, specification)


def _eliminate_step(call: Contract, callees: Callees) -> Step:
    _, height, left, i, end = (size for _, size in call.sizes)
    count, w, top = -(-left // 16) * 16, 8 * height, i // 32 * 32
    room = w + 8 * count + 8
    buffers = [("updates", "later", count * w), ("reads", "c", w), ("scratch", "scratch", room)]
    padding, step = (count - left) * w, f"`{{{height}, {top}, {end}}} {i - top} c"
    each = f"column <- split`{{{left}, {w}}} (drop`{{{padding}}} later)"
    columns = f"take`{{{padding}}} later # join [word_step{step} column | {each}]"
    claim = on_words(call, buffers, columns, f"word_flag{step}")
    opaque = ["searched", "selected", "table", "add_multiple", "with_entry"]
    opened = [*claim.own, "word_step", "column_step"]
    tactic = Tactic(STRUCTURE, opaque, rules.word_step(height, top, end), opened)
    return claim.verified(callees, tactic)


def _read_off(call: Contract, callees: Callees) -> Step:
    """SAW reads off the code what a step does to the sums of a strip. See `_strip`."""
    sizes, name = dict(call.sizes), label(call)
    state = 256 * sizes["outputs"] * (sizes["whole"] + sizes["halves"])
    w, tables = 8 * sizes["width"], 8 * (sizes["outputs"] - 1) * sizes["spacing"] + table_bits(call)
    result, buffers = w, f"updates {w}, reads_vectors {state}"
    if call.kernel == "gain":
        result, buffers = state, f"updates_vectors {state}, reads {tables}, reads {w}"
    statement = (
        f'llvm_compositional_extract code "{call.symbol}" "{name}_code" models false\n'
        f"  (computes_something {result} {list(sizes.values())} [{buffers}]) (by_structure [])"
    )
    return Step(name, call.name, statement, symbol=call.symbol)


def _strip(gain: Contract, callees: Callees) -> list[Step]:
    """What the sums of a strip stand for is what `finish_strip` would add. `gain` adds to that."""
    sizes, name = dict(gain.sizes), label(gain).replace("gain", "sums")
    ends = [c for c in callees if c.kernel == "finish_strip" and c.sizes[:-1] == gain.sizes]
    each = ", ".join(f"Memory::reversed ({label(c)}_code state 0)" for c in ends)
    statement = f'define "{name}" {{{{ \\state -> [{each}] }}}}'
    sums = Step(name, name, statement, [callees[c] for c in (gain, *ends)])
    tables = words("m", sizes["outputs"], table_bits(gain) // 8, max(sizes["spacing"], 1))
    if sizes["outputs"] == 1:
        tables = "[m]"
    products = f"[times_row t (Memory::mirror_row row) | t <- reverse ({tables})]"
    claims = {f"{name}_gained": f"\\state m row -> {name} ({label(gain)}_code row m state) =="}
    claims[f"{name}_gained"] += f" {name} state ^ {products}"
    for r, end in enumerate(ends):
        added = f"Memory::mirror (Memory::mirror out ^ {name} state @ {r})"
        claims[f"{name}_finished_{r}"] = f"\\out state -> {label(end)}_code state out == {added}"
    proof = f"lemma {Tactic(ALGEBRA, _LOOKUPS)}"
    return [Step(key, gain.name, f"{proof}\n  {{{{ {c} }}}}", [sums]) for key, c in claims.items()]


def _sums(call: Contract) -> Claim:
    """`combine`, `combine4` or `combine_band`, from multipliers."""
    sizes, bits = dict(call.sizes), table_bits(call)
    width, (out, tables, rows) = sizes["width"], (8 * buffer.length for buffer in call.buffers)
    count, outputs = call.buffers[2].inputs[0].count, out // (8 * width)
    each = words("rows", count, width, sizes.get("stride", width))
    if call.kernel == "combine_band":
        sums, start = [], 0
        for r in range(4):
            skipped = r * sizes["triangular"]
            own = f"(take`{{{sizes['columns'] - skipped}}} (drop`{{{start}}} band))"
            sums.append(f"sum_of (before @ {r}) (drop`{{{skipped}}} lists) {own}")
            start += sizes["columns"] - skipped
        result = (
            f"(Memory::whole (map Memory::mirror [{', '.join(sums)}]) where\n"
            f"  before = Memory::read (split`{{4, {8 * width}}} out)\n"
            f"  lists = tables_of`{{{sizes['columns']}}} tables\n"
            f"  band = Memory::read_rows ({each}))"
        )
    else:
        lists = words("tables", outputs, count * bits // 8, sizes.get("spacing", count) * bits // 8)
        result = f"added`{{{outputs}, {count}, {8 * width}}} (split out) ({lists}) ({each})"
    buffers = [("updates", "out", out), ("reads", "tables", tables), ("reads", "rows", rows)]
    return on_words(call, buffers, result)


def _combine(call: Contract, callees: Callees) -> Step:
    w, claim = 8 * dict(call.sizes)["width"], _sums(call)
    if not callees:
        return claim.verified(callees, Tactic(ALGEBRA))
    equations, opened = list[Step](), list[str]()
    for each, lemma in callees.items():
        if each.kernel == "gain":
            equations += _strip(each, callees)
        elif each.kernel == "add_multiple":
            equations += [rules.add_multiple(w), rules.mirror_twice(w)]
            opened.append(defined(f"{lemma.name}_result0"))
    first, *rest = dict.fromkeys(8 * dict(each.sizes)["width"] for each in callees)
    if first == w:
        tactic = Tactic(STRUCTURE, ["times_row", *_MIRRORS], equations, opened)
    elif first > w:
        tactic = Tactic(ALGEBRA, ["times_byte"], equations)
    else:
        cut = rules.strips([first] * ((w - sum(rest)) // first) + rest)
        opened = [*claim.own, "added", "sums_of", "sum_of", "dot"]
        tactic = Tactic(ALGEBRA, ["times_row"], [*equations, cut], opened, numerals=True)
    return claim.verified(callees, tactic)


def _plain(call: Contract, callees: Callees) -> Step:
    return as_listed(call).verified(callees, Tactic(ALGEBRA))


LEMMAS: dict[str, Callable[[Contract, Callees], Step]] = {
    **dict.fromkeys(("prepare", "prepare_few"), _prepare),
    "masked_sums": _masked_sums,
    "select": _select,
    **dict.fromkeys(("combine", "combine4", "combine_band"), _combine),
    **dict.fromkeys(("gain", "finish_strip"), _read_off),
    **dict.fromkeys(("add", "unpack", "pair"), _plain),
    "add_multiple": _add_multiple,
    "spread": _spread,
    "search": _search,
    "eliminate_step": _eliminate_step,
}


def listed(call: Contract, lemma: Step) -> Step:
    """The leaf's contract as it is listed, from its lemma."""
    if LEMMAS[call.kernel] is _plain:
        return lemma
    claim, width = as_listed(call, f"{label(call)}_as_listed"), dict(call.sizes).get("width", 0)
    if call.kernel in ("prepare", "select"):
        return claim.refined(lemma, Tactic(ALGEBRA, ["K::mul"]))
    if call.kernel == "search":
        return claim.refined(lemma, Tactic(STRUCTURE, ["K::search"]))
    opened = [*claim.own, *(f"K::{name}" for name in (call.kernel, "combine", "row_sums"))]
    gate, opaque = (ALGEBRA, "times_byte") if call.kernel == "spread" else (STRUCTURE, "times_row")
    return claim.refined(
        lemma, Tactic(gate, [opaque, "table"], [rules.scale(8 * width)], opened, True)
    )
