"""Forwarding stubs, so that a call meets only a few of its function's lemmas.

SAW tries every lemma about a function at each call, and some functions are called at a hundred
sizes. So the bitcode sends each such call through one of several stubs, by its size. Every stub
only calls the real function with the same arguments, and the lemmas are about the stubs.
"""

import re
from dataclasses import replace

from oilproof.proofs.contracts import KERNELS, Contract
from oilproof.proofs.saw.steps import Step

_STUBS = 16

# The member of its struct of sizes that chooses each function's stub.
_CHOSEN_BY = {
    "combine": 0,
    "combine4": 1,
    "combine_lists": 1,
    "combine_band": 0,
    "times_factor": 1,
    "eliminate_step": 3,
}


def _stubs(symbol: str, result: str, types: list[str], member: int) -> str:
    arguments = ", ".join(f"{each} %a{k}" for k, each in enumerate(types))

    def forward(target: str, value: str) -> str:
        call = f"call {result} @{target}({arguments})"
        return (
            f"  {call}\n  ret void\n"
            if result == "void"
            else f"  {value} = {call}\n  ret {result} {value}\n"
        )

    stubs = "".join(
        f"define {result} @{symbol}_via{k}({arguments}) {{\n{forward(symbol, '%flag')}}}\n"
        for k in range(_STUBS)
    )
    cases = " ".join(f"i64 {k}, label %via{k}" for k in range(1, _STUBS))
    calls = "".join(f"via{k}:\n{forward(f'{symbol}_via{k}', f'%flag{k}')}" for k in range(_STUBS))
    return (
        f"{stubs}define {result} @{symbol}_routed({arguments}) {{\n"
        f"  %sizes = bitcast {types[0]} %a0 to i64*\n"
        f"  %at = getelementptr i64, i64* %sizes, i64 {member}\n"
        "  %size = load i64, i64* %at\n"
        f"  %stub = urem i64 %size, {_STUBS}\n"
        f"  switch i64 %stub, label %via0 [{cases}]\n{calls}}}\n"
    )


def with_stubs(assembly: str, backend: str) -> str:
    """A module of LLVM assembly, with those calls routed."""
    for name, member in _CHOSEN_BY.items():
        symbol = f"oilproof_{backend}_{name}" if name in KERNELS else name
        pattern = rf"^define [^@]*?(\w+) @{symbol}\((.*?)\) [^()]*{{$"
        for result, parameters in re.findall(pattern, assembly, re.MULTILINE):
            types = [parameter.split()[0] for parameter in parameters.split(", ")]
            assembly = re.sub(rf"(\bcall [^@\n]*@{symbol})\(", r"\1_routed(", assembly)
            assembly += _stubs(symbol, result, types, member)
    return assembly


def routed(call: Contract, lemma: Step) -> Step:
    """The same proof, of the stub through which this call goes."""
    if call.kernel not in _CHOSEN_BY:
        return lemma
    stub = f"{call.symbol}_via{call.sizes[_CHOSEN_BY[call.kernel]][1] % _STUBS}"
    claim = lemma.claim.replace(f'"{call.symbol}"', f'"{stub}"')
    return replace(lemma, name=f"{lemma.name}_routed", claim=claim, symbol=stub)


def unrouted(symbol: str) -> str:
    """The function that a stub calls. Any other name stays."""
    return re.sub(r"_via\d+$", "", symbol)
