"""The binary prover on whole operations: the exported functions equal the schemes' Cryptol.

docs/operations.md explains the method, and docs/soundness.md what it trusts.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from oilproof.parameters import Scheme, find
from oilproof.proofs.contracts import Contract, calls
from oilproof.proofs.report import OPERATIONS, PROVED, UNKNOWN, Plan, Result

_KEYS = ("derive", "derive_layers", "expand_rotations", "product")
_TOKENS = ("offline", "online")
_VERIFYING = ("unpack", "public_map", "evaluate_band")


@dataclass(frozen=True)
class Operation:
    """One exported function of one set and back end. Reports name it as they do a kernel."""

    scheme: str
    kernel: str
    backend: str

    @property
    def needs(self) -> list[Contract]:
        """The contracts that it may call. A signer checks a blank key, or grows one from a seed."""
        scheme = find(self.scheme)
        grows = _KEYS * scheme.seeded_secret_key
        checks = _KEYS * (len(scheme.oil) == 1 and not scheme.seeded_secret_key)
        kernels = {
            "keygen": _KEYS,
            "sign": ("substitute", "substitute_public", "complete", *checks, *grows),
            "verify": _VERIFYING,
            "verify_many": _VERIFYING,
            "pool_fill": _TOKENS + grows,
            "pool_sign": _TOKENS + grows,
        }[self.kernel]
        return [each for each in calls(scheme, [self.backend]) if each.kernel in kernels]


def operations(sets: Iterable[Scheme], backends: Iterable[str]) -> list[Operation]:
    return [Operation(s.name, name, b) for s in sets for b in backends for name in OPERATIONS]


def gap(scheme: Scheme) -> str:
    """Why the operations of a set are not tried. It is empty if they are."""
    if scheme.family == "circulant":
        return "Circulant UOV has only the Cryptol of its kernels"
    return "" if scheme.built_in else "the library has no functions for a set of --parameters"


def plan(chosen: Sequence[Operation], library: Path) -> Plan:
    """The tasks that prove these operations, given the contracts that they call."""
    # The decoder and numpy load only when there is something to prove.
    from oilproof.proofs.whole import tasks

    return tasks.plan(chosen, library)


def settled(results: Sequence[Result]) -> list[Result]:
    """An operation is proved only with each contract that it calls. Another shard may have that."""
    verdicts = {each.contract: each for each in results if each.prover == "binary"}

    def settle(result: Result) -> Result:
        callees = [verdicts[name] for name in result.calls if name in verdicts]
        symbols = tuple(sorted(set(result.symbols).union(*(each.symbols for each in callees))))
        failed = [each for each in callees if each.status != PROVED]
        if result.status != PROVED or not failed:
            return replace(result, symbols=symbols)
        deepest = failed[0]
        return replace(
            result,
            status=UNKNOWN,
            symbols=symbols,
            detail=deepest.detail
            if deepest.cause
            else f"it calls {deepest.contract}: {deepest.detail}",
            cause=deepest.cause or deepest.contract,
            cause_status=deepest.cause_status or deepest.status,
        )

    return [settle(each) if each.calls else each for each in results]
