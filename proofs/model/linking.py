"""The links of each set: the claims of links/*.cry, at its sizes and for each of its solvers."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from oilproof.cryptol.instances import specification
from oilproof.cryptol.solvers import Method
from oilproof.parameters import Scheme, find
from oilproof.proofs.contracts import Contract
from oilproof.proofs.model import ROOT

_FILES = {
    "UOV::Specification": ("OneLayer", "UOV"),
    "UOV::Paper": ("OneLayer", "Paper"),
    "MQSign::Specification": ("OneLayer", "MQSign"),
    "Rainbow::Specification": ("RainbowKeys", "Rainbow"),
}

# The variables of Rainbow I. The polynomials of its key generation grow with their cube.
_MOST_LAYERED = 100


@dataclass(frozen=True)
class Link:
    """`claim` is a Cryptol function of the inputs, which is true for all of them."""

    kernel: str
    claim: str
    sizes: tuple[tuple[str, int], ...] = ()


def files(scheme: Scheme) -> list[str]:
    """The files that state a set's links, under `ROOT`."""
    names = ["Common", *_FILES[specification(scheme)[0]], *["Rotating"] * (scheme.variant == "lr")]
    return [f"model/links/{name}.cry" for name in names]


@cache
def _stated(file: str) -> list[str]:
    return re.findall(r"^link_(\w+) :", (ROOT / file).read_text(), re.M)


def gap(scheme: Scheme, link: Link) -> str:
    """Why a link is not tried. It is empty if it is."""
    if len(scheme.oil) > 1 and link.kernel.startswith("derive") and scheme.n > _MOST_LAYERED:
        return "Rainbow's key generation is too large above level I, and rests on Coq"
    return ""


def listed(contracts: Iterable[Contract]) -> list[tuple[Scheme, Link]]:
    """The links that end in the kernels of some contracts, each with its set."""
    kernels = defaultdict(set)
    for each in contracts:
        kernels[each.scheme].add(each.kernel)
    return [(s, link) for s in map(find, kernels) for link in links(s, kernels[s.name])]


def links(scheme: Scheme, kernels: Collection[str]) -> Iterator[Link]:
    # The only Cryptol of Circulant UOV is that of its kernels.
    if scheme.family == "circulant":
        return
    stated = [name for file in files(scheme) for name in _stated(file)]
    for kernel in stated:
        # A key that grows from a seed meets the same map a band at a time.
        if kernel in kernels or kernel == "public_map" and "evaluate_band" in kernels:
            name = f"link_{kernel}{'_rotating' * (f'{kernel}_rotating' in stated)}"
            if kernel not in ("complete", "online"):
                yield Link(kernel, name)
                continue
            for depth in range(len(scheme.solvers)):
                first, *second = (Method(side, scheme.lead, depth, "K::") for side in scheme.oil)
                own = [first.factor, first.apply] if kernel == "online" else [first.solve]
                claim = " ".join([name, *own, *(method.solve for method in second)])
                yield Link(kernel, claim, (("depth", depth),))
    if "solve" in kernels:
        for side in dict.fromkeys(scheme.oil):
            for depth in range(1, len(scheme.solvers)):
                sizes = ("side", side), ("depth", depth)
                yield Link("solve", f"link_solve_{depth}`{{{side >> depth}}}", sizes)
