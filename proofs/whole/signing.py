"""The cases in which `oilproof_keygen` and `oilproof_sign` are proved, and what each must give."""

from collections.abc import Iterator
from functools import partial
from itertools import accumulate

import numpy as np

from oilproof.parameters import SEED_BYTES, Scheme
from oilproof.proofs.binary.memory import Region
from oilproof.proofs.binary.values import Cells, Stop
from oilproof.proofs.whole import goals
from oilproof.proofs.whole.caller import Caller, Message
from oilproof.proofs.whole.drbg import known_answer_generator
from oilproof.proofs.whole.evaluator import ANY_LENGTH, force
from oilproof.proofs.whole.flaws import (
    MESSAGE_FLAWS,
    REFUSALS,
    Case,
    Flaw,
    no_draw,
    null,
    refuse,
    wrong_key_length,
)
from oilproof.proofs.whole.primitives import Text, cell_of
from oilproof.proofs.whole.process import Status


def drawn(caller: Caller, operation: str) -> list[Cells]:
    """The random arguments of the Cryptol."""
    lengths = goals.draws(caller.scheme, operation)
    starts = accumulate(lengths, initial=0)
    return [
        caller.bytes_value(caller.system.random(*each))
        for each in zip(starts, lengths, strict=False)
    ]


def require_draws(caller: Caller, lengths: list[int], own: bool) -> None:
    """A known answer depends on how the draws are cut, and on there being no more."""
    if caller.system.drawn != sum(lengths) or (own and caller.system.draws != lengths):
        raise Stop(f"the draws from the generator do not have the lengths {lengths}")


def _keygen(caller: Caller, later: bool = False, flaw: Flaw | None = None) -> None:
    scheme, specification = caller.scheme, caller.specification
    pk = caller.output("public_key", scheme.public_key_bytes)
    sk = caller.output("secret_key", scheme.secret_key_bytes)
    caller.system.source = "seed"
    arguments = {"config": caller.config(), "public_key": pk.base, "secret_key": sk.base}
    arguments["random"] = 0 if later else caller.generator()
    if flaw:
        return refuse(caller, "oilproof_keygen", arguments, [pk, sk], flaw)
    if later:
        caller.warm()
    status = caller.call("oilproof_keygen", *arguments.values(), faults=True)
    caller.require_status(status, caller.process.failure)
    keys = (0, 0) if status else specification.value(scheme, "keygen", *drawn(caller, "keygen"))
    for output, key in zip((pk, sk), keys, strict=True):
        due = 0 if status else specification.elements(key, output.size)
        caller.require(output, due, "zero" if status else "the Cryptol's")
    if not status:
        require_draws(caller, goals.draws(scheme, "keygen"), not later)
        caller.subject.statics = caller.process.memory.statics.copy()


def keygen(scheme: Scheme) -> Iterator[Case]:
    yield "a first call", _keygen
    yield "a later call with the system's generator", partial(_keygen, later=True)
    yield "the generator for known answers", known_answer_generator
    flaws = {"no public key": null("public_key"), "no secret key": null("secret_key")}
    for name, flaw in (REFUSALS | flaws | {"a generator without `draw`": no_draw}).items():
        yield name, partial(_keygen, flaw=flaw)


def secret_key(caller: Caller) -> Region:
    """Any key. Its seed has the name of key generation's, so that the two share their values."""
    rest = caller.scheme.secret_key_bytes - SEED_BYTES
    cells = caller.symbols.input(("seed", SEED_BYTES), ("sk", rest))
    return caller.process.region("`secret_key`", cells)


def assume_not_blank(caller: Caller, sk: Cells) -> None:
    blank = caller.specification.value(caller.scheme, "blank", sk)
    caller.path.facts[cell_of(blank)] = False


def checks_blank_keys(scheme: Scheme) -> bool:
    """Whether the proof follows a key with a blank seed. Rainbow's check of one is too long."""
    return len(scheme.oil) == 1 or scheme.seeded_secret_key


