"""Proves the exported operations of some sets that differ only in their variant."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path as Folder

from oilproof.backends import BACKENDS
from oilproof.parameters import FIELD_BITS, Scheme
from oilproof.proofs import model
from oilproof.proofs.binary.image import Image
from oilproof.proofs.binary.values import Stop
from oilproof.proofs.contracts import Contract, calls
from oilproof.proofs.model.tasks import _check_field as check_field
from oilproof.proofs.whole import operations, pools, verifying
from oilproof.proofs.whole.caller import Caller, Subject
from oilproof.proofs.whole.kernels import Kernels, at_one_point
from oilproof.proofs.whole.lemmas import Lemmas
from oilproof.proofs.whole.operations import Case
from oilproof.proofs.whole.paths import Path, explore
from oilproof.proofs.whole.specification import Specification

CASES: dict[str, Callable[[Scheme], Iterator[Case]]] = {
    "keygen": operations.keygen,
    "sign": operations.sign,
    "verify": verifying.verify,
    "verify_many": verifying.verify_many,
    "pool_fill": pools.pool_fill,
    "pool_sign": pools.pool_sign,
}


@dataclass(frozen=True)
class Outcome:
    """`failure` is empty if the operation is proved, given the contracts that it has `called`."""

    failure: str
    symbols: frozenset[str] = frozenset()
    called: frozenset[Contract] = frozenset()


class Prover:
    """`root` is the folder of the model, or a changed `model.copy`."""

    def __init__(self, sets: Sequence[Scheme], root: Folder = model.ROOT) -> None:
        # A contract's buffers and its Cryptol are the same for every back end.
        self._listed = {s.name: calls(s, list(BACKENDS)[:1]) for s in sets}
        contracts = {c.name: c for own in self._listed.values() for c in map(at_one_point, own)}
        check_field(sets[0].field, FIELD_BITS[sets[0].field], root)
        self._specification = Specification(sets, list(contracts.values()), root)
        self._kernels = Kernels(self._specification)

    def prove(self, image: Image, lemmas: Lemmas, scheme: Scheme, operation: str) -> Outcome:
        listed = self._listed[scheme.name]
        try:
            subject = Subject(image, scheme, listed, self._specification, self._kernels)
            for name, case in CASES[operation](scheme):
                subject.process.case = name
                try:
                    explore(partial(_follow, subject, case))
                except Stop as stop:
                    return Outcome(f"with {name}: {stop}", frozenset(subject.process.ran))
            ran = subject.process.ran.union(*map(lemmas.counts, subject.counted))
            ran |= lemmas.retries() if subject.retried else set()
        except Stop as stop:
            return Outcome(str(stop))
        return Outcome("", frozenset(ran), frozenset(subject.called))


def _follow(subject: Subject, case: Callable[[Caller], None], path: Path) -> None:
    caller = Caller(subject, path)
    try:
        case(caller)
    except Stop as stop:
        raise Stop(f"{stop}{caller.blame()}") from None
    if caller.system.keeps_secrets and subject.process.published - subject.specification.consulted:
        raise Stop("the code branches on a secret on which the Cryptol does not")
