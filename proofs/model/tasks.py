"""Proves the links. Sets of one field and the same sizes share a task, and their equal links."""

import time
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from oilproof import __version__, cryptol
from oilproof.cryptol import CryptolError, Session
from oilproof.cryptol.instances import specification
from oilproof.parameters import FIELD_BITS, Scheme
from oilproof.proofs import model
from oilproof.proofs.binary import graph, marked, meaning
from oilproof.proofs.binary.values import Stop
from oilproof.proofs.contracts import Contract
from oilproof.proofs.model import evaluation, linking, ring
from oilproof.proofs.model.linking import Link
from oilproof.proofs.model.quick import quick_source
from oilproof.proofs.report import LANGUAGE, PROVED, REFUTED, UNKNOWN, Gap, Plan, Result, Task
from oilproof.proofs.workers import without_collector

NAME = "model"

# Cryptol 2.8 works out the sizes of an imported instance only in a module that has a constraint.
_GOALS = """module Goals where

import Instance
import {kernels} as K

parameter
  type unused : #
  type constraint (fin unused)

{sizes}

{includes}

{goals}
"""

_TRIALS, _TRIAL_SECONDS = 3, 60

# Each link, with the sets that have it.
Share = dict[Link, list[Scheme]]


def plan(contracts: Sequence[Contract]) -> Plan:
    shares: dict[str, Share] = defaultdict(lambda: defaultdict(list))
    gaps = []
    for scheme, link in linking.listed(contracts):
        if reason := linking.gap(scheme, link):
            gaps.append(Gap(scheme.name, link.kernel, LANGUAGE, NAME, reason))
        else:
            sizes = "+".join(map(str, (scheme.vinegar, *scheme.oil)))
            shares[f"links of {scheme.format} over {scheme.field}, {sizes}"][link].append(scheme)
    tasks = [
        Task(name, partial(prove, dict(share)), _cost(share)) for name, share in shares.items()
    ]
    return Plan(f"oilproof {__version__}, {cryptol.version()}", tasks, gaps)


def _cost(share: Share) -> float:
    """Key generation is cubic, and the rest about quadratic."""
    sizes = ((sets[0], link.kernel.startswith("derive")) for link, sets in share.items())
    return sum(s.n**2 * (1 + cubic * s.n / 15 * len(s.oil) ** 3) for s, cubic in sizes) / 20_000


@without_collector()
def prove(share: Share, root: Path = model.ROOT) -> list[Result]:
    """`root` is the folder of the model, or a changed `model.copy`."""
    sets = [scheme for schemes in share.values() for scheme in schemes]
    scheme = max(sets, key=lambda each: len(linking.files(each)))
    bits, results, start = FIELD_BITS[scheme.field], [], time.perf_counter()
    with marked.copy(bits, root) as folder, _goals(scheme, list(share), folder, True) as session:
        for index, (link, schemes) in enumerate(share.items()):
            try:
                ring.require(scheme.field, root)
                term = meaning.simplified(graph.read(graph.written(session, f"goal{index}")))
                evaluation.require(term, bits)
                status, detail = PROVED, ""
            except Stop as stop:
                status, detail = _search(scheme, link, root, str(stop))
            seconds, start = round(time.perf_counter() - start, 3), time.perf_counter()
            sizes = dict(link.sizes)
            results += [
                Result(each.name, link.kernel, LANGUAGE, NAME, status, seconds, (), sizes, detail)
                for each in schemes
            ]
    return results


def _goals(scheme: Scheme, links: list[Link], folder: Path, marks: bool) -> Session:
    """Cryptol with the claims as goal0, goal1, ...: with markers for products, or to be run."""
    imports = {"Instance": cryptol.instance(scheme, marked=marks)}
    if not marks:
        imports["Quick"] = quick_source(scheme.field)
    imports["Goals"] = _GOALS.format(
        kernels=marked.MODULE if marks else "Quick",
        sizes="\n".join(f"type {name} = {size}" for name, size in specification(scheme)[1].items()),
        includes="\n".join(map(Path.read_text, map(folder.joinpath, linking.files(scheme)))),
        goals="\n".join(f"goal{index} = {link.claim}" for index, link in enumerate(links)),
    )
    return Session("Links", "module Links = Goals where type unused = 0", folder, imports)


def _search(scheme: Scheme, link: Link, root: Path, why: str) -> tuple[str, str]:
    """The verdict on a link that is not proved. Only an input on which it is false refutes it."""
    try:
        with _goals(scheme, [link], root, False) as session:
            for seed in range(1, _TRIALS + 1):
                if session.ask(f"goal0 (random {seed})", _TRIAL_SECONDS) == "False":
                    return REFUTED, f"{link.claim} is false on Cryptol's (random {seed})"
    except CryptolError as error:
        return UNKNOWN, f"{why}; the search for a counterexample ended: {error}"
    return UNKNOWN, why
