"""The cases in which `oilproof_pool_fill` and `oilproof_pool_sign` are proved.

A token is no value of the Cryptol. It is right if the signature that spends it is, so each case of
either function fills a pool and empties it. `oilproof_pool_new_unchecked` has made the pool.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from oilproof.parameters import SEED_BYTES, Scheme
from oilproof.proofs.binary.values import Cells, Stop
from oilproof.proofs.whole.caller import LONGEST, Caller, Message, NewPool, Subject
from oilproof.proofs.whole.evaluator import ANY_LENGTH
from oilproof.proofs.whole.flaws import MESSAGE_FLAWS, Case, Flaw, no_draw, null, refuse
from oilproof.proofs.whole.paths import Amount, Path
from oilproof.proofs.whole.process import Status
from oilproof.proofs.whole.residue import may_be_secret
from oilproof.proofs.whole.signing import (
    assume_not_blank,
    message_in,
    require_draws,
    require_signature,
    secret_key,
)
from oilproof.proofs.whole.system import Wiping

CAPACITY = 3


def _new(subject: Subject, depth: int, wiping: Wiping) -> NewPool:
    """The counter is the one word that has gone from 0 to 1 once a token is made and spent.

    The systems that wipe nothing also stand for those without our own keystream.
    """
    caller = Caller(subject, Path())
    caller.system.wiping, caller.keystream.is_own = wiping, wiping == Wiping.KNOWN
    key, out = secret_key(caller), caller.process.region("`pool`", np.zeros(8, np.int64), True, 8)
    sk, memory = caller.bytes_value(key.cells), caller.process.memory
    assume_not_blank(caller, sk)
    given = (out.base, caller.config(depth), CAPACITY, key.base, key.size)
    caller.require_status(caller.call("oilproof_pool_new_unchecked", *given, keeps=True), Status.OK)
    address = caller.process.concrete(memory.read(out.base, 8), "a pool")
    caller.system.require_private()
    heap = [
        (how, replace(region, cells=region.cells.copy()))
        for how, region in caller.system.heap.values()
    ]
    statics, signature = (
        memory.statics.copy(),
        caller.output("signature", caller.scheme.signature_bytes),
    )
    caller.require_status(
        caller.call("oilproof_pool_fill", address, 1, caller.generator()), Status.OK
    )
    message = caller.struct("`message`", *caller.message().members)
    caller.require_status(
        caller.call("oilproof_pool_sign", address, signature.base, message), Status.OK
    )
    counters = [
        region.base + int(at)
        for _, region in heap
        for at in np.flatnonzero(
            (region.cells == 0) & (caller.system.heap[region.base][1].cells == 1)
        )
    ]
    if len(counters) != 1:
        raise Stop("a pool does not count the tokens that it has made")
    subject.statics = memory.statics.copy()
    return NewPool(address, heap, caller.system.wiped, statics, sk, *counters)


class _Pool:
    """A pool that is empty, and has made any number of tokens before."""

    def __init__(self, caller: Caller, made: NewPool, depth: int) -> None:
        self._caller, self._made, self._depth, self.address = caller, made, depth, made.address
        process = caller.process
        for release, region in made.heap:
            copy = process.region(region.name, region.cells.copy(), True, region.alignment)
            caller.system.adopt(release, copy)
        process.memory.statics[:], caller.system.wiped = made.statics, made.wiped
        self.first = caller.path.unknown("tokens made", 0, LONGEST)
        process.memory.write(made.counter, process.value_of(self.first), 8)

    def signature(self, token: int, message: Message) -> Cells | None:
        """The Cryptol's, from the token that this path made at this place."""
        caller, symbols = self._caller, self._caller.symbols
        number: Amount = self.first + token
        word: Cells | int = 0
        if caller.path.positive(number):
            word = symbols.unknown(number, 8).reshape(8, -1)[::-1].ravel()
            caller.path.facts[symbols.equal(word, symbols.constant(0, 64))] = False
        r = caller.bytes_value(caller.system.random(token * SEED_BYTES, SEED_BYTES))
        # Elimination has the last word on layer 2.
        return caller.signed(
            "pool", ANY_LENGTH, self._depth, 0, self._made.sk, message.text, word, r
        )

    def require_count(self, due: int) -> None:
        """So many tokens are ready. An empty pool holds no secret but its key."""
        caller = self._caller
        if caller.process.run("oilproof_pool_count", self.address) != due or caller.system.locks:
            raise Stop(f"the pool does not hold {due} tokens")
        for _, new in self._made.heap:
            cells = caller.process.regions[new.base].cells
            changed = cells != new.cells
            if (changed & may_be_secret(new.cells)).any():
                raise Stop("the pool's key is changed")
            if not due and may_be_secret(cells[changed]).any():
                raise Stop("a token is not wiped")


def _start(caller: Caller, depth: int, wiping: Wiping = Wiping.KNOWN) -> _Pool:
    """`_new` may run the machine, so the path starts after it."""
    if (made := caller.subject.pools.get((depth, wiping))) is None:
        made = caller.subject.pools[depth, wiping] = _new(caller.subject, depth, wiping)
        caller.restart()
    return _Pool(caller, made, depth)


