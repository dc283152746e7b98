"""Runs Cryptol's type-checked definitions, by translating each into a lazy Python expression.

Cryptol's own symbolic evaluation takes a step for each byte, and cannot leave a length open.

A function takes its types and then its arguments, one at a time. An argument, or a component of a
tuple or record, may be a `Thunk`. A type is a number, BIT, a pair (length, type) for a sequence, a
list for a tuple, or None for any other.
"""

import math
from collections.abc import Callable, Collection, Mapping
from functools import partial
from inspect import signature
from typing import Any

import numpy as np

from oilproof.proofs.binary.values import Stop
from oilproof.proofs.whole.core import Core, Node, declarations

Value = Any
Type = Any

BIT, INFINITE = "Bit", math.inf

# The length of a message. Sums with it are as unknown, and any other use of it fails.
ANY_LENGTH = math.nan

_SIZES = {
    "TCAdd": "({} + {})",
    "TCSub": "({} - {})",
    "TCMul": "({} * {})",
    "TCDiv": "(int({}) // {})",
    "TCMod": "(int({}) % {})",
    "TCExp": "(int({}) ** {})",
    "TCMin": "min(int({}), int({}))",
    "TCMax": "max(int({}), int({}))",
    "TCWidth": "int({}).bit_length()",
    "TCCeilDiv": "-(-int({}) // {})",
    "TCCeilMod": "(-int({}) % {})",
}


class Thunk:
    """A value that is computed when it is first needed."""

    __slots__ = ("compute", "value")
    value: Value

    def __init__(self, compute: Callable[[], Value]) -> None:
        self.compute: Callable[[], Value] | None = compute


def force(value: Value) -> Value:
    if type(value) is not Thunk:
        return value
    if value.compute:
        value.value, value.compute = value.compute(), None
    return value.value


class Lazy:
    """A sequence whose elements are computed when they are needed. An index may be unknown."""

    def __init__(self, length: float, element: Callable[[Value], Value]) -> None:
        self.length, self._element = length, element
        self._known: dict[Value, Value] = {}
        self.array: Value = None

    def __getitem__(self, index: Value) -> Value:
        if (found := self._known.get(index)) is None:
            found = self._known[index] = self._element(index)
        return found


def length_of(sequence: Value) -> float:
    """A word is no such sequence: its cells are not its bits."""
    if isinstance(sequence, Lazy):
        return sequence.length
    if isinstance(sequence, np.ndarray) and sequence.ndim > 1:
        return len(sequence)
    raise Stop("the Cryptol walks the bits of a word, or the bytes of a message")


def at(sequence: Value, index: Value) -> Value:
    if isinstance(index, int) and not 0 <= index < length_of(sequence):
        raise Stop("the Cryptol has an index out of range")
    return sequence[index]


def comprehension(body: Callable[..., Value], *arms: Value) -> Lazy:
    return Lazy(min(map(length_of, arms)), lambda index: body(*[arm[index] for arm in arms]))


def _listed(*items: Value) -> Lazy:
    return Lazy(len(items), lambda index: force(items[index]))


def apply(function: Value, *arguments: Value) -> Value:
    for argument in arguments:
        function = function(argument)
    return function


def curried(function: Callable[..., Value], count: int, *given: Value) -> Value:
    """A function of `count` values, as one that takes them, or their thunks, one at a time."""
    if len(given) == count:
        return function(*map(force, given))
    return lambda argument: curried(function, count, *given, argument)


