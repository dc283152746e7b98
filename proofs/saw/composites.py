"""How the kernels that are written on the leaves are proved: both sides become the same sums."""

from dataclasses import replace

from oilproof.proofs.contracts import Contract
from oilproof.proofs.contracts.layout import Target
from oilproof.proofs.saw import rules
from oilproof.proofs.saw.meaning import as_listed
from oilproof.proofs.saw.steps import (
    ALGEBRA,
    STRUCTURE,
    THEOREMS,
    Callees,
    Step,
    Tactic,
    results_of,
)

_TABLES = [rules.TIMES_ROW, rules.TABLE]
_KEY_ROWS = [rules.MIRROR_ROW]

# The functions of the specification between each kernel that calls leaves and `scale`.
_SUMS = ["K::row_sums", "K::combine"]
_QUADRATIC = ["K::evaluate", "K::evaluate_band", *_SUMS]
_TO_SCALE = {
    "combine4": ["K::combine4", "K::combine"],
    "product": ["K::product", "K::combine"],
    "unpacked_product": ["Multipliers::combine_each", "K::combine"],
    "evaluate_band": ["K::evaluate_band", *_SUMS],
    "public_map": ["K::public_map", *_QUADRATIC],
    "substitute_oil": ["K::linear_part", *_QUADRATIC],
}
_SOLVING = ["K::scale", "K::eliminate", "K::assemble"]
_SUBSTITUTIONS = ["K::substitute", "K::substitute_rotating", "K::substitute_second"]
_TO_SCALE["substitute"] = [*_SUBSTITUTIONS, *_TO_SCALE["substitute_oil"]]

# What the kernels of signing leave to their callees. z3 is slow on sums that nest four deep.
_WHOLES = [*_KEY_ROWS, "K::times", "K::apply_blocks", "K::linear_part", "K::evaluate"]


def _stored(call: Contract) -> list[Step]:
    """For a kernel that multiplies rows of a key: a rule for the rows that it stores first."""
    sizes, packed = dict(call.sizes), Target(call.field, call.backend).packed
    if call.kernel in ("evaluate_band", "public_map"):
        lengths = (sizes.get(name) for name in ("columns", "first", "second"))
        return [rules.stored_total(length, 8 * sizes["width"]) for length in lengths if length]
    if call.kernel != "substitute":
        return []
    widths = [packed(sizes[oil]) for oil in ("oil1", "oil2") if sizes[oil]]
    if sizes["rotating"]:
        return [rules.rotations(sizes["vinegar"], widths[0], "read_rows")]
    return [rules.stored_total(sizes["vinegar"], 8 * width) for width in widths]


def _nested_blocks(call: Contract, callees: Callees, own: list[str]) -> Tactic:
    """At depth 2 z3 does not finish unless each product of two blocks is one opaque value."""
    half = dict(call.sizes)["side"] // 2
    products = [step for each, step in callees.items() if each.kernel == "unpacked_product"]
    opened = results_of(products)
    equations = [rules.compose(half)]
    if call.kernel == "invert":
        equations.append(rules.assemble(half))
        opened += [*own, "K::invert_blocks"]
    return Tactic(STRUCTURE, [*_SOLVING, "K::compose"], equations, opened)


def _tactic(call: Contract, callees: Callees, own: list[str]) -> Tactic:
    sizes = dict(call.sizes)
    summing = [each for each in callees if each.kernel.startswith("combine")]
    widths = sorted({8 * dict(each.sizes)["width"] for each in summing})
    scales = list(map(rules.scale, widths))
    if call.kernel == "expand_rotations":
        v, width = sizes["first"], sizes["width"]
        later = [rules.mirror_twice(8 * v), rules.mirror_twice(8 * width)]
        equations, opened = [rules.rotations(v, width, "read")], [*own, "K::expand_rotations"]
        return Tactic(THEOREMS, [rules.MIRROR], equations, opened, True, later=later)
    if call.kernel == "substitute_public":
        opaque = [*_TABLES, *_KEY_ROWS, *_SUBSTITUTIONS, "K::scale"]
        opened = [*own, "K::substitute_public", "K::row_sums"]
        return Tactic(STRUCTURE, opaque, scales, opened, True)
    if call.kernel in ("factor", "invert") and sizes["depth"] == 2:
        return _nested_blocks(call, callees, own)
    if call.kernel == "invert" and sizes["depth"]:
        last = rules.assemble(sizes["side"] // 2)
        return Tactic(STRUCTURE, _SOLVING, [last], [*own, "K::invert_blocks"])
    if not summing:
        wholes = _WHOLES if call.kernel in ("offline", "complete", "online") else []
        if call.kernel in ("solve", "offline", "complete") and sizes["depth"]:
            wholes = [*_WHOLES, *["K::compose"] * (sizes["depth"] - 1)]
        return Tactic(STRUCTURE, [*_SOLVING, *_SUBSTITUTIONS, *wholes])
    stored = _stored(call)
    opaque = [*_TABLES, *(_KEY_ROWS if stored else [])]
    # This part adds short rows to long ones, and z3 is slow to line them up.
    gate = ALGEBRA if call.kernel == "substitute_oil" else STRUCTURE
    packed = call.kernel.startswith("substitute")
    tactic = Tactic(gate, opaque, [*scales, *stored], [*own, *_TO_SCALE[call.kernel]], packed)
    if call.kernel == "public_map" and not sizes["second"]:
        empty = [rules.empty_band(sizes["first"], 8 * sizes["width"])]
        return replace(tactic, before=Tactic(gate, [], empty, [*own, "K::public_map"]))
    return tactic


def lemma(call: Contract, callees: Callees) -> Step:
    sizes = dict(call.sizes)
    if call.kernel == "expand_rotations":
        # Each new place of a slice costs SAW new terms. As pieces, the columns share their places.
        claim = as_listed(call, group=sizes["first"] + 1, piece=8 * sizes["first"])
    elif call.kernel == "invert" and sizes["depth"]:
        claim = as_listed(call, unit=sizes["side"] // 2)
    else:
        claim = as_listed(call)
    tactic = rules.with_pairs(_tactic(call, callees, claim.own), callees)
    if call.kernel in ("expand_rotations", "substitute_public", "evaluate_band"):
        return claim.verified_as_rewritten(callees, tactic)
    return claim.verified(callees, tactic)
