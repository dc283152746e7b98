"""An expression and its normal form have the same value, and equal sums have one cell."""

from functools import reduce
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oilproof.proofs.binary import rows, tables, vector
from oilproof.proofs.binary.terms import Store
from oilproof.proofs.binary.values import (
    IS_ZERO,
    SIGN,
    UNDEFINED,
    binary,
    disjoin,
    shift,
    shifted,
    unary,
)

UNARY = [
    IS_ZERO,
    SIGN,
    shifted(4),
    shifted(-4),
    unary(lambda a: a & 15),
    unary(lambda a: a * a + 7),
]
TIMES, PLUS = binary(np.multiply), binary(np.add)
BYTES = st.sampled_from([0, 0, 0, 1, 15, 16, 255]) | st.integers(0, 255)
INPUTS = st.lists(BYTES, min_size=12, max_size=12)


def start(inputs):
    """A store, the values of its inputs, and two rows of six cells."""
    store = Store()
    cells = store.atoms("a", 6).tolist() + store.atoms("b", 6).tolist()
    return store, dict(zip(cells, inputs, strict=True)), cells


def grow(rng, store, pairs, steps):
    """Adds (cell, value) pairs, each made from earlier ones by some rule."""
    for _ in range(steps):
        (a, x), (b, y), table = rng.choice(pairs), rng.choice(pairs[-8:]), rng.choice(UNARY)
        pairs.append(
            rng.choice(
                [
                    lambda a, x, b, y, t: (store.xor(a, b), x ^ y),
                    lambda a, x, b, y, t: (store.conjoin(a, b), x & y),
                    lambda a, x, b, y, t: (disjoin(store, a, b), x | y),
                    lambda a, x, b, y, t: (store.apply(t, b), t[y]),
                    lambda a, x, b, y, t: (store.apply(IS_ZERO, a), IS_ZERO[x]),
                    lambda a, x, b, y, t: (store.pair(TIMES, a, b), x * y % 256),
                    lambda a, x, b, y, t: (store.pair(PLUS, a, b), (x + y) % 256),
                    lambda a, x, b, y, t: (shift(store, [a, b], -4)[0], (x >> 4 | y << 4) % 256),
                ]
            )(a, x, b, y, table)
        )
    return pairs


@settings(max_examples=200)
@given(INPUTS, st.integers(0, 2**32))
def test_each_rule_keeps_the_value(value, inputs, seed):
    store, known, _ = start(inputs)
    pairs = grow(Random(seed), store, [(0, 0), (255, 255), (15, 15), *known.items()], 60)
    assert [value(store, cell, known) for cell, _ in pairs] == [byte for _, byte in pairs]


@given(INPUTS, st.integers(0, 2**32))
def test_rows_keep_the_value_in_every_lane(value, inputs, seed):
    (store, known, cells), rng = start(inputs), Random(seed)
    others = [cell for cell, _ in grow(rng, store, [(0, 0), (3, 3), *known.items()], 10)]
    product = rows.Product(store, tables.number(TIMES))

    def values(array):
        return np.reshape(
            [value(store, cell, known) for cell in array.ravel().tolist()], array.shape
        )

    pool = [np.array(cells[k : k + 4]) for k in (0, 1, 2, 4, 6, 8)] + [np.full(4, 0), np.full(4, 9)]
    pool.append(np.array(rng.choices(others, k=4)))
    for _ in range(6):
        outs, matrix = (np.array(rng.choices(pool, k=k)) for k in (2, rng.randint(3, 4)))
        scalars = np.reshape(rng.choices(others, k=2 * len(matrix)), (2, -1))
        sums = rows.Matrix(product, matrix).combine(outs, scalars)
        products = values(scalars)[:, :, None] * values(matrix) % 256
        assert (values(sums) == values(outs) ^ np.bitwise_xor.reduce(products, axis=1)).all()
        total = rows.add(store, list(matrix))
        assert (values(total) == np.bitwise_xor.reduce(values(matrix))).all()
        mask = np.array([store.apply(rng.choice(UNARY), cell) for cell in outs[0].tolist()])
        masked = value(store, rows.Mask(store, mask).sum(sums[0]), known)
        assert masked == np.bitwise_xor.reduce(values(mask) & values(sums[0]))
        pool += [*sums, total]


