"""The lemmas about the leaves that sum, and their steps. They need no field.

A vector leaf keeps the sums of a strip in registers. SAW reads off the code what one step does to
them, and how they reach the outputs at the end. One equation joins the two: to finish after a step
is to finish before it, with outputs that have gained the step's products. That rewrites any number
of steps away.
"""

from collections.abc import Callable, Iterator

from oilproof.backends import BACKENDS
from oilproof.proofs.contracts import Contract
from oilproof.proofs.saw import rules
from oilproof.proofs.saw.meaning import on_words, table_bits, words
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

_LOOKUPS = ["Intrinsics::lookup", "Intrinsics::affine"]
_PAIRED = ["Tables::first_of_pair", "Tables::second_of_pair"]
_FINISHES = ("finish_strip", "finish_wide")
_BLOCKS = ("gain_rows", "gain_columns")


def _state(call: Contract) -> str:
    """The alignment and the bits of the sums of a strip."""
    s = dict(call.sizes)
    if "pieces" in s:
        return f"64 {512 * s['outputs'] * s['pieces']}"
    return f"32 {256 * s['outputs'] * (s['whole'] + s['halves'])}"


def _spaced(kind: str, count: int, length: int, stride: int) -> str:
    """A buffer of which only so many runs of `length` bytes count."""
    offsets = [k * stride for k in range(count)]
    return f"{kind}_at {offsets[-1] + length} {offsets} {8 * length}"


