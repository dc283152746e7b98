"""The verdict on a contract: which findings it allows, and the evidence for each other one."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from oilproof.proofs.foreign.evidence import Witness
from oilproof.proofs.foreign.findings import Access, Findings
from oilproof.proofs.foreign.machine import Machine
from oilproof.proofs.foreign.records import Contract
from oilproof.proofs.report import PROVED, REFUTED, UNKNOWN


@dataclass
class Verdict:
    """`faults` says why it is not proved, and `scope` what it needs that the contract allows."""

    status: str = PROVED
    symbols: set[str] = field(default_factory=set)
    faults: list[str] = field(default_factory=list)
    scope: list[str] = field(default_factory=list)

    def fault(self, line: str, evidence: list[str] | str | None) -> None:
        self.status = REFUTED if evidence or self.status == REFUTED else UNKNOWN
        self.faults += [line, *([evidence] if isinstance(evidence, str) else evidence or ())]


def judge(verdict: Verdict, machine: Machine, contract: Contract, witness: Witness) -> None:
    """Adds what the machine has found to the verdict on the results."""
    findings, right = machine.memory.findings, not verdict.faults
    for words, access, misaligned, allowed in _accesses(findings, contract):
        line = f"it {words}, in {machine.image.describe(access.at)}"
        if allowed:
            verdict.scope.append(f"as its contract allows, {line}")
        else:
            verdict.fault(line, witness.fault(access, misaligned))
    _judge_steering(verdict, machine, contract, witness)
    if verdict.status == UNKNOWN and witness.obstacle:
        verdict.faults.append(f"no counterexample, as it does not run here: {witness.obstacle}")
    if right and verdict.faults:
        verdict.faults.append("but for that, its results are proved for all inputs")
    if findings.allocates:
        verdict.scope.append("each allocation is taken to succeed")


def _accesses(findings: Findings, contract: Contract) -> Iterator[tuple[str, Access, bool, bool]]:
    """What each does, whether it is about alignment, and whether the contract allows it."""
    buffers = {buffer.name: buffer for buffer in contract.buffers}
    for access in findings.overruns.values():
        verb, count = "writes" if access.writing else "reads", abs(access.beyond)
        place = f"{'past' if access.beyond > 0 else 'before'} `{access.buffer}`"
        allowed = 0 < access.beyond <= buffers[access.buffer].padding
        yield f"{verb} {count} byte{'s' * (count > 1)} {place}", access, False, allowed
    for name, buffer in buffers.items():
        if own := [access for access in findings.aligned.values() if access.buffer == name]:
            access = max(own, key=lambda a: (a.offset % a.size > 0, a.size))
            rest = access.offset % access.size
            what = f"byte {access.offset} of `{name}`" if rest else f"`{name}`"
            allowed = not rest and access.size <= buffer.align
            yield f"needs {what} aligned to {access.size} bytes", access, True, allowed


def _judge_steering(
    verdict: Verdict, machine: Machine, contract: Contract, witness: Witness
) -> None:
    """One line for the first branch and the first address that depend on each set of buffers."""
    store, told = machine.memory.cells, set()
    inputs = {store.atom((b.name, k)): b.name for b in contract.buffers for k in (0, 1)}
    public = {f"`{buffer.name}`" for buffer in contract.buffers if buffer.public}
    for (at, sources), steering in machine.memory.findings.steered.items():
        names = {f"`{inputs[each]}`" if each in inputs else "unknown bytes" for each in sources}
        secret, what = names - public, "an address" if steering.offsets else "a branch"
        if (cause := f"{what} depends on {' and '.join(sorted(secret or names))}") not in told:
            told.add(cause)
            line = f"{cause}, in {machine.image.describe(at)}"
            if secret:
                verdict.fault(f"not constant time: {line}", witness.leak(steering, inputs))
            else:
                verdict.scope.append(f"not constant time, on public data only: {line}")
