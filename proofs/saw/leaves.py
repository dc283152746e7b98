"""The lemmas about the leaves that need a field, and the listed contract of every leaf.

Each function takes a call, and the calls that it makes with their lemmas.
"""

from collections.abc import Callable

from oilproof.parameters import BINARY_FIELDS
from oilproof.proofs.contracts import Contract
from oilproof.proofs.saw import rules
from oilproof.proofs.saw.meaning import as_listed, on_words, table_bits
from oilproof.proofs.saw.steps import ALGEBRA, STRUCTURE, Callees, Step, Tactic, label

_TABLES = [rules.TABLE, "Multipliers::table_across"]


def _prepare(call: Contract, callees: Callees) -> Step:
    action, count = (size for _, size in call.sizes)
    name = "tables" if action < len(BINARY_FIELDS) else "tables_across"
    buffers = [("writes", "tables", count * table_bits(call)), ("reads", "scalars", 8 * count)]
    claim = on_words(call, buffers, f"Multipliers::{name}`{{{count}}} scalars")
    return claim.verified(callees, Tactic(STRUCTURE, _TABLES) if callees else Tactic(ALGEBRA))


def _plain(call: Contract, callees: Callees) -> Step:
    return as_listed(call, group=call.buffers[0].length).verified(callees, Tactic(STRUCTURE))


LEMMAS: dict[str, Callable[[Contract, Callees], Step]] = {
    **dict.fromkeys(("prepare", "prepare_few"), _prepare),
    **dict.fromkeys(("add", "unpack", "pair"), _plain),
}


def listed(call: Contract, lemma: Step) -> Step:
    """A leaf's contract as it is listed, from its lemma."""
    if LEMMAS.get(call.kernel) is _plain:
        return lemma
    claim = as_listed(call, f"{label(call)}_as_listed")
    if call.kernel == "prepare":
        tactic = Tactic(STRUCTURE, ["K::mul"])
    elif call.kernel == "select":
        tactic = Tactic(ALGEBRA, ["K::mul"])
    elif call.kernel == "search":
        opened = [*claim.own, "Elimination::pivot_inverse", "Elimination::pivot_flag"]
        equations = rules.search(dict(call.sizes)["width"])
        tactic = Tactic(STRUCTURE, ["K::inverse", "Elimination::marked_rows"], equations, opened)
    elif call.kernel == "spread":
        tactic = Tactic(STRUCTURE, ["K::spread_column"])
    else:
        opened = [*claim.own, *(f"K::{name}" for name in (call.kernel, "combine", "row_sums"))]
        scale = rules.scale(8 * dict(call.sizes)["width"])
        tactic = Tactic(STRUCTURE, [rules.TIMES_ROW, rules.TABLE], [scale], opened, True)
    return claim.refined(lemma, tactic)
