"""Proves the exported operations of some sets that differ only in their variant."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path as Folder

from oilproof.backends import BACKENDS
from oilproof.parameters import Scheme
from oilproof.proofs import model
from oilproof.proofs.binary.values import Stop
from oilproof.proofs.contracts import Contract, calls
from oilproof.proofs.model import ring
from oilproof.proofs.whole import Operation, nist, pools, signing, verifying
from oilproof.proofs.whole.caller import Caller, Subject
from oilproof.proofs.whole.flaws import Case
from oilproof.proofs.whole.kernels import Kernels, at_one_point
from oilproof.proofs.whole.lemmas import Lemmas
from oilproof.proofs.whole.paths import Path, explore
from oilproof.proofs.whole.specification import Specification, Unfinished

# A contract's buffers and its Cryptol are the same for every back end.
_ANY_BACKEND = next(iter(BACKENDS))

CASES: dict[str, Callable[[Scheme], Iterator[Case]]] = {
    "keygen": signing.keygen,
    "sign": signing.sign,
    "verify": verifying.verify,
    "verify_many": verifying.verify_many,
    "pool_fill": pools.pool_fill,
    "pool_sign": pools.pool_sign,
}


@dataclass(frozen=True)
class Outcome:
    """`failure` is empty if the operation is proved, given the contracts that it has `called`, and
    these `runs` of the back end's keystream."""

    failure: str
    symbols: frozenset[str] = frozenset()
    called: frozenset[Contract] = frozenset()
    runs: frozenset[tuple[int, int]] = frozenset()


class Prover:
    """`root` is the folder of the model, or a changed `model.copy`."""

    def __init__(self, sets: Sequence[Scheme], root: Folder = model.ROOT) -> None:
        self._sets, self._root = sets, root

    @cached_property
    def _kernels(self) -> Kernels:
        first, listed = self._sets[0], (c for s in self._sets for c in calls(s, [_ANY_BACKEND]))
        contracts = {each.name: each for each in map(at_one_point, listed)}
        ring.require(first.field, self._root)
        return Kernels(Specification(self._sets, list(contracts.values()), self._root))

    def prove(self, lemmas: Lemmas, scheme: Scheme, operation: str) -> Outcome:
        """For the library of the `lemmas`."""
        listed, ran = Operation(scheme.name, operation, _ANY_BACKEND).needs, set[str]()
        try:
            subject = Subject(lemmas.image, scheme, listed, self._kernels)
            ran = subject.process.ran
            for name, case in (*CASES[operation](scheme), *nist.cases(operation)):
                subject.process.case = name
                explore(partial(_follow, subject, case), f"with {name}")
            ran.update(*map(lemmas.counts, sorted(subject.counted)))
            ran.update(lemmas.retries() if subject.retried else ())
        except Stop as stop:
            return Outcome(str(stop), frozenset(ran))
        return Outcome("", frozenset(ran), frozenset(subject.called), frozenset(subject.runs))


def _follow(subject: Subject, case: Callable[[Caller], None], path: Path) -> None:
    caller = Caller(subject, path)
    try:
        case(caller)
    except Stop as stop:
        raise Stop(f"{stop}{caller.blame()}") from None
    except Unfinished:
        raise Stop("the Cryptol tries again where the code does not") from None
    except (TypeError, ValueError, LookupError, AttributeError, NameError, RecursionError) as error:
        raise Stop(f"the code or the Cryptol takes a step that has no model ({error!r})") from error
    finally:
        caller.system.heap.clear()  # The collector is off, and a caller lies in a cycle.
    if caller.system.keeps_secrets and subject.process.published - subject.specification.consulted:
        raise Stop("the code branches on a secret on which the Cryptol does not")