def _spend(caller: Caller, pool: _Pool, token: int, form: str = "", faults: bool = False) -> None:
    signature = caller.output("signature", caller.scheme.signature_bytes)
    message = message_in(caller, form, signature)
    caller.expected = partial(pool.signature, token, message)
    given = (pool.address, signature.base, caller.struct("`message`", *message.members))
    require_signature(
        caller, caller.call("oilproof_pool_sign", *given, faults=faults), signature, message
    )


def _one_token(caller: Caller, tested: str, depth: int = 0, form: str = "") -> None:
    pool = _start(caller, depth)
    if form:
        caller.warm()
    caller.expected = partial(pool.signature, 0, caller.message())
    random = 0 if form == "streamed" else caller.generator()
    status = caller.call("oilproof_pool_fill", pool.address, 1, random, faults=tested == "fill")
    exhausted = not caller.process.failure and caller.path.loops == [None]
    if exhausted and caller.finished() is not None:
        raise Stop("the code gives up while the Cryptol has a token")
    caller.require_status(
        status, caller.process.failure or (Status.SIGNING_FAILED if exhausted else Status.OK)
    )
    pool.require_count(int(not status))
    if not status:
        require_draws(caller, [SEED_BYTES], bool(random))
        # The other function's cases take the other ways through this one.
        with caller.path.usual(tested == "fill"):
            _spend(caller, pool, 0, form, faults=tested == "sign")
        pool.require_count(0)


def _many_tokens(caller: Caller, wiping: Wiping) -> None:
    """The last token that was made is spent first, and a full pool takes no more."""
    pool = _start(caller, 0, wiping)
    caller.path.positive(pool.first)
    with caller.path.usual():
        for count, due in ((0, 0), (2, 2), (CAPACITY, CAPACITY), (1, CAPACITY)):
            status = caller.call("oilproof_pool_fill", pool.address, count, caller.generator())
            caller.require_status(status, Status.OK)
            pool.require_count(due)
        require_draws(caller, [SEED_BYTES] * CAPACITY, True)
        for token in reversed(range(CAPACITY)):
            _spend(caller, pool, token)
            pool.require_count(token)
        caller.call("oilproof_pool_free", pool.address, keeps=True)
    if caller.system.heap:
        raise Stop("oilproof_pool_free keeps memory")


def _forked(caller: Caller, arguments: dict[str, int]) -> Status:
    """A child that is wiped may have its parent's number. No handler of a fork has run."""
    caller.system.pid += not caller.system.wiped
    for base in caller.system.wiped:
        caller.process.regions[base].cells[:] = 0
    return Status.POOL_FORKED


def _empty(caller: Caller, arguments: dict[str, int]) -> Status:
    return Status.POOL_EMPTY


def _refuse(caller: Caller, tested: str, flaw: Flaw, wiping: Wiping = Wiping.KNOWN) -> None:
    pool = _start(caller, 0, wiping)
    caller.warm()
    if tested == "fill":
        arguments = {"pool": pool.address, "count": 1, "random": caller.generator()}
        refuse(caller, "oilproof_pool_fill", arguments, [], flaw)
        return require_draws(caller, [], True)
    if flaw != _empty:
        with caller.path.usual():
            caller.call("oilproof_pool_fill", pool.address, 1, caller.generator())
    signature = caller.output("signature", caller.scheme.signature_bytes)
    message = caller.struct("`message`", *caller.message().members)
    arguments = {"pool": pool.address, "signature": signature.base, "message": message}
    refuse(caller, "oilproof_pool_sign", arguments, [signature] * (flaw != _NO_POOL), flaw)


_NO_POOL = null("pool")


def _cases(
    scheme: Scheme, tested: str, forms: dict[str, str], flaws: dict[str, Flaw]
) -> Iterator[Case]:
    for depth, solver in enumerate(scheme.solvers):
        yield f"one token with the solver {solver}", partial(_one_token, tested=tested, depth=depth)
    for form, name in forms.items():
        yield name, partial(_one_token, tested=tested, form=form)
    for wiping in Wiping:
        system = f"a system that {wiping.value} MADV_WIPEONFORK"
        yield f"{CAPACITY} tokens on {system}", partial(_many_tokens, wiping=wiping)
        yield f"a child on {system}", partial(_refuse, tested=tested, flaw=_forked, wiping=wiping)
    for name, flaw in ({"no pool": _NO_POOL} | flaws).items():
        yield name, partial(_refuse, tested=tested, flaw=flaw)


def pool_fill(scheme: Scheme) -> Iterator[Case]:
    forms = {"streamed": "the system's generator"}
    return _cases(scheme, "fill", forms, {"a generator without `draw`": no_draw})


def pool_sign(scheme: Scheme) -> Iterator[Case]:
    forms = {
        "streamed": "a streamed message",
        "empty": "an empty message without bytes",
        "in place": "a signature over its message",
    }
    flaws = MESSAGE_FLAWS | {"no signature": null("signature"), "an empty pool": _empty}
    return _cases(scheme, "sign", forms, flaws)