@given(INPUTS, st.integers(0, 2**32))
def test_a_sum_of_two_products_keeps_its_value(value, inputs, seed):
    (store, known, cells), rng = start(inputs), Random(seed)
    others = [cell for cell, _ in grow(rng, store, [(0, 0), (3, 3), *known.items()], 10)]
    matrix, (out, *scalars) = (
        np.reshape(cells[:8:2], (2, 2))[:, :1] + [0, 1],
        rng.choices(others, k=3),
    )
    product = rows.Product(store, tables.number(TIMES))
    (sums,) = rows.Matrix(product, matrix).combine(np.array([[out, 0]]), np.array(scalars))
    a, b = (value(store, scalar, known) for scalar in scalars)
    due = [(a * inputs[k] % 256) ^ (b * inputs[4 + k] % 256) for k in (0, 1)]
    due[0] ^= value(store, out, known)
    assert [value(store, cell, known) for cell in sums.tolist()] == due


@given(INPUTS, BYTES)
def test_sums_that_share_their_bytes_come_apart_in_every_lane(value, inputs, constant):
    store, known, cells = start(inputs)
    low, high = binary(lambda a, b: a * b & 15), binary(lambda a, b: a * b << 4)
    for lane in range(3):
        lows = [store.pair(low, cells[k], cells[6 + k + lane]) for k in (0, 1)]
        highs = [store.pair(high, cells[k], cells[6 + k + lane]) for k in (2, 3)]
        both = store.total([constant, *lows, *highs])
        assert store.conjoin(both, 15) == store.total([constant & 15, *lows])
        for table in UNARY:
            assert value(store, store.apply(table, both), known) == table[value(store, both, known)]


@given(INPUTS, st.integers(0, 2**32))
def test_a_table_of_two_unknown_bytes_is_the_sum_of_two(value, inputs, seed):
    (store, known, cells), rng = start(inputs), Random(seed)
    key = [
        store.total([rng.getrandbits(8), *(store.apply(rng.choice(UNARY), c) for c in cells[:2])])
        for _ in range(16)
    ]
    found = store.lookup(vector._shuffle_tables, key, cells[2:])
    due = [value(store, key[index % 16], known) * (index < 128) for index in inputs[2:]]
    assert [value(store, cell, known) for cell in found] == due


@given(st.permutations(range(12)))
def test_order_and_chunking_of_a_sum_do_not_matter(order):
    store = Store()
    scalars, matrix = store.atoms("s", 12), store.atoms("m", 60).reshape(12, 5)
    product, out = rows.Product(store, tables.number(TIMES)), store.atoms("out", 5)[None]
    (whole,) = rows.Matrix(product, matrix).combine(out, scalars)
    for lane, cell in enumerate(whole):
        terms = [store.pair(TIMES, int(scalars[k]), int(matrix[k, lane])) for k in order]
        assert reduce(store.xor, terms, int(out[0, lane])) == cell
        assert reduce(store.xor, terms[1:], int(out[0, lane])) != cell


@pytest.mark.parametrize("count", [1, 2])
def test_a_named_step_of_elimination_depends_on_every_operand(count):
    store = Store()
    product, other = rows.Product(store, tables.number(TIMES)), store.atom("other")

    def step(cells):
        matrix = rows.Matrix(product, cells[3 + count :].reshape(count, 3))
        return matrix.combine(cells[None, :3], cells[3 : 3 + count])[0]

    size = 3 + 4 * count
    cells = store.atoms("x", 2 * size)[::2]
    changed = [np.where(np.arange(size) == k, other, cells) for k in range(size)]
    assert len({cell for each in (cells, cells, *changed) for cell in step(each)}) == 3 * (size + 1)


def test_masks_exclude_only_the_bytes_that_they_ask_to_be_zero():
    store = Store()
    a, b, c = store.atoms("x", 3).tolist()
    no_a, no_b = store.apply(IS_ZERO, a), store.apply(IS_ZERO, b)
    first_two, third = store.xor(a, store.conjoin(no_a, b)), store.conjoin(no_a, no_b)
    assert store.conjoin(first_two, store.conjoin(third, c)) == 0
    for other in (store.conjoin(no_a, c), store.conjoin(no_b, c), store.pair(PLUS, third, c)):
        assert store.conjoin(first_two, other) != 0
    assert store.conjoin(store.xor(first_two, 1), store.conjoin(third, c)) != 0
    assert store.conjoin(first_two, store.xor(store.conjoin(third, c), 1)) != 0


def test_an_undefined_byte_never_cancels():
    store = Store()
    assert store.xor(UNDEFINED, UNDEFINED) == UNDEFINED
    assert store.conjoin(UNDEFINED, store.atom("a")) == store.apply(IS_ZERO, UNDEFINED) == UNDEFINED
    assert store.conjoin(UNDEFINED, 0) == 0
