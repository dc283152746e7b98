"""The Cryptol module of a proof: each set's operations, and each contract at which it is called.

Cryptol checks the types, so the lengths of keys and signatures are those of the parameter table.
"""

from collections.abc import Sequence
from pathlib import Path

from oilproof import cryptol
from oilproof.cryptol import Session
from oilproof.cryptol.instances import specification
from oilproof.cryptol.solvers import Method
from oilproof.parameters import Scheme
from oilproof.proofs import model
from oilproof.proofs.contracts import Contract
from oilproof.proofs.contracts.records import MODULE_MARK
from oilproof.proofs.whole import core

# Cryptol 2.8 works out the sizes of an imported instance only in a module that has a constraint.
_MODULE = """module Goals where

import Instance
import Safeguards
import {kernels} as K

parameter
  type unused : #
  type constraint (fin unused)

{sizes}

// The prover gives these their meaning. The argument is the depth of block inversion.
unknown_solve, unknown_factor, unknown_apply : {{a}} [8] -> a
unknown_solve _ = undefined
unknown_factor _ = undefined
unknown_apply _ = undefined

{goals}
"""

_TWINS = "model/links/RainbowKeys.cry"


def draws(scheme: Scheme, operation: str) -> list[int]:
    """The lengths of the draws from the generator that the Cryptol takes as arguments."""
    if operation == "keygen":
        return [32] * (1 + (scheme.format == "rainbow" and scheme.seeded_public_key))
    return {"uov": [16], "mqsign": [32], "rainbow": []}[scheme.format]


def name(scheme: Scheme, operation: str) -> str:
    return f"goal_{_variant(scheme)}_{operation}"


def _variant(scheme: Scheme) -> str:
    return scheme.variant.replace("-", "_")


def _operations(s: Scheme) -> str:
    pk, sk = f"[{s.public_key_bytes}][8]", f"[{s.secret_key_bytes}][8]"
    signature, own = f"[{s.signature_bytes}][8]", _variant(s)
    solvers = ", ".join(f"unknown_solve {depth}" for depth in ("d1", "d2")[: len(s.oil)])
    keygen, sign = ("".join(f"[{n}][8] -> " for n in draws(s, each)) for each in ("keygen", "sign"))
    signer = f"{{k}} (fin k) => [8] -> [8] -> {sk} -> [k][8] -> "
    seeds = " ".join(f"seed{k}" for k, _ in enumerate(draws(s, "keygen")))
    goals = {
        "keygen": (f"{keygen}({pk}, {sk})", f"{seeds} = {own}_KeyGen {seeds}"),
        "sign": (f"{signer}{sign}({signature}, Bit)", f"d1 d2 = {own}_Sign ({solvers})"),
        "pool": (
            f"{signer}[64] -> [32][8] -> ({signature}, Bit)",
            f"d1 d2 sk m n r = {own}_SignPrecomputed ({solvers}) sk m (numbered n r)",
        ),
        "verify": (
            f"{{k}} (fin k) => {pk} -> [k][8] -> {signature} -> Bit",
            f"pk = {own}_Verify pk",
        ),
        "blank": (
            f"{sk} -> Bit",
            "sk = blank " + ("sk" if s.seeded_secret_key else "(take`{32} sk)"),
        ),
    }
    if len(s.oil) == 1 and not s.seeded_secret_key:
        for check in ("damaged", "refused"):
            goals[check] = (f"{sk} -> Bit", f"= {check} {name(s, 'keygen')}")
    return "".join(
        f"{name(s, goal)} : {kind}\n{name(s, goal)} {body}\n"
        for goal, (kind, body) in goals.items()
    )


def _kernel(index: int, contract: Contract) -> str:
    sizes, body = dict(contract.sizes), contract.body
    for side in filter(None, map(sizes.get, ("oil1", "oil2"))):
        method = Method(side, sizes["lead"], sizes["depth"], MODULE_MARK)
        for step in ("solve", "factor", "apply"):
            body = body.replace(getattr(method, step), f"(unknown_{step} {method.depth})")
    parts = [part for buffer in contract.inputs for part in buffer.inputs]
    kinds = " -> ".join([*(part.type for part in parts), f"({', '.join(contract.result_types)})"])
    names = " ".join(part.name for part in parts)
    return f"kernel{index} : {kinds}\nkernel{index} {names} = {body.replace(MODULE_MARK, 'K::')}\n"


def read(sets: Sequence[Scheme], contracts: Sequence[Contract], root: Path) -> core.Core:
    """The definitions for sets that differ only in their variant. Contract k is `kernel<k>`."""
    first = sets[0]
    goals = [
        *dict.fromkeys(map(_operations, sets)),
        *(_kernel(*each) for each in enumerate(contracts)),
    ]
    if len(first.oil) == 2:
        goals.append((root / _TWINS).read_text())
    text = _MODULE.format(
        kernels=model.module(first.field),
        sizes="\n".join(f"type {size} = {n}" for size, n in specification(first)[1].items()),
        goals="\n".join(goals),
    )
    imports = {"Instance": cryptol.instance(first), "Goals": text}
    with Session("Whole", "module Whole = Goals where type unused = 0", root, imports) as session:
        return core.read(session)
