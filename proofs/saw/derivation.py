"""The proofs of key derivation: the lemmas about its parts, and the rules of Derivation.cry."""

from collections.abc import Callable
from dataclasses import replace

from oilproof.parameters import triangle
from oilproof.proofs.contracts import Contract
from oilproof.proofs.contracts.layout import Target
from oilproof.proofs.saw import rules
from oilproof.proofs.saw.meaning import as_listed, on_words, table_bits, words
from oilproof.proofs.saw.rules import MIRRORS, TABLE, TIMES_ROW
from oilproof.proofs.saw.steps import (
    ALGEBRA,
    STRUCTURE,
    THEOREMS,
    Callees,
    Claim,
    Step,
    Tactic,
    rule,
)

D = "Derivation::"

_DOT = "Sums::dot_word"
_BY_TERMS = [TIMES_ROW, TABLE, *MIRRORS]
_MOST_SHARED = 1 << 18  # The bytes of a buffer whose slices SAW has room to keep.
_LONGEST_ROW = 65536  # As in `K::transposed_times`.


def _at(*sizes: int) -> str:
    return f"`{{{', '.join(map(str, sizes))}}}"


class _Product:
    """O' times a matrix of k by c batches, with zeros unless `above` or `below` its diagonal."""

    def __init__(self, r: int, k: int, c: int, w: int, *, above: bool, below: bool) -> None:
        self.r, self.k, self.c, self.w, self.above, self.below = r, k, c, w, above, below
        self.strips = (c, 0) if c * w < _LONGEST_ROW else (c // 2, c - c // 2)
        self.sizes, self.at = [k, c, w, int(above), int(below)], _at(k, c, w)
        self.shape = f"({D}shape {above} {below})"

    def _part(self, words: str) -> str:
        return f"({D}part_in{self.at} {self.shape} {words})"

    def _long(self, words: str) -> str:
        return f"{D}times_long{_at(self.r, self.k, *self.strips, self.w)} {self._part(words)} o"

    def of(self, q: str) -> str:
        """The product by long rows, after the matrix has passed through memory."""
        return self._long(f"({D}words_of{self.at} {q})")

    def through_memory(self) -> Step:
        """That passage changes nothing."""
        passed = self._part(f"({D}words_of{self.at} q)")
        claim = f"\\q -> {passed} == {D}part_of{self.at} {self.shape} q"
        tactic = Tactic(THEOREMS, MIRRORS, later=rules.mirrors(self.w))
        return rule("through_memory", self.sizes, claim, tactic)

    def _dots(self) -> tuple[str, str]:
        """A function that multiplies each column by the multipliers that meet no zeros."""
        k, w = self.k, self.w
        cuts = ((0 if self.above else j, 0 if self.below else k - 1 - j) for j in range(self.c))
        each = ",\n  ".join(
            f"{D}dot_part{_at(before, k - before - after, after, w)} list (words @ {j})"
            for j, (before, after) in enumerate(cuts)
        )
        name = "_".join(map(str, ["dots", *self.sizes]))
        return name, f"\\(words : [{self.c}][{k * w}]) list ->\n  [{each}]"

    def by_dots(self) -> Step:
        """The rule from long rows to the C's way."""
        r, k, c, w, long_at = self.r, self.k, self.c, self.w, _at(self.k, *self.strips, self.w)
        long = f"{D}by_long_rows{long_at} ({D}long_rows{long_at} {self._part('words')}) scalars"
        batches = f"{D}by_batches{self.at} {self.shape} words scalars"
        needs = [_long_scale(count, w) for count in self.strips if count]
        tactic = Tactic(STRUCTURE, _BY_TERMS, needs, [f"{D}by_long_rows", "K::combine"], True)
        by_batches = rule(
            "by_batches", self.sizes, f"\\words scalars -> {long} == {batches}", tactic
        )

        dots, _ = definition = self._dots()
        product = f"{TIMES_ROW} ({TABLE} s)"
        zeros = f"\\s b (x : [{w}]) -> {product} (K::when b x) == K::when b ({product} x)"
        needs = [rule("times_when", [w], zeros, Tactic(ALGEBRA))]
        claim = f"\\words scalars -> {batches} == {dots} words ({D}list_of scalars)"
        tactic = Tactic(STRUCTURE, _BY_TERMS, needs, [f"{D}by_batches"])
        one = rule("by_dots", self.sizes, claim, tactic)
        one = replace(one, defines=[definition, *one.defines])

        short = f"{D}times_short{_at(r, k, c, w)} ({dots} words) ({D}prepared{_at(r, k)} o)"
        tactic = Tactic(
            STRUCTURE, [_DOT, TABLE], [by_batches, one], [f"{D}times_long", f"{D}each_long"]
        )
        every = rule(
            "times_o", [r, *self.sizes], f"\\words o -> {self._long('words')} == {short}", tactic
        )
        return replace(every, defines=[definition, *every.defines])


def _long_scale(count: int, w: int) -> Step:
    each = f"{TIMES_ROW} ({TABLE} s) batch | batch <- split{_at(count, w)} row"
    claim = f"\\s row -> K::scale{_at(count * w)} s row == join [{each}]"
    return rule("long_scale", [count, w], claim, rules.BY_BYTES)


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
    tactic = Tactic(STRUCTURE, ["K::scale"], [each.through_memory() for each in products])
    return [rule("derive", [first, second, w], claim, tactic), *(p.by_dots() for p in products)]


def _layers_rules(a: int, b: int, c: int, w: int) -> list[Step]:
    """The same for the product and the matrix that `K::derive_layers` makes itself."""
    product = _Product(b, a, c, w, above=True, below=True)
    claim = f"\\o q -> K::transposed_times{_at(b, a, c, w)} o q == {product.of('(transpose q)')}"
    tactic = Tactic(STRUCTURE, ["K::scale"], [product.through_memory()])
    top, bottom = f"(K::full{_at(a, w)} top)", f"(K::full{_at(b, w)} bottom)"
    joined = (
        f"\\top cross bottom -> K::joined{_at(a, b, w)} {top} cross {bottom} ==\n"
        f"  K::full{_at(a + b, w)} ({D}joined_triangle{_at(a, b, w)} top cross bottom)"
    )
    return [
        rule("transposed_times", [b, a, c, w], claim, tactic),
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
        inputs = claim.functions[0].partition("->")[0]
        pairs = f"Sums::all_pairable{_at(2 * fours, count)} (drop`{{back = {4 * fours}}} ({lists}))"
        claim = claim.provided(f"{inputs}-> {pairs}")
        passed_on = Tactic(STRUCTURE, ["Sums::pairable"])
        tactic = replace(tactic, opaque=[*tactic.opaque, *passed_on.opaque], pairable=passed_on)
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
    claim = on_words(call, buffers, f"Sums::added{_at(columns, count, w)} out ({lists}) batches")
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
    buffers = [
        ("writes", "sums", columns * taken * w),
        ("reads", "of_o", rows * columns * table_bits(call)),
        ("reads", "column", 8 * (rows - 1) * stride + taken * w),
        ("scratch", "panel", rows * taken * w),
    ]
    each = f"{D}columns_in{_at(rows, taken, w)} ({words('column', rows, taken * width, stride)})"
    claim = on_words(call, buffers, f"{D}times_column{_at(columns, rows, taken, w)} of_o ({each})")
    opened = [*claim.own, f"{D}times_column"]
    tactic = Tactic(STRUCTURE, ["Sums::plus", _DOT], [_panel(rows, taken, w)], opened)
    return _passing_on(claim, callees, tactic, f"split{_at(columns)} of_o", rows)


def _add_upper(call: Contract, callees: Callees) -> Step:
    """SAW pays for each element of an array that a lemma writes, so the batches go in groups."""
    _, rows, columns, _, width = (size for _, size in call.sizes)
    w, group = 8 * width, columns | 1
    buffers = [
        ("updates", "corner", triangle(columns) * w),
        ("reads", "of_o", rows * columns * table_bits(call)),
        ("reads", "cross", rows * columns * w),
        ("scratch", "room", 4 * (rows + columns) * w),
    ]
    batches = f"{D}add_upper{_at(rows, columns, w)} (split corner) of_o (split cross)"
    claim = on_words(call, buffers, f"map Memory::whole (groupBy{_at(group)} ({batches}))")
    shared = rows * columns * width <= _MOST_SHARED
    tactic = Tactic(THEOREMS, [_DOT, *MIRRORS], later=rules.mirrors(w), shared=shared)
    return _passing_on(claim, callees, tactic, f"split{_at(columns)} of_o", rows)


def _derive(call: Contract, callees: Callees) -> Step:
    (_, first, second, third, width), claim = (size for _, size in call.sizes), as_listed(call)
    w, opened = 8 * width, [*claim.own, "K::derive"]
    equations = _derive_rules(first, second, w)
    if call.kernel == "derive_layers":
        equations += _layers_rules(first, second, third, w)
        equations += _derive_rules(first + second, third, w)
        opened.append("K::derive_layers")
    opaque = [_DOT, f"{D}prepared", *MIRRORS]
    later, shared = rules.mirrors(w), call.buffers[0].length <= _MOST_SHARED
    tactic = Tactic(THEOREMS, opaque, equations, opened, bool(third), later=later, shared=shared)
    return claim.verified_as_rewritten(callees, rules.with_pairs(tactic, callees))


LEMMAS: dict[str, Callable[[Contract, Callees], Step]] = {
    "prepare_factor": _prepare_factor,
    "times_factor": _times_factor,
    "times_column": _times_column,
    "add_upper": _add_upper,
    **dict.fromkeys(("derive", "derive_layers"), _derive),
}
