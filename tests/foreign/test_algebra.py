"""Seeded programs on bytes: each form that a proof gives a cell has the value of the program."""

from functools import cache, reduce
from operator import xor
from random import Random

import numpy as np
import pytest

from oilproof.proofs.binary import tables
from oilproof.proofs.binary.values import IS_ZERO, Stop, shifted, unary
from oilproof.proofs.foreign import expressions, polynomials
from oilproof.proofs.foreign.field import field
from oilproof.proofs.foreign.lifting import Lifter
from oilproof.proofs.foreign.store import Store

LANES, INPUTS = 3, 3


def program(rng, store, data):
    """Rows of cells, each with its bytes. A scalar is one byte of a row, in each lane."""
    f = store.field
    product = tables.entries(f.product)
    inverse = unary(lambda a: f.inverses[a % f.order])
    rows = [(store.atoms(k, LANES).tolist(), list(data[k])) for k in range(INPUTS)]
    for _ in range(10):
        (a, x), (b, y), (c, z) = (rng.choice(rows) for _ in range(3))
        k, table = rng.randrange(LANES), rng.choice((shifted(-4), shifted(4), inverse, IS_ZERO))
        mask = store.apply(IS_ZERO, c[k])
        steps = [
            (store.xor, xor),
            (
                lambda p, _, s=c[k]: store.product(f.product, s, p),
                lambda p, _, s=z[k]: product[256 * s + p],
            ),
            (lambda p, _, t=table: store.apply(t, p), lambda p, _, t=table: t[p]),
            (lambda p, q, m=mask: store.choose(m, p, q), lambda p, q, s=z[k]: q if s else p),
            (lambda p, _, m=mask: store.conjoin(p, m), lambda p, _, s=z[k]: 0 if s else p),
        ]
        on_cells, on_bytes = rng.choices(steps, (3, 3, 2, 1, 1))[0]
        rows.append((list(map(on_cells, a, b)), list(map(on_bytes, x, y))))
    return rows[INPUTS:]


@pytest.mark.parametrize("name", ["gf16", "gf256"])
@pytest.mark.parametrize("seeds", [6, pytest.param(400, marks=pytest.mark.sweep)])
def test_each_form_has_the_value_of_the_program(name, seeds):
    f, lifted = field(name), 0
    for seed in range(seeds):
        rng, store = Random(seed), Store(f)
        data = [
            [rng.choice((0, 16, 1, *rng.randbytes(5))) for _ in range(LANES)] for _ in range(INPUTS)
        ]
        inputs = {store.atom(k): data[k] for k in range(INPUTS)}

        def element(byte, k):
            return byte >> f.bits * k & f.order - 1

        def product(values):
            return reduce(lambda a, b: f.rows[a][b], values, 1)

        def variable(label, lane, store=store, inputs=inputs):
            cell, k, moving = label
            return element(store.value(cell + lane * moving, inputs, {}), k)

        @cache
        def node_value(ring, node, lane, variable=variable):
            if node < 256:
                return node
            kind, label, _ = next(key for key, each in ring._nodes.items() if each == node)
            values = [node_value(ring, each, lane) for each in ring.operands[node]]  # noqa: B023
            if kind == expressions.VARIABLE:
                return variable(label, lane)
            if kind == expressions.FUNCTION:
                return label[values[0]]
            return reduce(xor, values) if kind == expressions.SUM else product([label, *values])

        @cache
        def polynomial_value(ring, terms, lane, variable=variable):
            labels, total = [None, *ring.variables], 0
            for term in np.frombuffer(terms, np.int64).tolist():
                own = filter(None, (labels[term >> at & 2**18 - 1] for at in (8, 26, 44)))
                values = [
                    variable(v, lane) if len(v) == 3 else v[0][polynomial_value(ring, v[1], lane)]  # noqa: B023
                    for v in own
                ]
                total ^= product([term & 255, *values])
            return total

        rings = {
            expressions.Expressions(f): node_value,
            polynomials.Polynomials(f): polynomial_value,
        }
        for cells, values in program(rng, store, data):
            for cell, value in zip(cells, values, strict=True):
                assert (
                    store.value(cell, inputs, {})
                    == store.value(store.spread(cell), inputs, {})
                    == value
                )
            # What is found at the first lane holds at each one whose cell is just moved along.
            lanes = [k for k in range(LANES) if cells[k] == cells[0] + k * (cells[0] > 255)]
            for ring, value_of in rings.items():
                for k in range(len(f.places)):
                    try:
                        form = Lifter(store, ring).element(cells[0], k, True)
                    except Stop:
                        continue
                    lifted += 1
                    for lane in lanes:
                        assert value_of(ring, form, lane) == element(values[lane], k), seed
    assert lifted > 12 * seeds


@pytest.mark.parametrize("name", ["gf16", "gf256"])
def test_brackets_do_not_matter_but_factors_and_lanes_do(name):
    store = Store(field(name))
    (s, t), a, b = store.atoms("s", 2).tolist(), store.atoms("a", 4), store.atoms("b", 4)

    def scaled(scalar, row):
        return store.matrix(np.array([row])).combine(np.array([scalar]))

    both = store.matrix(np.array([a, b]))
    nested = scaled(s, both.combine(np.array([t, s])))
    flat = both.combine(np.concatenate([scaled(t, [s]), scaled(s, [s])]))
    assert (nested != flat).all() and polynomials.difference(store, nested, flat) is None
    other = both.combine(np.concatenate([scaled(t, [s]), scaled(t, [t])]))
    assert polynomials.difference(store, nested, other) == (0, "")
    # At most the first lane is equal: on one side a moves with the lanes, and on the other b.
    assert polynomials.difference(store, scaled(int(b[0]), a), scaled(int(a[0]), b))[0] <= 1


def test_nested_linear_tables_are_spread_once_each():
    """Each step uses the last twice, so without a memory this would take 2^60 steps."""
    store = Store(field("gf256"))
    cell, inputs = store.atom("a"), {store.atom("a"): [7], store.atom("b"): range(100, 160)}
    for other in store.atoms("b", 60).tolist():
        halves = (
            store.apply(shifted(by), store.xor(cell, add)) for by, add in ((1, other), (-1, 0))
        )
        cell = store.total([*halves, other])
    assert store.value(store.spread(cell), inputs, {}) == store.value(cell, inputs, {})
