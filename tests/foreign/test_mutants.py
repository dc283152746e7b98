"""Each vector instruction that the proofs of a library run is changed in turn.

A change is refused, or else `compare` finds nothing. `make prove-mutants` names the library.
"""

import os
import time
from functools import cache
from pathlib import Path
from random import Random

import iced_x86 as iced
import pytest

from oilproof.parameters import find
from oilproof.proofs.binary.image import Image
from oilproof.proofs.foreign import evidence, machine, prover, reading, tasks
from oilproof.proofs.foreign.specification import specification
from oilproof.proofs.workers import without_collector

pytestmark = pytest.mark.sweep

SET, LIBRARY, CONTRACTS = (os.environ.get(f"MUTANTS_{k}") for k in ("SET", "LIBRARY", "CONTRACTS"))
SHARES = 2


def vector_operands(instruction):
    registers = map(instruction.op_register, range(instruction.op_count))
    return [k for k, each in enumerate(registers) if iced.RegisterExt.is_vector_register(each)]


def changed(rng, instruction):
    """The bytes of the instruction with another vector register, or else of no instruction."""
    other, k = instruction.copy(), rng.choice(vector_operands(instruction))
    number = iced.RegisterExt.number(register := other.op_register(k))
    other.set_op_register(k, register - number + (number ^ rng.randrange(1, 8)))
    encoder = iced.Encoder(64)
    encoder.encode(other, instruction.ip)
    code = bytes(encoder.take_buffer())
    return (
        code if len(code) == instruction.len and rng.random() < 0.7 else b"\x90" * instruction.len
    )


@pytest.mark.parametrize("share", range(SHARES))
def test_a_change_that_compare_sees_is_refused(share, cli, monkeypatch, tmp_path):
    if not (SET and LIBRARY and CONTRACTS):
        pytest.skip("it needs someone else's library: see `make prove-mutants`")
    image, scheme, ran = Image(Path(LIBRARY).absolute()), find(SET), set()
    contracts = tasks.read(reading.locate(CONTRACTS), [scheme], image)[scheme]
    cryptol, compile_block, terms = specification(scheme), machine.Machine._compile, {}

    def term(contract, result, write=cryptol.term):
        if (key := (contract.name, result)) not in terms:
            terms[key] = write(contract, result)
        return terms[key]

    def record(self, at):
        block = compile_block(self, at)
        ran.update(address for address, _ in block)
        return block

    def proved(library, contract):
        with without_collector():
            return prover.prove(library, cryptol, contract, contracts.products).status == "proved"

    def mutant(changes):
        data = bytearray(image.path.read_bytes())
        for at, code in changes.items():
            assert data[at] == image.cells[at], "the code is not mapped at its offset"
            data[at : at + len(code)] = code
        (path := tmp_path / "mutant.so").unlink(missing_ok=True)
        path.write_bytes(data)
        return path

    def findings(path):
        options = "--stage", "suite", "--stage", "exchange", "--out", tmp_path / "findings"
        outcome = cli("compare", SET, "--with", path, *options)
        assert outcome.status in (0, 1), outcome.err
        return [
            line for line in outcome.out.splitlines() if "finding" in line.lower()
        ], outcome.status

    monkeypatch.setattr(cryptol, "term", term)
    monkeypatch.setattr(machine.Machine, "_compile", record, raising=False)
    monkeypatch.setattr(evidence.Witness, "_replay", lambda *_: 0)
    covering = []
    for contract in contracts.functions:
        ran, start = set(), time.perf_counter()
        if all(c.symbol in image.symbols for c in contract.calls) and proved(image, contract):
            covering.append((time.perf_counter() - start, contract, ran))
    ran, decode = set(), cache(image.decode)
    covering.sort(key=lambda each: each[0])
    covered = set().union(*(own for _, _, own in covering))
    places, before = (
        [at for at in sorted(covered) if vector_operands(decode(at))],
        findings(image.path),
    )

    # What the proofs do not run of their functions, `compare` does not run either.
    unused = {}
    for name, at in {image.function(at) for at in covered}:
        while name and image.function(at)[0] == name:
            if at not in covered and vector_operands(decode(at)):
                unused[at] = b"\xcc" * decode(at).len
            at = decode(at).next_ip
    assert findings(mutant(unused)) == before

    refused = 0
    for at in places[share::SHARES]:
        path = mutant({at: changed(Random(at), decode(at))})
        if all(proved(Image(path), contract) for _, contract, own in covering if at in own):
            assert findings(path) == before, image.describe(at)
        else:
            refused += 1
    print(f"{refused} of {len(places[share::SHARES])} changes refused; {len(unused)} never run")
    assert refused > len(places) // SHARES // 2
