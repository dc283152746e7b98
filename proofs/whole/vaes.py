"""Proves our own AES, in impl/vaes, against `AES_Cipher` of the Cryptol.

The round keys that the code makes, and the models of the rounds, give that cipher on any block.
The keystream puts each counter through those rounds in turn, whatever a round is.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np

from oilproof.backends import BACKENDS
from oilproof.cryptol import Session
from oilproof.proofs.binary import aes, export, meaning, rows, tables, x86
from oilproof.proofs.binary.depth import Depth
from oilproof.proofs.binary.graph import Graph
from oilproof.proofs.binary.image import Image
from oilproof.proofs.binary.machine import Machine, evex
from oilproof.proofs.binary.memory import Region
from oilproof.proofs.binary.terms import Store
from oilproof.proofs.binary.values import UNDEFINED, Cells, Stop, add_words, choose
from oilproof.proofs.binary.vector import Row, by_lane, groups, joined, model
from oilproof.proofs.contracts.layout import rows as part
from oilproof.proofs.whole.symbols import BLOCK

SCHEDULE = "oilproof_vaes_schedule"

# The bytes of the key for each number of rounds.
KEY_BYTES = {10: 16, 14: 32}

# The most stack that either function may touch.
STACK_BYTES = 2048

# The last byte of the counter wraps at most once in a run.
LONGEST_RUN = 256 * BLOCK

# Whether it is the last round, the state and the round key.
Round = Callable[[bool, Row, Row], Row]


def keystream_symbol(bits: int) -> str:
    return f"oilproof_vaes_keystream_{bits}"


def _cipher(store: Store, take_round: Round, schedule: Cells, block: Row) -> Row:
    first, *keys = groups(schedule.tolist(), BLOCK)
    state = list(map(store.xor, block, first))
    for index, key in enumerate(keys, 1):
        state = take_round(index == len(keys), state, key)
    return state


def _call(
    machine: Machine,
    symbol: str,
    bits: Sequence[int],
    numbers: Sequence[int],
    buffers: dict[str, tuple[Cells, bool]],
) -> frozenset[str]:
    """Runs a function for the back ends of these widths. A flag says if it may write a buffer."""
    base = machine.memory.base
    regions = [Region(f"`{name}`", base(name), *buffer) for name, buffer in buffers.items()]
    machine.depth = Depth()
    machine.call(symbol, [*numbers, *(region.base for region in regions)], regions)
    for name, backend in BACKENDS.items():
        if backend.vector_bits in bits:
            x86.check_features(machine, name, ("aes", "vaes"))
    if machine.depth.bytes > STACK_BYTES:
        raise Stop(f"{symbol} uses more stack than its callers allow")
    return frozenset(machine.functions())


@cache
def _specified(key_bytes: int) -> Graph:
    """The Cryptol's cipher, with a marker for the S-box."""
    with Session("Primitives::AES") as session:
        if session.value("map AES_SBox [0 .. 255]") != aes.SBOX:
            raise Stop("the Cryptol's S-box is not that of the instructions")
        arguments = {"key": part("key", key_bytes, 1), "block": part("block", BLOCK, 1)}
        body = f"AES_Cipher`{{{key_bytes // BLOCK}}} (\\x -> x + x) key block"
        return meaning.simplified(export.term(session, arguments, [f"[{BLOCK}][8]"], body))


class _WithSBox(meaning.Evaluation):
    def _opaque(self, word: Cells) -> Cells:
        return np.array([self._store.apply(aes.SBOX, word.item())])


def prove_schedule(image: Image, rounds: int) -> frozenset[str]:
    """Gives the functions that ran."""
    store = Store()
    key, block = store.atoms("key", KEY_BYTES[rounds]), store.atoms("block", BLOCK)
    schedule = np.full((rounds + 1) * BLOCK, UNDEFINED)
    buffers = {"schedule": (schedule, True), "key": (key, False)}
    ran = _call(x86.machine(image, store), SCHEDULE, (256, 512), [rounds], buffers)
    evaluation = _WithSBox(_specified(len(key)), rows.Product(store, tables.AND))
    due = np.concatenate(evaluation.run(list(np.concatenate([key, block])[:, None])))

    def take_round(last: bool, state: Row, round_key: Row) -> Row:
        return aes.take_round(last, store, state, round_key)

    if _cipher(store, take_round, schedule, block.tolist()) != due.tolist():
        raise Stop(f"{SCHEDULE} is not shown to make the keys of the Cryptol's {rounds} rounds")
    return ran


def _plus(store: Store, counter: Row, steps: int) -> Row:
    return add_words(store, counter[::-1], list(steps.to_bytes(BLOCK, "little")))[0][::-1]


def counters(store: Store, first: Row, count: int) -> list[Row]:
    """At most 256 counters in turn: the bytes before the last carry 1 once that has wrapped."""
    beyond, found = _plus(store, first, 256), []
    for steps in range(count):
        (low,), wrapped = add_words(store, first[-1:], [steps])
        stays = partial(choose, store, store.xor(wrapped, 255))
        found.append([*map(stays, first[:-1], beyond[:-1]), low])
    return found


def prove_keystream(image: Image, bits: int, rounds: int, length: int) -> frozenset[str]:
    """Gives the functions that ran."""
    store, symbol = Store(), keystream_symbol(bits)

    def take_round(last: bool, state: Row, key: Row) -> Row:
        if min(*state, *key) < 0:
            return [UNDEFINED] * BLOCK
        return list(range(first := store.atom((last, *state, *key)), first + BLOCK))

    models = {
        form: model(by_lane(lambda _, *rows, last=last: take_round(last, *rows)), 2)
        for name, last in (("vaesenc", False), ("vaesenclast", True))
        for form in (name, evex(name))
    }
    schedule, first = store.atoms("schedule", (rounds + 1) * BLOCK), store.atoms("counter", BLOCK)
    out, counter = np.full(length, UNDEFINED), first.copy()
    buffers = {"out": (out, True), "schedule": (schedule, False), "counter": (counter, True)}
    ran = _call(x86.machine(image, store, models), symbol, [bits], [rounds, length], buffers)
    each = counters(store, first.tolist(), length // BLOCK)
    if out.tolist() != joined([_cipher(store, take_round, schedule, block) for block in each]):
        raise Stop(f"{symbol} is not shown to encrypt each counter in turn, in {length} bytes")
    if counter.tolist() != _plus(store, first.tolist(), len(each)):
        raise Stop(f"{symbol} is not shown to move its counter past {length} bytes")
    return ran
