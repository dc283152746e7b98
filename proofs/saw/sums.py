"""The lemmas about the leaves that sum, and their steps. They need no field.

A vector leaf keeps the sums of a strip in registers. SAW reads off the code what one step does to
them, and how they reach the outputs at the end. One equation joins the two: to finish after a step
is to finish before it, with outputs that have gained the step's products. That rewrites any number
of steps away.
"""

from collections.abc import Callable

from oilproof.backends import BACKENDS
from oilproof.proofs.contracts import Contract
from oilproof.proofs.saw import rules
from oilproof.proofs.saw.meaning import on_words, runs, table_bits, words
from oilproof.proofs.saw.steps import (
    ALGEBRA,
    CONGRUENCE,
    STRUCTURE,
    Callees,
    Claim,
    Step,
    Tactic,
    code,
    label,
    read_off,
    results_of,
    rule,
)

_LOOKUPS = ["Intrinsics::lookup"]
_SUMS = ["Sums::plus", "Sums::term"]
_PAIRED = ["Sums::firsts", "Sums::seconds"]
_FINISHES = ("finish_strip", "finish_wide")
_BLOCKS = ("gain_rows", "gain_columns")


def _state(call: Contract) -> tuple[int, int]:
    """The alignment and the bits of the sums of a strip."""
    s = dict(call.sizes)
    if "pieces" in s:
        return 64, 512 * s["outputs"] * s["pieces"]
    return 32, 256 * s["outputs"] * (s["whole"] + s["halves"])


def _pointers(count: int, bits: int, kind: str = "reads") -> str:
    return f"pointers [{', '.join([f'{kind} {bits}'] * count)}]"