def _pointers(count: int, bits: int) -> str:
    return f"pointers [{', '.join([f'reads {bits}'] * count)}]"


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
        lists = _spaced("reads", s["outputs"], share * table // 8, s["spacing"])
        inputs = [lists, f"reads {share * w}"]
    else:
        inputs = [f"reads {share * table}", _pointers(count, share * w)]
    state = _state(call)
    return read_off(call, callees, int(state.split()[1]), [f"updates_vectors {state}", *inputs])


def _finish(call: Contract, callees: Callees) -> Step:
    s = dict(call.sizes)
    outputs = _spaced("updates", s["outputs"], s["width"], s["stride"])
    return read_off(call, callees, 8 * s["width"], [outputs, f"reads_vectors {_state(call)}"])


def _paired(call: Contract) -> bool:
    """Whether the sums of two outputs look up one table."""
    return bool(dict(call.sizes).get("paired")) and BACKENDS[call.backend].multiplier == "nibbles"


def _absorbed(gain: Contract, finish: Contract, read: Callees) -> Step:
    """The equation for one step. `read` has the steps that read both functions."""
    s = dict(gain.sizes)
    outputs, w, share = s["outputs"], 8 * s["width"], s.get("share", 1)
    if gain.kernel.endswith("column"):
        tables, rows = ["t"] * s["count"], [f"x{r}" for r in range(s["count"])]
    else:
        tables, rows = [f"t{r}" for r in range(outputs)], ["x"] * outputs
    inputs = " ".join(reversed(dict.fromkeys(["state", *tables, *rows])))
    if _paired(gain):
        tables = [f"({_PAIRED[r % 2]} t{r - r % 2} t{r | 1})" for r in range(outputs)]
    outs = [f"out{r}" for r in range(outputs)]
    product = f"Sums::dot_word`{{{share}, {w}}}" if share > 1 else f"Sums::term`{{{w}}}"
    more = [
        f"(Sums::plus {o} ({product} {t} {x}))" for o, t, x in zip(outs, tables, rows, strict=False)
    ]
    before, after = (" ".join(reversed(each)) for each in (outs, more + outs[len(more) :]))
    claim = (
        f"\\{inputs} {before} ->\n  {code(finish)} ({code(gain)} {inputs}) {before} ==\n"
        f"  {code(finish)} state {after}"
    )
    tactic = Tactic(ALGEBRA, [] if _paired(gain) else _LOOKUPS)
    sizes = [size for _, size in finish.sizes]
    return rule(f"{label(gain)}_into", sizes, claim, tactic, [read[gain], read[finish]])


def _gains(callees: Callees) -> Iterator[tuple[Contract, Step]]:
    """Each single step that a leaf makes, by itself or in a block."""
    for call, step in callees.items():
        if call.kernel in _BLOCKS:
            yield from step.calls.items()
        elif call.kernel.startswith("gain"):
            yield call, step


def _claim(call: Contract) -> Claim:
    s, table = dict(call.sizes), table_bits(call)
    width, count = s["width"], s.get("count", 1)
    w = 8 * width
    if call.kernel == "combine_band":
        columns, triangular = s["columns"], s["triangular"]
        lengths = [columns - r * triangular for r in range(4)]
        sums = (
            f"Sums::plus (split`{{4, {w}}} out @ {3 - r}) (Sums::dot_word`{{{n}, {w}}}"
            f" (take`{{{n * table}}} list) (take`{{{n * w}}} (drop`{{{sum(lengths[r + 1 :]) * w}}} rows)))"
            for r, n in reversed(list(enumerate(lengths)))
        )
        buffers = [("updates", "out", 4 * w), ("reads", "list", columns * table)]
        return on_words(call, [*buffers, ("reads", "rows", sum(lengths) * w)], " #\n  ".join(sums))
    if call.kernel in ("combine4", "combine_lists"):
        bits = count * table
        lists = (
            _spaced("reads", 4, bits // 8, s["spacing"] * table // 8)
            if "spacing" in s
            else _pointers(4, bits)
        )
        result = f"{_FOUR}Sums::added`{{4, {count}, {w}}} out [l3, l2, l1, l0] rows"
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


_FOUR = "\\out l0 l1 l2 l3 rows ->\n  "


def _strips(call: Contract, callees: Callees) -> Step:
    """A vector leaf."""
    claim, s, gains = _claim(call), dict(call.sizes), dict(_gains(callees))
    finishes = [each for each in callees if each.kernel in _FINISHES]
    read = {**callees, **gains}
    equations = [
        _absorbed(gain, finish, read)
        for finish in finishes
        for gain in gains
        if gain.sizes[:3] == finish.sizes[:3]
    ]
    blocks = [code(each) for each in callees if each.kernel in _BLOCKS]
    w, (first, *rest) = 8 * s["width"], [8 * dict(each.sizes)["width"] for each in finishes]
    if first > w:
        return claim.verified(callees, Tactic(ALGEBRA, ["Sums::times_byte"], equations, blocks))
    equations += map(rules.plus_twice, (first, *rest))
    opaque, opened = ["Sums::plus", "Sums::term"], blocks
    if first < w:
        equations += rules.strips([first] * ((w - sum(rest)) // first) + rest)
        opened = [*blocks, *claim.own, "Sums::added", "Sums::dot_word", "Sums::dot"]
    if not any(map(_paired, gains)):
        return claim.verified(callees, Tactic(STRUCTURE, opaque, equations, opened))
    claim = claim.provided(
        f"\\(_ : [{4 * w}]) l0 l1 l2 l3 (_ : [{s['count'] * w}]) ->\n"
        f"  Sums::all_pairable`{{2, {s['count']}}} [l3, l2, l1, l0]"
    )
    return claim.verified(callees, Tactic(CONGRUENCE, [*opaque, *_PAIRED], equations, opened))


def _combine(call: Contract, callees: Callees) -> Step:
    if any(each.kernel in _FINISHES for each in callees):
        return _strips(call, callees)
    if not callees:
        return _claim(call).verified(callees, Tactic(ALGEBRA))
    twice = rules.plus_twice(8 * dict(call.sizes)["width"])
    tactic = Tactic(STRUCTURE, ["Sums::plus", "Sums::term"], [twice], results_of(callees.values()))
    return _claim(call).verified(callees, tactic)


LEMMAS: dict[str, Callable[[Contract, Callees], Step]] = {
    **dict.fromkeys(("gain", "gain_column", "gain_wide", "gain_wide_column", *_BLOCKS), _step),
    **dict.fromkeys(_FINISHES, _finish),
    **dict.fromkeys(("combine", "combine4", "combine_lists", "combine_band"), _combine),
    "add_multiple": _combine,
}
