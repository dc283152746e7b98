"""The proofs of key derivation: the lemmas about its parts, and the rules of Derivation.cry."""

from collections.abc import Callable
from dataclasses import replace

from oilproof.parameters import triangle
from oilproof.proofs.contracts import Contract
from oilproof.proofs.contracts.layout import Target
from oilproof.proofs.saw import rules
from oilproof.proofs.saw.meaning import as_listed, grouped, on_words, runs, table_bits, words
from oilproof.proofs.saw.rules import MIRROR, MIRROR_ROW, TABLE, TIMES_ROW
from oilproof.proofs.saw.steps import (
    ALGEBRA,
    STRUCTURE,
    THEOREMS,
    Callees,
    Claim,
    Step,
    Tactic,
    defined,
    label,
    rule,
)

D = "Derivation::"

_DOT, _PAIRABLE = "Sums::dot_word", "Sums::pairable"
_BY_TERMS = [TIMES_ROW, TABLE, MIRROR, MIRROR_ROW]
_LONGEST_ROW = 65536  # As in `K::transposed_times`.
_COPIED_BITS = 3_000_000  # Beyond this, the copies of O's multipliers may fill a job's memory.


def _at(*sizes: int) -> str:
    return f"`{{{', '.join(map(str, sizes))}}}"


