"""Reads the definitions of a loaded module as Cryptol's type checker leaves them, with every type
argument written out. Cryptol prints them for `:extract-coq`.

A node is a tuple of its constructor and its fields. A name is a number and its text.
"""

import re
from dataclasses import dataclass
from typing import Any

from oilproof.cryptol import Session
from oilproof.proofs.binary.values import Stop

Node = Any

_TOKEN = re.compile(r'"[^"]*"|[()\[\],]|[^\s()\[\],"]+')
_SOURCE = re.compile(r'source = "(?:[^"\\]|\\.)*"')
_PARAMETER = re.compile(
    r'tpUnique = (\d+), tpKind = KNum, tpFlav = TPModParam [^"]*"[^"]*"[^"]*"(\w+)"'
)


@dataclass(frozen=True)
class Core:
    """`definitions` has each top-level name with its expression, or None for a primitive.

    `sizes` has the name of each type that is a parameter of a module, by its number.
    """

    definitions: dict[tuple[int, str], Node]
    sizes: dict[int, str]


def read(session: Session) -> Core:
    text = _SOURCE.sub("", session.ask(":extract-coq"))
    if not text.startswith("["):
        raise Stop("this Cryptol does not print its definitions for :extract-coq")
    sizes = {int(number): name for number, name in _PARAMETER.findall(text)}
    # Of the records that describe a type variable, only its number matters.
    text, removed = re.sub(r"\{tpUnique = (\d+),", r"\1 {", text), 1
    while removed:
        text, removed = re.subn(r"\{[^{}]*\}", "", text)
    return Core(dict(declarations(_parse(text))), sizes)


def declarations(groups: list[Node]) -> list[tuple[tuple[int, str], Node]]:
    """The name and the expression of each declaration in some groups."""
    each = (one for kind, own in groups for one in (own if kind == "Recursive" else [own]))
    return [(name, None if body == "DPrim" else body[1]) for _, name, body in each]


def _parse(text: str) -> Node:
    # For each open bracket, its parts between commas.
    brackets: list[list[list[Node]]] = [[[]]]
    for token in _TOKEN.findall(text):
        if token in "([":
            brackets.append([[]])
        elif token == ",":
            brackets[-1].append([])
        elif token in ")]":
            parts = [part[0] if len(part) == 1 else tuple(part) for part in brackets.pop() if part]
            whole = parts if token == "]" else parts[0] if len(parts) == 1 else tuple(parts)
            brackets[-1][-1].append(whole)
        else:
            brackets[-1][-1].append(int(token) if token.isdigit() else token.strip('"'))
    return brackets[0][0][0]