def _is_bad(caller: Caller, sk: Cells, how: str) -> bool:
    """Whether a key is "refused" or "damaged". For one that is only seeds, both mean blank."""
    scheme, specification = caller.scheme, caller.specification
    stored = checks_blank_keys(scheme) and not scheme.seeded_secret_key
    return specification.holds(force(specification.value(scheme, how if stored else "blank", sk)))


def _check_key(caller: Caller) -> None:
    key = secret_key(caller)
    caller.warm()
    status = caller.call("oilproof_check_secret_key", caller.config(), key.base, key.size)
    damaged = _is_bad(caller, caller.bytes_value(key.cells), "damaged")
    caller.require_status(status, Status.BAD_KEY if damaged else Status.OK)


def message_in(caller: Caller, form: str, signature: Region) -> Message:
    """A message in one of the forms that the header allows."""
    if form == "empty":
        return Message((0, 0, 0), Text(np.empty(0, np.int64)))
    if form == "in place":
        elements = caller.symbols.to_elements(signature.cells[1:-1])
        return Message((signature.base + 1, signature.size - 2, 0), Text(elements))
    return caller.message(streamed=form == "streamed")


def require_signature(
    caller: Caller, status: int, signature: Region, message: Message, refused: Status = Status.OK
) -> None:
    """After a failure there are zeros, except where the message lies."""
    failure = caller.process.failure or refused
    due = None if failure else caller.finished()
    caller.require_status(status, failure or (Status.SIGNING_FAILED if due is None else Status.OK))
    if isinstance(due, np.ndarray):
        return caller.require(signature, due, "the Cryptol's")
    kept = message.text.elements if message.members[0] == signature.base + 1 else None
    due = 0 if kept is None else np.pad(kept, caller.symbols.per_byte)
    caller.require(signature, due, "zero, or the message")


def _sign(caller: Caller, depth: int = 0, form: str = "", flaw: Flaw | None = None) -> None:
    scheme = caller.scheme
    signature, key = caller.output("signature", scheme.signature_bytes), secret_key(caller)
    message, sk = message_in(caller, form, signature), caller.bytes_value(key.cells)
    arguments = {
        "config": caller.config(depth),
        "signature": signature.base,
        "message": caller.struct("`message`", *message.members),
        "secret_key": key.base,
        "key_length": key.size,
        "random": 0 if form == "streamed" else caller.generator(),
    }
    if form or not checks_blank_keys(scheme):
        assume_not_blank(caller, sk)
    if form or flaw:
        caller.warm()
    if flaw:
        return refuse(caller, "oilproof_sign", arguments, [signature], flaw)
    # In Rainbow's format a message has one signature, which is that of elimination.
    solver = 0 if scheme.format == "rainbow" else depth
    given = (ANY_LENGTH, solver, solver, sk, message.text, *drawn(caller, "sign"))
    caller.expected = partial(caller.signed, "sign", *given)
    status = caller.call("oilproof_sign", *arguments.values(), faults=True)
    refused = not caller.process.failure and _is_bad(caller, sk, "refused")
    require_signature(caller, status, signature, message, Status.BAD_KEY if refused else Status.OK)
    if not status:
        require_draws(caller, goals.draws(scheme, "sign"), form != "streamed")
        caller.subject.statics = caller.process.memory.statics.copy()


def sign(scheme: Scheme) -> Iterator[Case]:
    for depth, solver in enumerate(scheme.solvers):
        yield f"a first call with the solver {solver}", partial(_sign, depth=depth)
    yield "a streamed message and the system's generator", partial(_sign, form="streamed")
    yield "an empty message without bytes", partial(_sign, form="empty")
    yield "a signature over its message", partial(_sign, form="in place")
    if checks_blank_keys(scheme):
        yield "a check of the key", _check_key
    flaws = {
        "no signature": null("signature"),
        "no key": null("secret_key"),
        "a key of another length": wrong_key_length,
        "a generator without `draw`": no_draw,
    }
    for name, flaw in (REFUSALS | MESSAGE_FLAWS | flaws).items():
        yield name, partial(_sign, flaw=flaw)
