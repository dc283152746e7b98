"""The ways in which a caller may lay out the buffers of NIST's interface.

A right library gives the same answers under all of them. Under each but `PLAIN` the inputs are
read-only, the bytes around an output are checked, and a buffer is gone once its call returns.
"""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Placement:
    """`text` ends the sentence "it fails with ...".

    `dirty` outputs and lengths start with no zero byte. A buffer touches a page that faults at its
    `edge`, or else starts `offset` bytes into a page. `reused` buffers keep their addresses from
    call to call. `in_place` makes the message and the signed message one buffer.
    """

    name: str
    text: str
    dirty: bool = False
    edge: Literal["start", "end"] | None = None
    offset: int = 0
    reused: bool = False
    in_place: bool = False


PLAIN = Placement("plain", "aligned, zeroed and padded buffers")
DIRTY = Placement("dirty", "outputs that were not zeroed", dirty=True)

# Each differs from PLAIN in one way, so that a failure names its cause.
TRIALS = (
    Placement("watched", "read-only inputs, and buffers that last for one call"),
    DIRTY,
    Placement("odd", "buffers at odd addresses", offset=1),
    Placement("end", "buffers that end at a guard page", edge="end"),
    Placement("start", "buffers that start at a guard page", edge="start"),
    Placement("reused", "new contents at the same addresses", reused=True),
    Placement("in-place", "m and sm in one buffer", in_place=True),
)

# As much of them as one call can have.
STRICT = Placement("strict", "dirty buffers that end at a guard page", dirty=True, edge="end")

PLACEMENTS = {placement.name: placement for placement in (PLAIN, *TRIALS, STRICT)}