def _step(call: Contract, callees: Callees) -> Step:
    """A step on the sums, or a block of such steps."""
    s, table = dict(call.sizes), table_bits(call)
    w, count, share = 8 * s["width"], s.get("count", 1), s.get("share", 1)
    if call.kernel in ("gain", "gain_rows"):
        rows = 8 * s.get("stride", 0) * (count - 1) + w
        inputs = [_pointers(s["outputs"], count * table), f"reads {rows}"]
    elif call.kernel == "gain_columns":
        inputs = [f"reads {count * table}", _pointers(4, count * w)]
    elif call.kernel == "gain_wide":
        lists = runs("reads_at", s["outputs"], share * table // 8, s["spacing"])
        inputs = [lists, f"reads {share * w}"]
    else:
        inputs = [f"reads {share * table}", _pointers(count, share * w)]
    alignment, bits = _state(call)
    return read_off(call, callees, bits, [f"updates_vectors {alignment} {bits}", *inputs])


def _finish(call: Contract, callees: Callees) -> Step:
    s, (alignment, bits) = dict(call.sizes), _state(call)
    outputs = _pointers(s["outputs"], 8 * s["width"], "updates")
    return read_off(call, callees, 8 * s["width"], [outputs, f"reads_vectors {alignment} {bits}"])


def _paired(call: Contract) -> bool:
    """Whether the sums of two outputs look up one table."""
    return bool(dict(call.sizes).get("paired")) and BACKENDS[call.backend].multiplier == "nibbles"


def _products(gain: Contract) -> tuple[str, list[str]]:
    """The arguments of a step's code, and what it adds to each of the first outputs."""
    s = dict(gain.sizes)
    w, count = 8 * s["width"], s["count"] if gain.kernel in _BLOCKS else s.get("share", 1)
    if "column" in gain.kernel:
        outputs = s["outputs" if gain.kernel in _BLOCKS else "count"]
        tables, rows = ["t"] * outputs, [f"x{r}" for r in range(outputs)]
    else:
        tables, rows = [f"t{r}" for r in range(s["outputs"])], ["x"] * s["outputs"]
    inputs = " ".join(reversed(dict.fromkeys(["state", *tables, *rows])))
    if _paired(gain):
        tables = [f"({_PAIRED[r % 2]}`{{{count}}} t{r & ~1} t{r | 1})" for r in range(4)]
    stride = s["stride" if gain.kernel in _BLOCKS else "width"]
    each = (words(x, count, s["width"], stride) for x in rows)
    return inputs, [
        f"Sums::dot`{{{count}, {w}}} {t} ({x})" for t, x in zip(tables, each, strict=True)
    ]


def _absorbed(gain: Contract, read: Step, finish: Contract, ends: Step) -> Step:
    """The equation for a step or a block. `read` and `ends` read it and `finish` off the code."""
    inputs, products = _products(gain)
    outs = [f"out{r}" for r in range(dict(gain.sizes)["outputs"])]
    more = [f"(Sums::plus {out} ({each}))" for out, each in zip(outs, products, strict=False)]
    before, after = (" ".join(reversed(each)) for each in (outs, more + outs[len(more) :]))
    claim = (
        f"\\{inputs} {before} ->\n  {code(finish)} ({code(gain)} {inputs}) {before} ==\n"
        f"  {code(finish)} state {after}"
    )
    tactic = Tactic(ALGEBRA, [] if _paired(gain) else _LOOKUPS)
    if gain.kernel in _BLOCKS:
        needs = [_absorbed(*one, finish, ends) for one in read.calls.items()]
        needs.append(rules.plus_twice(8 * dict(gain.sizes)["width"]))
        opaque = [code(finish), *_SUMS, *rules.PAIRS * _paired(gain)]
        tactic = Tactic(STRUCTURE, opaque, needs, [code(gain)])
    sizes = [size for _, size in finish.sizes]
    return rule(f"{label(gain)}_into", sizes, claim, tactic, [read, ends])


def _claim(call: Contract) -> Claim:
    s, table = dict(call.sizes), table_bits(call)
    width, count = s["width"], s.get("count", 1)
    w = 8 * width
    if call.kernel == "combine_band":
        columns, triangular = s["columns"], s["triangular"]
        lengths = [columns - r * triangular for r in range(4)]
        sums = (
            f"Sums::plus (split`{{4, {w}}} out @ {3 - r}) (Sums::dot_word`{{{n}, {w}}}"
            f" (take`{{{n * table}}} list)"
            f" (take`{{{n * w}}} (drop`{{{sum(lengths[r + 1 :]) * w}}} rows)))"
            for r, n in reversed(list(enumerate(lengths)))
        )
        buffers = [("updates", "out", 4 * w), ("reads", "list", columns * table)]
        return on_words(call, [*buffers, ("reads", "rows", sum(lengths) * w)], " #\n  ".join(sums))
    if call.kernel in ("combine4", "combine_lists"):
        bits = count * table
        lists = (
            runs("reads_at", 4, bits // 8, s["spacing"] * table // 8)
            if "spacing" in s
            else _pointers(4, bits)
        )
        added = f"Sums::added`{{4, {count}, {w}}} out [l3, l2, l1, l0] rows"
        result = f"\\out l0 l1 l2 l3 rows ->\n  {added}"
        return Claim(call, label(call), [result], [f"updates {4 * w}", lists, f"reads {count * w}"])
    stride = s.get("stride", width)
    total = (
        f"Sums::dot_word`{{{count}, {w}}} list rows"
        if stride == width
        else f"Sums::dot`{{{count}, {w}}} list ({words('rows', count, width, stride)})"
    )
    rows = 8 * stride * (count - 1) + w
    buffers = [("updates", "out", w), ("reads", "list", count * table), ("reads", "rows", rows)]
    return on_words(call, buffers, f"Sums::plus out ({total})")


def _strips(call: Contract, callees: Callees) -> Step:
    """A vector leaf."""
    claim, s = _claim(call), dict(call.sizes)
    finishes = [each for each in callees if each.kernel in _FINISHES]
    gains = [each for each in callees if each not in finishes]
    equations = [
        _absorbed(gain, callees[gain], finish, callees[finish])
        for finish in finishes
        for gain in gains
        if gain.sizes[:3] == finish.sizes[:3]
    ]
    w, (first, *rest) = 8 * s["width"], [8 * dict(each.sizes)["width"] for each in finishes]
    if first > w:
        return claim.verified(callees, Tactic(ALGEBRA, ["Sums::times_byte"], equations))
    equations += map(rules.plus_twice, (first, *rest))
    opaque, opened = _SUMS, list[str]()
    if first < w:
        equations += rules.strips([first] * ((w - sum(rest)) // first) + rest)
        opened = [*claim.own, "Sums::added", "Sums::dot_word", "Sums::dot"]
    if not any(map(_paired, gains)):
        return claim.verified(callees, Tactic(STRUCTURE, opaque, equations, opened))
    claim = claim.provided(
        f"\\(_ : [{4 * w}]) l0 l1 l2 l3 (_ : [{s['count'] * w}]) ->\n"
        f"  Sums::all_pairable`{{2, {s['count']}}} [l3, l2, l1, l0]"
    )
    return claim.verified(callees, Tactic(CONGRUENCE, [*opaque, *rules.PAIRS], equations, opened))


def _combine(call: Contract, callees: Callees) -> Step:
    if any(each.kernel in _FINISHES for each in callees):
        return _strips(call, callees)
    if not callees:
        return _claim(call).verified(callees, Tactic(ALGEBRA))
    twice = rules.plus_twice(8 * dict(call.sizes)["width"])
    tactic = Tactic(STRUCTURE, _SUMS, [twice], results_of(callees.values()))
    return _claim(call).verified(callees, tactic)


LEMMAS: dict[str, Callable[[Contract, Callees], Step]] = {
    **dict.fromkeys(("gain", "gain_column", "gain_wide", "gain_wide_column", *_BLOCKS), _step),
    **dict.fromkeys(_FINISHES, _finish),
    **dict.fromkeys(("combine", "combine4", "combine_lists", "combine_band"), _combine),
    "add_multiple": _combine,
}
