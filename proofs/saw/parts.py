"""The parts of kernels that have a lemma but no place in the list of contracts.

The C marks each with OP_STEP or OP_OWN_FRAME. A part is described as a contract is, so the same
code proves both. Where it has no Cryptol here, its lemma states what it does.
"""

from collections.abc import Sequence
from dataclasses import replace

from oilproof.proofs.contracts import KERNELS, Contract, contract
from oilproof.proofs.contracts.layout import Target, reads, rows, updates, writes

_STRIP = ("width", "whole", "halves", "outputs", "paired")
_BLOCK = (*_STRIP, "count", "stride")
_WIDE = ("width", "pieces", "outputs", "spacing", "share", "short_tail")

MEMBERS = {
    **dict.fromkeys(("gain", "finish_strip"), _STRIP),
    **dict.fromkeys(("gain_rows", "gain_column", "gain_columns"), _BLOCK),
    "combine_lists": ("nibbles", "count", "width"),
    **dict.fromkeys(("gain_wide", "finish_wide"), _WIDE),
    "gain_wide_column": (*_WIDE, "count"),
    **dict.fromkeys(("inverse_of", "pivot_of"), ("field",)),
    **dict.fromkeys(("row_factors", "wide_row_factors"), ("width", "pivot")),
    "step_column": ("width", "nibbles"),
    **dict.fromkeys(("step_wide_column", "split_nibbles"), ("width",)),
    "spread_parts": KERNELS["spread"].members,
    "add_multiple": ("width",),
    "prepare_few": ("action", "count"),
    "masked_sums": KERNELS["combine"].members,
    "eliminate_step": ("field", "height", "left", "i", "end"),
    "prepare_factor": KERNELS["derive"].members,
    "times_factor": ("field", "count", "width", "rows", "columns"),
    "times_column": ("field", "stride", "width", "rows", "columns", "taken"),
    "add_upper": KERNELS["derive"].members,
    "unpacked_product": KERNELS["product"].members,
    "substitute_oil": KERNELS["substitute"].members,
}


class _Part(Contract):
    @property
    def symbol(self) -> str:
        return self.kernel


def _unpacked_product(bare: Contract) -> Contract:
    _, outputs, count, width = (size for _, size in bare.sizes)
    buffers = (
        updates("out", rows("out", outputs, width)),
        reads("scalars", rows("scalars", outputs, count, 1)),
        reads("rows", rows("rows", count, width)),
    )
    return replace(bare, buffers=buffers, body="Multipliers::combine_each out scalars rows")


def _substitute_oil(bare: Contract) -> Contract:
    sizes, t = dict(bare.sizes), Target(bare.field, bare.backend)
    o1, o2 = sizes["oil1"], sizes["oil2"]
    _, central, _ = contract("substitute", bare.backend, sizes).buffers
    buffers = (
        updates("y2", t.vector("y2", o2)),
        writes("l2", t.col("l2", o2, o2)),
        central,
        reads("layer2", t.vector("c", o2), t.col("m", o2, o1), t.col("l", o2, o2)),
        reads("x1", t.vector("x1", o1)),
    )
    y2 = f"$evaluate`{{{o1}}} ($combine (y2 ^ c) xs m) second_f5 xs"
    l2 = f"l ^ $linear_part`{{{o1}, {o2}, {o2}}} second_f6 x1"
    return replace(bare, buffers=buffers, body=f"({y2}, {l2}) where xs = $unpack`{{{o1}}} x1")


def part(name: str, backend: str, sizes: Sequence[int], field: str) -> Contract:
    """A part, for the members of its struct in order."""
    bare = _Part(name, backend, field, tuple(zip(MEMBERS[name], sizes, strict=True)), (), "")
    if name == "unpacked_product":
        return _unpacked_product(bare)
    return _substitute_oil(bare) if name == "substitute_oil" else bare
