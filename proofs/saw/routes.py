"""Further names for a function, so that a call meets only the lemmas about its own size.

SAW tries every lemma about a function at each call, and some functions are called at a hundred
sizes. So the bitcode sends each such call to a name that ends in its size. Those names have no
code: each is granted a lemma that was proved of the function itself.
"""

import re
from collections.abc import Collection
from dataclasses import replace

from oilproof.proofs.contracts import KERNELS, Contract
from oilproof.proofs.saw.steps import Step

# The member of its struct of sizes that chooses each function's name.
_CHOSEN_BY = {
    "combine": 0,
    "combine4": 1,
    "combine_lists": 1,
    "combine_band": 0,
    "times_factor": 1,
    "eliminate_step": 3,
}


def symbols(backend: str) -> dict[str, int]:
    """The functions that may be routed, each with its member."""
    prefix = f"oilproof_{backend}_"
    return {prefix * (name in KERNELS) + name: member for name, member in _CHOSEN_BY.items()}


def _switch(symbol: str, result: str, types: list[str], member: int, sizes: list[str]) -> str:
    arguments = ", ".join(f"{each} %a{k}" for k, each in enumerate(types))
    names = "".join(f"declare {result} @{symbol}_via{k}({', '.join(types)})\n" for k in sizes)
    cases = " ".join(f"i64 {k}, label %via{k}" for k in sizes)
    forward = "  call {0}\n  ret void" if result == "void" else "  %r{1} = call {0}\n  ret i8 %r{1}"
    calls = "".join(
        f"via{k}:\n{forward.format(f'{result} @{symbol}_via{k}({arguments})', k)}\n" for k in sizes
    )
    return (
        f"{names}define {result} @{symbol}_routed({arguments}) {{\n"
        f"  %sizes = bitcast {types[0]} %a0 to i64*\n"
        f"  %at = getelementptr i64, i64* %sizes, i64 {member}\n"
        "  %size = load i64, i64* %at\n"
        f"  switch i64 %size, label %other [{cases}]\n{calls}other:\n  unreachable\n}}\n"
    )


def with_routes(assembly: str, members: dict[str, int], names: Collection[str]) -> str:
    """A module of LLVM assembly, with those calls sent to these names. SAW rejects any other."""
    for symbol, member in members.items():
        sizes = sorted(re.findall(rf"\b{symbol}_via(\d+)", " ".join(set(names))))
        pattern = rf"^(?:define|declare) [^@]*?(\w+) @{symbol}\((.*?)\) [^()\n]*$"
        for result, parameters in re.findall(pattern, assembly, re.MULTILINE):
            types = [parameter.split()[0] for parameter in parameters.split(", ")]
            assembly = re.sub(rf"(\bcall [^@\n]*@{symbol})\(", r"\1_routed(", assembly)
            assembly += _switch(symbol, result, types, member, sizes)
    return assembly


def routed(call: Contract, lemma: Step) -> Step:
    """The same claim, under the name to which this call goes."""
    if call.kernel not in _CHOSEN_BY:
        return lemma
    name = f"{call.symbol}_via{call.sizes[_CHOSEN_BY[call.kernel]][1]}"
    claim = lemma.claim.replace(f'"{call.symbol}"', f'"{name}"')
    return replace(lemma, name=f"{lemma.name}_routed", claim=claim, symbol=name, original=lemma)
