"""A cell has the value of the sums and products that made it, and brackets do not change it."""

from functools import cache, reduce
from operator import xor
from random import Random

import numpy as np
import pytest

from oilproof.cryptol import Session
from oilproof.proofs import model
from oilproof.proofs.binary import graph, marked, meaning
from oilproof.proofs.binary.values import Stop
from oilproof.proofs.model import evaluation
from oilproof.proofs.model.polynomials import Store


@cache
def times(a, b):
    return b and (a * (b & 1)) ^ times(a << 1 ^ 0x11B * (a >> 7), b >> 1)


def total(values):
    return reduce(xor, values, 0)


@pytest.mark.parametrize("seed", range(150))
def test_a_cell_keeps_its_value(seed):
    rng, store, known = Random(seed), Store(), {0: 0, 1: 1}
    width = rng.randint(1, 4)

    def value(cell):
        if cell not in known:
            _, scalars, factors = (each.tolist() for each in store.terms(np.array([cell])))
            terms = zip(scalars, factors, strict=True)
            known[cell] = total(times(value(s) if s else 1, value(f)) for s, f in terms)
        return known[cell]

    rows = [np.zeros(width, np.int64), np.eye(width, dtype=np.int64)[rng.randrange(width)]]
    for name in range(6):
        word = store.atoms(name, width + 2, is_input=name < 4 + seed % 3)
        known |= {cell: rng.randrange(256) for cell in word.tolist()}
        rows += [word[:width], word[2:], word[::-1][:width]]
    for _ in range(14):
        chosen = rng.choices(rows[-8:] + rows, k=rng.randint(1, 4))
        scalars = [int(rng.choice(rng.choice(rows))) for _ in chosen]
        if rng.random() < 0.3:
            scalars, row = [1] * len(chosen), store.add(chosen)
        else:
            row = store.matrix(np.array(chosen)).combine(np.array(scalars))
        for cell, column in zip(row.tolist(), np.array(chosen).T.tolist(), strict=True):
            due = total(times(value(s), value(c)) for s, c in zip(scalars, column, strict=True))
            # A sum with a constant in it is a new atom.
            if cell > 1 and store.terms(np.array([cell]))[2].tolist() == [cell]:
                known.setdefault(cell, due)
            assert value(cell) == due
        rows.append(row)


def test_brackets_do_not_matter_but_the_order_of_matrices_does():
    store = Store()
    a, b, c = (store.atoms(name, 9, is_input=True).reshape(3, 3) for name in "abc")

    def product(left, right):
        return np.array([store.matrix(left).combine(column) for column in right])

    assert np.array_equal(product(product(a, b), c), product(a, product(b, c)))
    assert not np.array_equal(product(a, b), product(b, a))


_MARKERS = """module Markers where
import Marked as K
import Products
import model::links::Products

mul : [{bits}] -> [{bits}] -> [{bits}]
mul s b = take (K::mul (zero # s) (b # zero))

agree : ([2][6][24], [3][7 * {bits}]) -> Bit
agree (rest, vectors) = marked`{{{bits}}} matrices vectors == plain mul matrices vectors
  where matrices = [A # [zero] | A <- rest]

differ : ([1][2][24], [1][2 * {bits}]) -> Bit
differ (A, x) = marked`{{{bits}}} A x == plain mul (map reverse A) x
"""


@pytest.mark.parametrize("bits", [4, 8])
def test_the_marker_is_the_plain_product(bits):
    with (
        marked.copy(bits, model.ROOT) as folder,
        Session("Markers", _MARKERS.format(bits=bits), folder) as session,
    ):
        agree, differ = (graph.read(graph.written(session, name)) for name in ("agree", "differ"))
    evaluation.require(meaning.simplified(agree), bits)
    with pytest.raises(Stop):
        evaluation.require(meaning.simplified(differ), bits)
