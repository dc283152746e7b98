"""The cases that prove NIST's three functions of a set to be its operations, as docs/nist.md says.

The operation is a stand-in here, which checks what it is given and may have any result.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from oilproof.native.generate import identifier
from oilproof.proofs.binary.machine import NO_VALUE
from oilproof.proofs.binary.memory import WORD, Region, Value
from oilproof.proofs.binary.values import UNDEFINED, Cells, Stop
from oilproof.proofs.whole import goals
from oilproof.proofs.whole.caller import Caller
from oilproof.proofs.whole.flaws import Case
from oilproof.proofs.whole.process import Process, Status

LENGTHS = (0, 1, 33)
_FAILED = WORD >> 32


def _require(holds: bool, what: str) -> None:
    if not holds:
        raise Stop(f"NIST's interface does not hand on {what}")


def _call(caller: Caller, name: str, operation: str, own: Callable[[], None], *given: int) -> bool:
    """Whether the operation has succeeded. `own` takes its arguments after the configuration."""
    process, results = caller.process, []

    def stand_in(_: Process) -> Value:
        config = process.memory.view(process.argument(0), 16)
        _require(np.array_equal(config, process.words(caller.subject.address, 0)), "its set")
        own()
        # The first path takes each status, and the others one failure.
        failures = 1 if any(process.path.place()) else len(Status) - 1
        way = process.path.choose(*["the operation fails"] * failures)
        results.append(way)
        return (way, 0, 0, 0, *NO_VALUE[4:])

    process.stand_ins[f"oilproof_{operation}"] = process.hook(stand_in)
    caller.system.keeps_secrets = False
    result = caller.call(f"{identifier(caller.scheme)}_crypto_{name}", *given)
    _require(len(results) == 1 and result == _FAILED * bool(results[0]), "0, or -1 for a failure")
    return not result


def _generator(caller: Caller, operation: str, varied: bool = True) -> Callable[[Value], None]:
    """Gives the check of an operation's generator. If `varied`, a path links `randombytes`."""
    process, memory = caller.process, caller.process.memory
    linked, failed = varied and process.path.choose("the program has `randombytes`"), []

    def randombytes(_: Process) -> Value:
        length = process.number(1)
        memory.view(process.argument(0), length, True)[:] = caller.system.random(0, length)
        return 0

    def getrandom(_: Process) -> int:
        length = process.number(1)
        memory.view(process.argument(0), length, True)[:] = process.secret(length)
        return length

    def publish(_: Process) -> int:
        failed.append(process.path.choose("the draw is judged to have failed"))
        return failed[-1]

    address = process.function("randombytes", randombytes) * linked
    for at, target in process.image.pointers.items():
        if target == "randombytes":
            memory.library.cells[at : at + 8] = process.words(address)
    process.provide({"getrandom": getrandom})
    process.stand_ins["oilproof_publish"] = process.hook(publish)
    outputs = [caller.output(f"draw {n}", n) for n in set(goals.draws(caller.scheme, operation))]

    def check(random: Value) -> None:
        _require(bool(random) == bool(linked), "`randombytes` just if the program has it")
        for out in outputs * linked:
            pointer = process.concrete(random, "a generator")
            draw, state = memory.read(pointer, 8), memory.read(pointer + 8, 8)
            arguments = [state, out.base, out.size]
            result = process.call_back(process.concrete(draw, "`draw`"), arguments, 0)
            _require(memory.split(result, 4) == (failed.pop(), 0, 0, 0), "its verdict on a draw")
            _require(np.array_equal(out.cells, caller.system.random(0, out.size)), "the draw")

    return check


def _keypair(caller: Caller) -> None:
    process, random = caller.process, _generator(caller, "keygen")
    keys = [process.handles(name, 1) for name in ("`pk`", "`sk`")]

    def keygen() -> None:
        _require([process.argument(1), process.argument(2)] == keys, "the keys")
        random(process.argument(3))

    _call(caller, "sign_keypair", "keygen", keygen, *keys)