class _Product:
    """O' times a matrix of k by c batches, with zeros unless `above` or `below` its diagonal."""

    def __init__(self, r: int, k: int, c: int, w: int, *, above: bool, below: bool) -> None:
        self.r, self.k, self.c, self.w, self.above, self.below = r, k, c, w, above, below
        self.strips = (c, 0) if c * w < _LONGEST_ROW else (c // 2, c - c // 2)
        self.sizes, self.at = [k, c, w, int(above), int(below)], _at(k, c, w)
        self.shape = f"({D}shape {above} {below})"
        self._long_at = _at(k, *self.strips, w)
        self._long_rows = f"({D}long_rows{self._long_at} rows)"

    def of(self, q: str) -> str:
        return f"{D}times_part{_at(self.r, self.k, self.c, self.w)} {self.shape} {q} o"

    def by_long_rows(self) -> Step:
        """From the specification to long rows, for a matrix of any shape."""
        r, k, c, w = self.r, self.k, self.c, self.w
        claim = (
            f"\\o rows -> K::transposed_times{_at(r, k, c, w)} o rows ==\n"
            f"  {D}times_long{_at(r, k, *self.strips, w)} {self._long_rows} o"
        )
        return rule("times_long", [r, k, c, w], claim, Tactic(STRUCTURE, ["K::combine"]))

    def _by_batches(self) -> Step:
        """And from long rows to batches."""
        claim = (
            f"\\rows scalars -> {D}by_long_rows{self._long_at} {self._long_rows} scalars ==\n"
            f"  {D}by_batches{self.at} rows scalars"
        )
        needs = [_long_scale(count, self.w) for count in self.strips if count]
        tactic = Tactic(STRUCTURE, _BY_TERMS, needs, [f"{D}by_long_rows", "K::combine"], True)
        return rule("by_batches", [self.k, self.c, self.w], claim, tactic)

    def _dots(self) -> tuple[str, str]:
        """A function that multiplies each column by the multipliers that meet no zeros."""
        k, w = self.k, self.w
        name = "_".join(map(str, ["dots", *self.sizes]))
        if self.above and self.below:
            return name, f"{D}whole_dots{self.at}"
        cuts = ((0 if self.above else j, 0 if self.below else k - 1 - j) for j in range(self.c))
        each = ",\n  ".join(
            f"{D}dot_part{_at(before, k - before - after, after, w)} (words @ {j})"
            for j, (before, after) in enumerate(cuts)
        )
        return name, f"\\(words : [{self.c}][{k * w}]) ->\n  {D}each_of [{each}]"

    def by_dots(self) -> Step:
        """The rule from the specification's way to the C's."""
        r, k, c, w = self.r, self.k, self.c, self.w
        dots, _ = definition = self._dots()
        part, words = f"({D}part_of{self.at} {self.shape} q)", f"({D}words_of{self.at} q)"
        zeros = f"\\s -> {TIMES_ROW}{_at(w)} ({TABLE} s) 0 == 0"
        stored = f"\\(x : [{w}]) -> {MIRROR_ROW} ({MIRROR} x) == x"
        later = [
            rule("times_zero", [w], zeros, Tactic(ALGEBRA)),
            rule("stored", [w], stored, Tactic(STRUCTURE)),
        ]
        claim = (
            f"\\q scalars -> {D}by_batches{self.at} {part} scalars ==\n"
            f"  {dots} {words} ({D}list_of{_at(k)} scalars)"
        )
        one = rule("by_dots", self.sizes, claim, Tactic(THEOREMS, _BY_TERMS, later=later))
        one = replace(one, defines=[definition, *one.defines])

        short = f"{D}times_short{_at(r, k, c, w)} ({dots} {words}) ({D}prepared{_at(r, k)} o)"
        opaque = [defined(dots), f"{D}words_of", f"{D}list_of"]
        long, by_batches = self.by_long_rows(), self._by_batches()
        first = Tactic(STRUCTURE, [], [long], [f"{D}times_part"])
        tactic = Tactic(STRUCTURE, opaque, [by_batches, one], [f"{D}times_long"], before=first)
        every = rule("times_o", [r, *self.sizes], f"\\q o -> {self.of('q')} == {short}", tactic)
        return replace(every, defines=[definition, *every.defines])


def _long_scale(count: int, w: int) -> Step:
    each = f"{TIMES_ROW} ({TABLE} s) batch | batch <- split{_at(count, w)} row"
    claim = f"\\s row -> K::scale{_at(count * w)} s row == join [{each}]"
    return rule("long_scale", [count, w], claim, rules.BY_BYTES)


def _same_products(function: str, products: list[_Product]) -> Tactic:
    """Both sides multiply the same matrices. An opaque function of a matrix must give no matrix:
    SAW would apply it anew for each row."""
    opened, longs = [function, f"{D}times_part"], [each.by_long_rows() for each in products]
    return Tactic(STRUCTURE, [f"{D}long_rows", f"{D}times_long"], longs, opened)


def _derive_rules(first: int, second: int, w: int) -> list[Step]:
    """`K::derive_full` of a triangle by long rows, and then by batches."""
    products = [
        _Product(second, first, first, w, above=False, below=True),
        _Product(second, first, first, w, above=True, below=False),
        _Product(second, first, second, w, above=True, below=True),
    ]
    at, square = _at(first, second, w), f"(K::full{_at(first, w)} square)"
    longs = " ".join(f"(\\q -> {each.of('q')})" for each in products)
    claim = (
        f"\\cross corner square o -> K::derive_full{at} cross corner {square} o ==\n"
        f"  {D}derive_by{at} {longs} cross corner {square}"
    )
    same = rule("derive", [first, second, w], claim, _same_products("K::derive_full", products))
    return [same, *(each.by_dots() for each in products)]


def _layers_rules(a: int, b: int, c: int, w: int) -> list[Step]:
    """The same for the product and the matrix that `K::derive_layers` makes itself."""
    product = _Product(b, a, c, w, above=True, below=True)
    claim = f"\\o q -> K::transposed_times{_at(b, a, c, w)} o q == {product.of('(transpose q)')}"
    top, bottom = f"(K::full{_at(a, w)} top)", f"(K::full{_at(b, w)} bottom)"
    joined = (
        f"\\top cross bottom -> K::joined{_at(a, b, w)} {top} cross {bottom} ==\n"
        f"  K::full{_at(a + b, w)} ({D}joined_triangle{_at(a, b, w)} top cross bottom)"
    )
    return [
        rule("transposed_times", [b, a, c, w], claim, _same_products(f"{D}part_of", [product])),
        product.by_dots(),
        rule("joined", [a, b, w], joined, Tactic(STRUCTURE)),
    ]


def _prepare_factor(call: Contract, callees: Callees) -> Step:
    _, rows, columns, _, _ = (size for _, size in call.sizes)
    bits = 8 * Target(call.field, call.backend).packed(rows)
    buffers = [
        ("writes", "of_o", rows * columns * table_bits(call)),
        ("reads", "o", columns * bits),
    ]
    result = f"{D}prepared{_at(columns, rows)} (Memory::read_plainly (split{_at(columns, bits)} o))"
    return on_words(call, buffers, result).verified(callees, Tactic(STRUCTURE, [TABLE]))


def _passing_on(claim: Claim, callees: Callees, tactic: Tactic, lists: str, count: int) -> Step:
    """A part that is given multipliers has its callees' precondition, for the lists in fours."""
    if any(step.conditional for step in callees.values()):
        sizes = dict(claim.call.sizes)
        fours = sizes.get("columns", sizes.get("second", 0)) // 4
        pairs = f"Sums::all_pairable{_at(2 * fours, count)} (drop`{{back = {4 * fours}}} ({lists}))"
        claim = claim.provided(f"\\{claim.inputs}-> {pairs}")
        passed_on = Tactic(STRUCTURE, [_PAIRABLE, *rules.hypotheses(callees)])
        tactic = replace(tactic, opaque=[*tactic.opaque, _PAIRABLE], pairable=passed_on)
    return claim.verified(callees, tactic)


def _times_factor(call: Contract, callees: Callees) -> Step:
    _, count, width, rows, columns = (size for _, size in call.sizes)
    table, w = table_bits(call) // 8, 8 * width
    buffers = [
        ("updates", "out", columns * w),
        ("reads", "of_o", 8 * table * ((columns - 1) * rows + count)),
        ("reads", "batches", count * w),
    ]
    lists = words("of_o", columns, count * table, rows * table)
    added = f"Sums::added{_at(columns, count, w)} out ({lists}) ({D}kept batches)"
    claim = on_words(call, buffers, added)
    return _passing_on(claim, callees, Tactic(STRUCTURE, ["Sums::plus", _DOT]), lists, count)


def _panel(k: int, c: int, w: int) -> Step:
    """Neighbouring columns go through a product as one."""
    wide = f"{_DOT}{_at(k, c * w)} list ({D}rows_in{_at(k, c, w)} words)"
    claim = f"\\words list -> {D}panel_sums{_at(k, c, w)} words list == Sums::plus zero ({wide})"
    strips = rules.strips([w] * c) if c > 1 else []
    opened = [_DOT, "Sums::dot"]
    return rule("panel", [k, c, w], claim, Tactic(STRUCTURE, ["Sums::term"], strips[:1], opened))


def _times_column(call: Contract, callees: Callees) -> Step:
    _, stride, width, rows, columns, taken = (size for _, size in call.sizes)
    w = 8 * width
    bits = rows * columns * table_bits(call)
    buffers = [
        f"writes {columns * taken * w}",
        f"reads {bits}",
        runs("reads_list_at", rows, taken * width, stride),
        f"scratch {rows * taken * w}",
    ]
    result = (
        f"\\sums (of_o : [{bits}]) (column : [{rows}][{taken * w}]) ->\n"
        f"  sums == {D}times_column{_at(columns, rows, taken, w)} of_o"
        f" ({D}columns_in{_at(rows, taken, w)} (reverse column))"
    )
    claim = Claim(call, label(call), [result], buffers, named=columns * taken * w)
    opened = [*claim.own, f"{D}times_column"]
    tactic = Tactic(STRUCTURE, ["Sums::plus", _DOT], [_panel(rows, taken, w)], opened)
    return _passing_on(claim, callees, tactic, f"split{_at(columns)} of_o", rows)


def _add_upper(call: Contract, callees: Callees) -> Step:
    """SAW pays for each element of an array that a lemma writes, so the batches go in groups."""
    _, rows, columns, _, width = (size for _, size in call.sizes)
    w, group, bits = 8 * width, columns | 1, rows * columns * table_bits(call)
    buffers = [
        ("updates", "corner", triangle(columns) * w),
        ("reads", "of_o", bits),
        ("reads", "cross", rows * columns * w),
        ("scratch", "room", 4 * (rows + columns) * w),
    ]
    batches = f"{D}add_upper{_at(rows, columns, w)} (split corner) of_o (split cross)"
    claim = on_words(call, buffers, grouped(batches, group))
    # Each call cuts its own copies of the multipliers, unless it is opened. That takes longer.
    opened = [*rules.hypotheses(callees), f"{D}times_column"] if bits > _COPIED_BITS else []
    tactic = Tactic(THEOREMS, [_DOT, MIRROR], unfold=opened, later=[rules.mirror_twice(w)])
    return _passing_on(claim.in_pieces(1), callees, tactic, f"split{_at(columns)} of_o", rows)


def _derive(call: Contract, callees: Callees) -> Step:
    _, first, second, third, width = (size for _, size in call.sizes)
    claim = as_listed(call, group=max(second, third))
    w, opened = 8 * width, [*claim.own, "K::derive"]
    equations = _derive_rules(first, second, w)
    if call.kernel == "derive_layers":
        equations += _layers_rules(first, second, third, w)
        equations += _derive_rules(first + second, third, w)
        opened.append("K::derive_layers")
    opaque, later = [_DOT, f"{D}first_of", f"{D}list_of", MIRROR], [rules.mirror_twice(w)]
    tactic = Tactic(THEOREMS, opaque, equations, opened, bool(third), later=later, shared=False)
    return claim.verified_as_rewritten(callees, rules.with_pairs(tactic, callees))


LEMMAS: dict[str, Callable[[Contract, Callees], Step]] = {
    "prepare_factor": _prepare_factor,
    "times_factor": _times_factor,
    "times_column": _times_column,
    "add_upper": _add_upper,
    **dict.fromkeys(("derive", "derive_layers"), _derive),
}
