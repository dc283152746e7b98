"""Calls with one wrong argument, and the status and outputs that oilproof.h documents for them."""

from collections.abc import Callable

from oilproof.proofs.binary.memory import WORD, Region
from oilproof.proofs.whole.caller import LONGEST, Caller
from oilproof.proofs.whole.libcrypto import Context
from oilproof.proofs.whole.process import Status

# A name for messages, and what a path does.
Case = tuple[str, Callable[[Caller], None]]

# A way to make one argument wrong: it changes the arguments, and gives the status that is due.
Flaw = Callable[[Caller, dict[str, int]], Status]


def null(name: str) -> Flaw:
    def flaw(caller: Caller, arguments: dict[str, int]) -> Status:
        arguments[name] = 0
        return Status.BAD_ARGUMENT

    return flaw


def _no_set(caller: Caller, arguments: dict[str, int]) -> Status:
    arguments["config"] = caller.config(scheme=0)
    return Status.BAD_ARGUMENT


def _no_backend(caller: Caller, arguments: dict[str, int]) -> Status:
    caller.has_backend = False
    return Status.UNSUPPORTED_BACKEND


def _no_solver(caller: Caller, arguments: dict[str, int]) -> Status:
    depths = len(caller.scheme.solvers), WORD >> 32
    arguments["config"] = caller.config(depths[caller.path.choose("")])
    return Status.UNSUPPORTED_SOLVER


def no_draw(caller: Caller, arguments: dict[str, int]) -> Status:
    arguments["random"] = caller.struct("`random`", 0, 0)
    return Status.BAD_ARGUMENT


def other_length(caller: Caller, right: int) -> int:
    """Any length but this one."""
    ends = (0, right - 1) if caller.path.choose("") else (right + 1, WORD)
    return caller.process.value_of(caller.path.unknown("another length", *ends))


def wrong_key_length(caller: Caller, arguments: dict[str, int]) -> Status:
    arguments["key_length"] = other_length(caller, arguments["key_length"])
    return Status.BAD_KEY_LENGTH


def no_bytes(caller: Caller, arguments: dict[str, int]) -> Status:
    length = caller.process.value_of(caller.path.unknown("some length", 1, LONGEST))
    arguments["message"] = caller.struct("`message`", 0, length, 0)
    return Status.BAD_ARGUMENT


def other_stream(caller: Caller, arguments: dict[str, int]) -> Status:
    other = Context("hash", "sha512" if caller.scheme.hash == "sha256" else "sha256", ())
    arguments["message"] = caller.struct("`message`", 0, 1, caller.crypto.add(other))
    return Status.BAD_ARGUMENT


# After these the outputs are untouched.
REFUSALS: dict[str, Flaw] = {
    "no configuration": null("config"),
    "no set": _no_set,
    "a back end that cannot run": _no_backend,
    "a solver that the set lacks": _no_solver,
}
MESSAGE_FLAWS: dict[str, Flaw] = {
    "no message": null("message"),
    "a message without its bytes": no_bytes,
    "a stream of another hash": other_stream,
}


def refuse(
    caller: Caller, symbol: str, arguments: dict[str, int], outputs: list[Region], flaw: Flaw
) -> None:
    """A call with one wrong argument gives its status, and zeros in each output that it has."""
    due = flaw(caller, arguments)
    before = [caller.symbols.to_elements(output.cells) for output in outputs]
    caller.require_status(caller.call(symbol, *arguments.values()), due)
    for output, old in zip(outputs, before, strict=True):
        if flaw in REFUSALS.values() or output.base not in arguments.values():
            caller.require(output, old, "untouched")
        else:
            caller.require(output, 0, "zero")
