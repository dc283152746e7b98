"""The stack that each kernel of the scheme code may touch, and so the stack that is wiped after it.

A bound counts from the caller's stack pointer, with the return address, the red zone and every
callee. It holds for each back end and each set, as the C sizes its frames for the largest set.
"""

from collections.abc import Mapping

KB = 1024

# In KB: one layer at depth 0, one layer by blocks, two layers at depth 0, two layers by blocks.
BOUNDS = {
    "unpack": (1,) * 4,
    "online": (8, 8, 40, 80),
    "complete": (24, 80, 40, 80),
    "offline": (64, 80, 64, 80),
    **dict.fromkeys(("derive", "derive_layers", "expand_rotations"), (8,) * 4),
    **dict.fromkeys(("substitute", "product", "public_map"), (24,) * 4),
    **dict.fromkeys(("substitute_public", "evaluate_band"), (48,) * 4),
}


def bound(kernel: str, sizes: Mapping[str, int]) -> int:
    """In bytes, or 0 for a kernel of which none is claimed.

    >>> bound("complete", {"oil2": 0, "depth": 0}) // KB, bound("eliminate", {})
    (24, 0)
    """
    column = 2 * bool(sizes.get("oil2")) + bool(sizes.get("depth"))
    return KB * BOUNDS[kernel][column] if kernel in BOUNDS else 0