class Program:
    """The definitions of a module, for the `sizes` of its parameters.

    `natives` replace definitions, by their name or by "name`n" for one with n type arguments.
    `holds` settles the condition of an `if`. Each value of a `shared` function is computed once,
    for which `name` tells equal arrays.
    """

    def __init__(
        self,
        core: Core,
        sizes: Mapping[str, int],
        natives: Mapping[str, Callable[..., Value]],
        holds: Callable[[Value], bool],
        shared: Collection[str],
        name: Callable[[Value], object],
    ) -> None:
        self._name = name
        self._scope: dict[str, Value] = {"T": Thunk, "F": force, "H": holds, "at": at}
        self._scope |= {"C": comprehension, "L": _listed, "inf": INFINITE}
        self._scope |= {f"t{k}": sizes[name] for k, name in core.sizes.items() if name in sizes}
        self._arities: dict[int, int] = {}
        self._numbers = {name: number for number, name in core.definitions}
        for (number, own), body in core.definitions.items():
            native = natives.get(f"{own}`{_arity(body, 'ETAbs')}") or natives.get(own)
            if native:
                self._scope[f"n{number}"] = native
                self._arities[number] = count = len(signature(native).parameters)
                self._scope[f"v{number}"] = curried(native, count)
            else:
                self._scope[f"v{number}"] = Thunk(partial(self._define, own, body, own in shared))

    def __getitem__(self, name: str) -> Value:
        return force(self._scope[f"v{self._numbers[name]}"])

    def wrap(self, name: str, wrapper: Callable[[Value], Value]) -> None:
        """From here on the name stands for what `wrapper` makes of its definition."""
        own = self._scope[variable := f"v{self._numbers[name]}"]
        self._scope[variable] = Thunk(lambda: wrapper(force(own)))

    def _define(self, name: str, body: Node, shared: bool) -> Value:
        if body is None:
            raise Stop(f"the Cryptol uses {name}, which has no model")
        value = eval(self._strict(body), self._scope)
        return (
            curried(_remembering(value, self._name), _arity(body, "ETAbs", "EAbs"))
            if shared
            else value
        )

    def _lazy(self, node: Node) -> str:
        if node[0] == "EVar":
            return f"v{node[1][0]}"
        text = self._strict(node)
        return text if text.isdigit() else f"T(lambda: {text})"

    def _strict(self, node: Node) -> str:
        strict, lazy = self._strict, self._lazy
        match node:
            case ("EVar", _) | ("EApp", _, _) | ("ETApp", _, _):
                return self._application(node)
            case "EAbs" | "ETAbs" as kind, (number, _), body:
                return f"(lambda {'v' if kind == 'EAbs' else 't'}{number}: {strict(body)})"
            case "EIf", condition, then, otherwise:
                return f"({strict(then)} if H({strict(condition)}) else {strict(otherwise)})"
            case "ETuple", parts:
                return f"({''.join(f'{lazy(part)}, ' for part in parts)})"
            case "ERec", fields:
                return "{" + ", ".join(f"{name!r}: {lazy(part)}" for name, part in fields) + "}"
            case "EList", parts:
                return f"L({', '.join(map(lazy, parts))})"
            case "ESel", whole, ("ListSel", index):
                return f"at({strict(whole)}, {int(index)})"
            case "ESel", whole, ("TupleSel" | "RecordSel", field):
                return f"F({strict(whole)}[{field!r}])"
            case "EWhere", body, groups:
                return f"(lambda: {self._within(body, groups)})()"
            case "EComp", body, arms if all(m[0] == "MLet" for arm in arms for m in arm[1:]):
                names = ", ".join(f"v{arm[0][1][0]}" for arm in arms)
                body = self._within(body, [match for arm in arms for match in arm[1:]])
                return f"C(lambda {names}: {body}, {', '.join(strict(a[0][2]) for a in arms)})"
        raise Stop(f"the Cryptol has a form of {node[0]} that has no model")

    def _within(self, body: Node, groups: list[Node]) -> str:
        """Each thunk may refer to any other, as a closure finds a name only when it runs."""
        bound = (
            f"v{n} := T(lambda: {self._strict(own)}), " for (n, _), own in declarations(groups)
        )
        return f"({''.join(bound)}{self._strict(body)},)[-1]"

    def _application(self, node: Node) -> str:
        arguments: list[Node] = []
        while node[0] in ("EApp", "ETApp"):
            arguments.insert(0, node[2])
            node = node[1]
        count = self._arities.get(node[1][0], 0) if node[0] == "EVar" else 0
        if node[0] != "EVar":
            text = self._strict(node)
        elif 0 < count <= len(arguments):
            first = [_type(a) if a[0] == "ETyp" else self._strict(a) for a in arguments[:count]]
            literal = node[1][1] == "number" and first[0].isdigit()
            text = first[0] if literal else f"n{node[1][0]}({', '.join(first)})"
            del arguments[:count]
        else:
            text = f"F(v{node[1][0]})"
        return text + "".join(
            f"({(_type if a[0] == 'ETyp' else self._lazy)(a)})" for a in arguments
        )


def _type(node: Node) -> str:
    match node:
        case ("ETyp", inner) | ("TUser", _, _, inner):
            return _type(inner)
        case "TVar", ("TVBound", ("TParam", number)):
            return f"t{int(number)}"
        case "TCon", ("TC", ("TCNum", number)), _:
            return str(int(number))
        case "TCon", ("TC", "TCInf"), _:
            return "inf"
        case "TCon", ("TC", "TCBit"), _:
            return repr(BIT)
        case "TCon", ("TC", "TCSeq"), (length, element):
            return f"({_type(length)}, {_type(element)})"
        case "TCon", ("TC", ("TCTuple", _)), parts:
            return f"[{', '.join(map(_type, parts))}]"
        case "TCon", ("TF", name), operands if name in _SIZES:
            return _SIZES[name].format(*map(_type, operands))
    return "None"


def _arity(node: Node, *kinds: str) -> int:
    return 1 + _arity(node[2], *kinds) if node and node[0] in kinds else 0


def _remembering(function: Value, name: Callable[[Value], object]) -> Callable[..., Value]:
    """An array is known by its `name`, and any other sequence or function by its identity."""
    known: dict[object, tuple[Value, Value]] = {}

    def key(value: Value) -> object:
        if isinstance(value := force(value), np.ndarray):
            return value.shape, name(value)
        if isinstance(value, tuple):
            return "tuple", *map(key, value)
        return ("number", value) if isinstance(value, int) else id(value)

    def call(*arguments: Value) -> Value:
        # The arguments are kept, so that no other value can take their identity.
        if (own := tuple(map(key, arguments))) not in known:
            known[own] = apply(function, *arguments), arguments
        return known[own][0]

    return call
