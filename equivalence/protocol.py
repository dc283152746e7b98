"""The serving side of the JSON-lines protocol of docs/compare.md, for an adapter in Python."""

import json
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from oilproof.errors import OilproofError, SigningFailed
from oilproof.secret_keys import CraftedKey
from oilproof.vectors.interface import Implementation, Split, offered

VERSION = 1

_Served = TypeVar("_Served", bound=Implementation)


def serve(
    factory: Callable[[str], _Served],
    solvers: Sequence[str] = ("gauss",),
    precompute: bool = False,
    prepare: Callable[[_Served, dict[str, Any]], None] = lambda impl, request: None,
) -> None:
    """Answer requests until standard input ends. `factory` takes the name of the set.

    `prepare` sees each request first, for keys beyond those of the protocol.
    """
    # Whatever the implementation prints must not be taken for an answer.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    def send(answer: dict[str, Any]) -> None:
        print(json.dumps(answer), file=answers, flush=True)

    def rng(length: int) -> bytes:
        send({"random": length})
        return bytes.fromhex(json.loads(sys.stdin.readline())["bytes"])

    try:
        impl = factory(json.loads(sys.stdin.readline())["scheme"])
    except OilproofError as error:
        send({"error": str(error)})
        return
    offers = {"operations": offered(impl), "solvers": list(solvers), "precompute": precompute}
    send({"protocol": VERSION, **offers})
    held: dict[str, bytes] = {}
    while line := sys.stdin.readline():
        request = json.loads(line)
        held |= {k: bytes.fromhex(request[k]) for k in ("pk", "sk", "msg", "sig") if k in request}
        prepare(impl, request)
        try:
            if request["op"] == "keygen":
                pk, sk = impl.keygen(rng)
                send({"pk": pk.hex(), "sk": sk.hex()})
            elif request["op"] == "sign":
                how = {name: request[name] for name in ("solver", "precompute") if name in request}
                # The harness changes some keys on purpose.
                sk = CraftedKey(held["sk"])
                send({"sig": impl.sign(sk, held["msg"], rng, **how).hex()})
            else:
                send({"valid": impl.verify(held["pk"], held["msg"], held["sig"])})
        except SigningFailed:
            send({"sig": None})
        except OilproofError as error:
            send({"error": str(error), "split": isinstance(error, Split)})
