"""The cases in which `oilproof_verify` and `oilproof_verify_many` are proved. Nothing is secret."""

from collections.abc import Collection, Iterator
from functools import partial, reduce

import numpy as np

from oilproof.parameters import Scheme
from oilproof.proofs.binary.memory import Region
from oilproof.proofs.binary.values import Cells, Stop
from oilproof.proofs.whole.caller import Caller, Message
from oilproof.proofs.whole.evaluator import ANY_LENGTH, force
from oilproof.proofs.whole.flaws import (
    MESSAGE_FLAWS,
    REFUSALS,
    Case,
    Flaw,
    null,
    other_length,
    refuse,
    wrong_key_length,
)
from oilproof.proofs.whole.primitives import bit_of, cell_of
from oilproof.proofs.whole.process import Status
from oilproof.proofs.whole.signing import message_in

# The counts of items, each with the items whose signature has another length. A pass takes 64.
BATCHES: dict[int, Collection[int]] = {0: (), 1: (), 2: (), 3: (1,), 7: (0, 5), 70: (65,)}
BATCHES[257] = range(256)

# So that no access can run from one signature into the next.
_GAP = 64


def _public_key(caller: Caller) -> Region:
    caller.system.keeps_secrets = False
    cells = caller.symbols.input(("pk", caller.scheme.public_key_bytes))
    return caller.process.region("`public_key`", cells)


def _signature(caller: Caller, item: int) -> Cells:
    """Any signature. Its vector is a copy of the pattern."""
    symbols, scheme = caller.symbols, caller.scheme
    vector = symbols.copy(symbols.unknown("pattern", scheme.packed(scheme.n)), item)
    return np.concatenate(
        [symbols.to_bytes(vector), symbols.fresh(("salt", item), scheme.salt_bytes)]
    )


def _is_valid(caller: Caller, pk: Region, message: Message, item: int) -> int:
    given = (
        caller.bytes_value(pk.cells),
        message.text,
        caller.bytes_value(_signature(caller, item)),
    )
    return cell_of(force(caller.specification.value(caller.scheme, "verify", ANY_LENGTH, *given)))


def _require_verdict(caller: Caller, status: int, flags: list[int]) -> None:
    """OK only if each of these flags is set."""
    every = bit_of(reduce(caller.symbols.store.conjoin, flags, 255))
    due = caller.process.failure or (
        Status.OK if caller.specification.holds(every) else Status.INVALID_SIGNATURE
    )
    caller.require_status(status, due)
    if not status:
        caller.subject.statics = caller.process.memory.statics.copy()


def _verify(caller: Caller, form: str = "", flaw: Flaw | None = None) -> None:
    pk, signature = _public_key(caller), caller.process.region("`signature`", _signature(caller, 0))
    message = message_in(caller, form, signature)
    arguments = {
        "config": caller.config(
            caller.path.choose(*[""] * (len(caller.scheme.solvers) - 1)) if form == "empty" else 0
        ),
        "message": caller.struct("`message`", *message.members),
        "signature": signature.base,
        "signature_length": signature.size,
        "public_key": pk.base,
        "key_length": pk.size,
    }
    if form or flaw:
        caller.warm()
    if flaw:
        return refuse(caller, "oilproof_verify", arguments, [], flaw)
    status = caller.call("oilproof_verify", *arguments.values(), faults=True)
    _require_verdict(
        caller, status, [] if caller.process.failure else [_is_valid(caller, pk, message, 0)]
    )


def _wrong_signature_length(caller: Caller, arguments: dict[str, int]) -> Status:
    arguments["signature_length"] = other_length(caller, arguments["signature_length"])
    return Status.INVALID_SIGNATURE


def _empty_signature(caller: Caller, arguments: dict[str, int]) -> Status:
    arguments["signature"] = arguments["signature_length"] = 0
    return Status.INVALID_SIGNATURE


_KEY_FLAWS: dict[str, Flaw] = {
    "no key": null("public_key"),
    "a key of another length": wrong_key_length,
}


def verify(scheme: Scheme) -> Iterator[Case]:
    yield "a first call", _verify
    yield "a streamed message", partial(_verify, form="streamed")
    yield "an empty message without bytes", partial(_verify, form="empty")
    flaws = {
        "no signature": null("signature"),
        "a signature of another length": _wrong_signature_length,
        "an empty signature without bytes": _empty_signature,
    }
    for name, flaw in (REFUSALS | MESSAGE_FLAWS | _KEY_FLAWS | flaws).items():
        yield name, partial(_verify, flaw=flaw)


def _verify_many(caller: Caller, count: int, flaw: Flaw | None = None) -> None:
    process, symbols, size = caller.process, caller.symbols, caller.scheme.signature_bytes
    pk, valid, short = _public_key(caller), caller.output("valid", count), BATCHES[count]
    rows = [np.pad(_signature(caller, item), (0, _GAP)) for item in range(count)]
    signatures = process.region("a signature", np.array(rows, np.int64).ravel())
    starts = range(0, signatures.size, size + _GAP)
    signatures.holes = [
        range(at + size * (k not in short), at + size + _GAP) for k, at in enumerate(starts)
    ]
    if count > 2:
        caller.warm()
    messages = [caller.message(item + 1, streamed=item == 2) for item in range(count)]
    wrong = other_length(caller, size) if 0 < count < 8 and short else size - 1
    items = (
        member
        for item, (message, at) in enumerate(zip(messages, starts, strict=True))
        for member in (*message.members, signatures.base + at, wrong if item in short else size)
    )
    arguments = {
        "config": caller.config(),
        "valid": valid.base * bool(count),
        "items": caller.struct("`items`", *items) if count else 0,
        "count": count,
        "public_key": pk.base,
        "key_length": pk.size,
    }
    if flaw:
        due = flaw(caller, arguments)
        caller.require_status(caller.call("oilproof_verify_many", *arguments.values()), due)
        return caller.require(valid, 0, "zero") if arguments["valid"] else None
    status = caller.call("oilproof_verify_many", *arguments.values(), faults=count == 2)
    flags = [
        0 if item in short or process.failure else _is_valid(caller, pk, message, item)
        for item, message in enumerate(messages)
    ]
    for item, flag in enumerate(flags):
        if valid.cells[item] != symbols.store.conjoin(flag, 1):
            raise Stop(f"valid[{item}] is not shown to be the Cryptol's verdict")
    _require_verdict(caller, status, flags)


def _last_item(member: int) -> Flaw:
    """The last item lacks the bytes of its message or of its signature."""

    def flaw(caller: Caller, arguments: dict[str, int]) -> Status:
        caller.process.regions[arguments["items"]].cells[-40:][8 * member :][:8] = 0
        return Status.BAD_ARGUMENT

    return flaw


def verify_many(scheme: Scheme) -> Iterator[Case]:
    for count in BATCHES:
        yield f"{count} items", partial(_verify_many, count=count)
    flaws = {
        "no verdicts": null("valid"),
        "no items": null("items"),
        "an item without its message": _last_item(0),
        "an item without its signature": _last_item(3),
    }
    for name, flaw in (REFUSALS | _KEY_FLAWS | flaws).items():
        yield name, partial(_verify_many, count=2, flaw=flaw)