def _buffers(caller: Caller, length: int, out_length: int, in_place: bool) -> tuple[Region, Region]:
    """An input of so many bytes, and the output. In place they are the start of one buffer."""
    if in_place:
        return (both := caller.output("sm", max(length, out_length))), both
    given = caller.process.region("the input", caller.symbols.fresh("the input", length))
    caller.process.apart.append((given.base, length))
    return given, caller.output("the output", out_length)


def _require_message(process: Process, index: int, given: Region, length: int) -> None:
    message = process.memory.view(process.argument(index), 24)
    _require(np.array_equal(message, process.words(given.base, length, 0)), "the message")


def _require_output(
    caller: Caller, out: Region, count: Region, due: Cells, length: int, succeeded: bool
) -> None:
    _require(caller.process.memory.read(count.base, 8) == length * succeeded, "the length")
    _require(np.array_equal(out.cells, due), "its output" if succeeded else "zeros on a failure")


def _sign(caller: Caller, length: int, in_place: bool) -> None:
    process, scheme, random = caller.process, caller.scheme, _generator(caller, "sign", length == 1)
    total, sk = length + scheme.signature_bytes, process.handles("`sk`", 1)
    m, sm = _buffers(caller, length, total, in_place)
    count = process.region("`smlen`", np.full(8, UNDEFINED), True, 8)
    text, signature = m.cells[:length].copy(), caller.symbols.fresh("made", total - length)

    def sign() -> None:
        _require_message(process, 2, m, length)
        _require(np.array_equal(m.cells[:length], text), "the message")
        _require((process.argument(3), process.number(4)) == (sk, scheme.secret_key_bytes), "`sk`")
        process.memory.view(process.argument(1), len(signature), True)[:] = signature
        random(process.argument(5))

    done = _call(caller, "sign", "sign", sign, sm.base, count.base, m.base, length, sk)
    due = np.concatenate([text * (done or in_place), signature * done])
    _require_output(caller, sm, count, due, total, done)


def _open(caller: Caller, length: int, in_place: bool) -> None:
    process, scheme = caller.process, caller.scheme
    total, pk = length + scheme.signature_bytes, process.handles("`pk`", 1)
    sm, m = _buffers(caller, total, length, in_place)
    count, signed = process.region("`mlen`", np.full(8, UNDEFINED), True, 8), sm.cells.copy()

    def verify() -> None:
        _require_message(process, 1, sm, length)
        rest = [sm.base + length, total - length, pk, scheme.public_key_bytes]
        _require(list(map(process.argument, range(2, 6))) == rest, "the signature and `pk`")
        _require(np.array_equal(sm.cells, signed), "the signed message")

    done = _call(caller, "sign_open", "verify", verify, m.base, count.base, sm.base, total, pk)
    _require_output(caller, m, count, signed if in_place else signed[:length] * done, length, done)


def _too_short(caller: Caller) -> None:
    process, caller.system.keeps_secrets = caller.process, False
    length = process.path.unknown("a short length", 0, caller.scheme.signature_bytes - 1)
    m, sm, pk = (process.handles(name, 1) for name in ("`m`", "`sm`", "`pk`"))
    count = process.region("`mlen`", np.full(8, UNDEFINED), True, 8)
    symbol = f"{identifier(caller.scheme)}_crypto_sign_open"
    result = caller.call(symbol, m, count.base, sm, process.value_of(length), pk)
    _require(result == _FAILED and not count.cells.any(), "-1 and the length 0")


def cases(operation: str) -> Iterator[Case]:
    if operation == "keygen":
        yield "crypto_sign_keypair", _keypair
    if operation == "verify":
        yield "crypto_sign_open of less than a signature", _too_short
    wrappers = {"sign": ("crypto_sign", _sign), "verify": ("crypto_sign_open", _open)}
    if operation in wrappers:
        name, case = wrappers[operation]
        for length in LENGTHS:
            yield f"{name} of {length} bytes", partial(case, length=length, in_place=False)
            yield f"{name} of {length} bytes in place", partial(case, length=length, in_place=True)
