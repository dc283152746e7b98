"""The prover's own reading of Cryptol gives what Cryptol gives, on each construct that it takes."""

from functools import reduce
from operator import xor
from random import Random

import numpy as np
import pytest

from oilproof.cryptol import Session
from oilproof.proofs.binary.values import Stop
from oilproof.proofs.whole import core
from oilproof.proofs.whole.evaluator import BIT, Program
from oilproof.proofs.whole.primitives import Primitives
from oilproof.proofs.whole.symbols import Symbols

# Each is a function of twelve bytes x, and gives twelve bytes.
MOVES = [
    "drop`{5} x # take`{5} x",
    "b # a where (a : [3][8]) # b = x",
    "reverse x",
    "join (transpose (split`{3} x))",
    "join (map reverse (split`{4} x))",
    "split (join (reverse (split`{6} (join x))))",
    "split (drop`{16} (join x) # 0x12ab)",
    "[x @ (i * 5 / 6) | i <- [0 : [8] .. 11]]",
    "[x @ (i - 1 + 252) | i <- take`{12} [5 : [8] ...]]",
    "[if i < 4 \\/ 10 <= i then a else zero | a <- x | i <- [0 : Integer .. 11]]",
    "[if i != 3 /\\ i <= 7 then a else 0xff | a <- x | i <- [0 : Integer .. 11]]",
    "if take`{6} x == drop`{6} x then x else reverse x",
    "if x != x then x else reverse x",
    "r.b # (r.a).1 # (r.a).0 where r = {a = splitAt`{2} (take`{7} x), b = drop`{7} x}",
    "take`{12} (drop`{7 %^ 4 + 7 /^ 4 + 7 % 4 + 7 / 4 + min 1 2 + width 4 + 2 ^^ 1 - 3} (x # x))",
]
SUMS = [
    "[a ^ b ^ x @ 3 | a <- x | b <- reverse x]",
    "x ^ (zero # take`{4} x)",
    "drop`{1} (scanl (^) 0 x)",
    "[foldl (^) a (take`{3} x) | a <- x]",
]
BODIES = MOVES + SUMS
REFUSED = [
    "take`{12} run where run = [x @ 0] # [a ^ b | a <- run | b <- x]",
    "[a + b | a <- x | b <- x]",
    "[a >> 1 | a <- x]",
    "[x @ 12 | _ <- x]",
]


@pytest.fixture(scope="module")
def session():
    lines = (f"f{k} : [12][8] -> [12][8]\nf{k} x = {f}" for k, f in enumerate(BODIES + REFUSED))
    with Session("Sample", "module Sample where\n" + "\n".join(lines)) as opened:
        yield opened, core.read(opened)


def evaluated(definitions, bits, index, data):
    symbols = Symbols(bits)
    primitives = Primitives(symbols, lambda number: (number, number))
    program = Program(definitions, {}, primitives.natives, bool, (), symbols.name)
    given = symbols.to_elements(np.array(list(data)))
    # The prover adds only unknowns, so a sum gets its data afterwards.
    unknown = symbols.unknown("x", 12) if index >= len(MOVES) else given
    known = dict(zip(unknown.tolist(), given.tolist(), strict=True))

    def value(cell):
        if cell < 256:
            return cell
        return reduce(xor, map(known.get, symbols.polynomials.terms(np.array([cell]))[2].tolist()))

    cells = primitives.array(program[f"f{index}"](unknown.reshape(12, -1)), (12, (8, BIT)))
    return bytes(symbols.to_bytes(np.array(list(map(value, cells.ravel().tolist())))).tolist())


@pytest.mark.parametrize("index", range(len(BODIES)))
def test_a_construct_has_cryptols_value(session, index):
    cryptol, definitions = session
    for data in (Random(index).randbytes(12), Random(index).randbytes(6) * 2):
        due = bytes.fromhex(cryptol.ask(f"join (f{index} (split 0x{data.hex()}))")[2:])
        assert [evaluated(definitions, bits, index, data) for bits in (4, 8)] == [due, due]


@pytest.mark.parametrize("index", range(len(REFUSED)))
def test_a_construct_without_a_model_gives_no_value(session, index):
    with pytest.raises((Stop, TypeError, RecursionError)):
        evaluated(session[1], 8, len(BODIES) + index, bytes(range(12)))
