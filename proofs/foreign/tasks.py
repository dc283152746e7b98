"""Checks a contract file against a library and some sets, and makes a task of each contract."""

import time
from collections.abc import Sequence
from difflib import get_close_matches
from functools import partial
from pathlib import Path

from oilproof import files
from oilproof.errors import located
from oilproof.parameters import Scheme
from oilproof.proofs.binary import loaded, tasks
from oilproof.proofs.binary.image import Image
from oilproof.proofs.foreign import prover, reading
from oilproof.proofs.foreign.machine import IMPORTS
from oilproof.proofs.foreign.records import Contract, Contracts
from oilproof.proofs.foreign.specification import specification
from oilproof.proofs.report import Gap, Plan, Result, Task
from oilproof.proofs.workers import without_collector


def read(source: Path, schemes: Sequence[Scheme], image: Image) -> dict[Scheme, Contracts]:
    """The file, for each set. All its Cryptol is known to have the right types."""
    symbols = image.symbols | image.hidden()
    listed = {scheme: reading.read(source, scheme, symbols) for scheme in schemes}
    for scheme, contracts in listed.items():
        cryptol = specification(scheme)
        for number, product in enumerate(contracts.products, 1):
            if product.tables:
                with located(f"{source}: product {number}: tables"):
                    cryptol.tables(product.tables)
        for contract in contracts.functions:
            place = f"{source}: function {contract.name}"
            for buffer in filter(lambda b: b.tables, contract.buffers):
                with located(f"{place}: buffers.{buffer.name}: tables"):
                    cryptol.tables(buffer.tables)
            for name, result in contract.writes.items():
                if not contract.solves:
                    with located(f"{place}: equals.{name}"):
                        cryptol.check(contract, result)
    return listed


def plan(listed: dict[Scheme, Contracts], image: Image, kernels: Sequence[str]) -> Plan:
    """If any `kernels` are named, only the contracts of those names are tried."""
    if loaded.possible():
        loaded.check(image, IMPORTS)
    symbols, work, gaps = image.symbols | image.hidden(), [], []
    for scheme, contracts in listed.items():
        for contract in contracts.functions:
            if kernels and contract.name not in kernels:
                continue
            if absent := [call.symbol for call in contract.calls if call.symbol not in symbols]:
                near = get_close_matches(absent[0], symbols, 1, 0.9)
                reason = f"no function {absent[0]}: it is missing, or was inlined"
                reason += f"; there is a {files.printable(near[0], 200)}" if near else ""
                gaps.append(
                    Gap(
                        scheme.name,
                        contract.name,
                        contracts.name,
                        tasks.NAME,
                        reason,
                        _sizes(scheme),
                    )
                )
            else:
                run = partial(_run, image.path, image.sha256, scheme, contracts, contract)
                cost = sum(
                    b.length * (1 + len(contract.reads)) for b in contract.buffers
                ) + 10**7 * bool(contract.solves)
                work.append(Task(f"{contract.name} of {scheme.name}", run, cost))
    return Plan(tasks.tools(), work, gaps, tasks.skipped())


def _sizes(scheme: Scheme) -> dict[str, int]:
    return {"v": scheme.vinegar, "m": scheme.m}


@without_collector()
def _run(
    library: Path, sha256: str, scheme: Scheme, contracts: Contracts, contract: Contract
) -> list[Result]:
    start, image = time.perf_counter(), tasks.unchanged(library, sha256)
    hidden = image.hidden()
    image.symbols |= hidden
    verdict = prover.prove(image, specification(scheme), contract, contracts.products)
    if any(call.symbol in hidden for call in contract.calls):
        # A compiler may also have changed how such a function takes its arguments.
        lines = verdict.faults or verdict.scope
        lines.append("the function is not exported: .symtab says where it is")
    return [
        Result(
            scheme.name,
            contract.name,
            contracts.name,
            tasks.NAME,
            verdict.status,
            round(time.perf_counter() - start, 3),
            tuple(sorted(verdict.symbols)),
            _sizes(scheme),
            "\n".join(verdict.faults),
            contract=f"{contract.calls[0].symbol}({contract.name})",
            scope=tuple(verdict.scope),
        )
    ]
