"""The contract of any kernel at any sizes, and those of each parameter set."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from importlib import import_module

from oilproof.backends import BACKENDS
from oilproof.errors import BadInput
from oilproof.parameters import FIELD_ORDERS, Scheme, find, schemes
from oilproof.proofs.contracts import stack
from oilproof.proofs.contracts.entries import KERNELS as KERNELS
from oilproof.proofs.contracts.entries import Call
from oilproof.proofs.contracts.layout import Target, require
from oilproof.proofs.contracts.records import MODULE_MARK, Contract

FIELDS = tuple(FIELD_ORDERS)

for _entries in ("leaves", "maps", "solving", "signing", "gf31"):
    import_module(f"{__package__}.{_entries}")


def contract(
    kernel: str, backend: str, sizes: Sequence[int] | Mapping[str, int], field: str | None = None
) -> Contract:
    """The contract of a kernel or leaf, for the members of its struct in order or by name.

    `field` is needed where the struct has none, and fills it in where a mapping leaves it out.

    >>> solve = contract("solve", "avx2", {"side": 44, "lead": 0, "depth": 1}, "gf256")
    >>> solve.name, [buffer.length for buffer in solve.buffers]
    ('oilproof_avx2_solve(gf256, side=44, lead=0, depth=1)', [44, 1936, 44])
    """
    if kernel not in KERNELS or backend not in KERNELS[kernel].backends:
        raise BadInput(f"oilproof_{backend}_{kernel} has no contract")
    members = KERNELS[kernel].members
    if isinstance(sizes, Mapping):
        given = dict(sizes)
        if field in FIELDS and "field" in members:
            given.setdefault("field", FIELDS.index(field))
    else:
        given = dict(zip(members, sizes, strict=False)) if len(sizes) == len(members) else {}
    require(set(given) == set(members), f"{kernel} takes {', '.join(members)}")
    struct = tuple((member, given[member]) for member in members)
    if "field" in given:
        field = dict(enumerate(FIELDS)).get(given.pop("field"))
    entry = KERNELS[kernel]
    if field is None or field not in entry.fields:
        raise BadInput(f"the contract of {kernel} needs a field: {', '.join(entry.fields)}")
    call = entry.describe(Target(field, backend), *(given[m] for m in members if m != "field"))
    buffers, body = tuple(call.buffers), _body(kernel, call)
    room = stack.bound(kernel, given)
    return Contract(kernel, backend, field, struct, buffers, body, entry.flag, stack=room)


def _body(kernel: str, call: Call) -> str:
    """The contract's function, applied to the parts of each buffer that is read."""
    name = "_".join(filter(None, ("op", kernel, call.case)))
    parts = ([part.name for part in buffer.inputs] for buffer in call.buffers if buffer.read)
    arguments = (f"({', '.join(names)})" if names[1:] else names[0] for names in parts)
    types = ", ".join(map(str, call.types))
    return " ".join((f"{MODULE_MARK}{name}`{{{types}}}", *call.methods, *arguments))


def _listed(use: str, s: Scheme, backends: Iterable[str]) -> list[Contract]:
    found = {}
    for backend in backends:
        for kernel, entry in KERNELS.items():
            if backend in entry.backends and s.field in entry.fields:
                members = [member for member in entry.members if member != "field"]
                for sizes in getattr(entry, use)(s):
                    each = contract(
                        kernel, backend, dict(zip(members, sizes, strict=True)), s.field
                    )
                    found[each.name] = replace(each, scheme=s.name)
    return list(found.values())


def calls(scheme: str | Scheme, backends: Iterable[str] = tuple(BACKENDS)) -> list[Contract]:
    """The instances that the scheme code of this set calls: all of its arithmetic."""
    return _listed("calls", find(scheme), backends)


def inner(scheme: str | Scheme, backends: Iterable[str] = tuple(BACKENDS)) -> list[Contract]:
    """One instance, at this set's sizes, of each leaf and kernel that `calls` are built on."""
    return _listed("inner", find(scheme), backends)


def contracts(
    names: Iterable[str | Scheme] | None = None, backends: Iterable[str] = tuple(BACKENDS)
) -> list[Contract]:
    """The one list: `calls` and `inner` of these sets, or of every set.

    Sets of the same sizes share claims, which then have the same `name`.
    """
    chosen, listed = tuple(backends), {}
    for scheme in schemes() if names is None else names:
        for each in (*calls(scheme, chosen), *inner(scheme, chosen)):
            listed[each.scheme, each.name] = each
    return list(listed.values())
