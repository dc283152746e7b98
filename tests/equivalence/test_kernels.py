"""Sage, Cryptol and each back end give the same results on every kernel."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oilproof.equivalence import kernel_cases as cases
from oilproof.equivalence import kernel_sage
from oilproof.equivalence.kernels import dissenters
from oilproof.parameters import find, schemes
from oilproof.proofs.contracts import KERNELS, contract, contracts
from oilproof.spec.formats.fields import codec

BINARY = [kernel for kernel in KERNELS if not kernel.startswith("gf31")]
SOLVERS = ("solve", "invert", "factor")

# A share of the profile's examples: each takes Cryptol about 50 ms.
FEW = settings(max_examples=settings().max_examples // 12)


def first_contract(kernel, names=("uov-r2-Ip-pkc-skc", "rainbow-I-classic", "mqsign-lr-1")):
    """The first instance of a kernel in these sets, or else in any."""
    listed = (claim for name in (*names, *schemes()) for claim in contracts([name], ["avx2"]))
    return next(claim for claim in listed if claim.kernel == kernel)


def others(kernel, backends):
    """What is held to a kernel's Cryptol: each back end, and its twin in Sage if it has one."""
    return ["sage"] * (kernel in kernel_sage.KERNELS) + list(backends)


def test_each_twin_in_sage_is_of_a_kernel():
    assert set(kernel_sage.KERNELS) <= set(BINARY)


@pytest.mark.parametrize("kernel", BINARY)
@FEW
@given(data=st.data(), placements=cases.placements)
def test_small_and_awkward_sizes(cryptol, native, backends, kernel, data, placements):
    call = data.draw(cases.small_contracts(kernel).flatmap(cases.calls))
    assert dissenters(call, cryptol, native, others(kernel, backends), placements) == []


# `test_every_contract_of_level_one` has the other kernels.
@pytest.mark.parametrize("kernel", ["solve", "complete", "public_map"])
def test_one_real_size(cryptol, native, backends, kernel):
    call = cases.build(first_contract(kernel), seed=1)
    assert dissenters(call, cryptol, native, others(kernel, backends)) == []


@pytest.mark.parametrize("kernel", [k for k in BINARY if k != "expand_rotations"])
def test_contracts_hold_for_bytes_that_are_no_element(cryptol, native, backends, kernel):
    """The provers take every byte as an input, even where GF(16) leaves half of it unused."""
    claim = first_contract(kernel, ["toy-rainbow", "uov-r2-Is-pkc-skc"])
    if kernel in ("derive", "substitute_public"):
        small = dict(first=6, second=4, vinegar=6, oil1=4)
        claim = contract(kernel, "avx2", {k: small.get(k, value) for k, value in claim.sizes})
    call = cases.build(claim, seed=2, stray_bits=True)
    assert dissenters(call, cryptol, native, backends) == []


@pytest.mark.parametrize("depth", [0, pytest.param(1, marks=pytest.mark.sweep), 2])
@pytest.mark.parametrize("matrix", cases.MATRICES)
def test_every_hard_matrix_in_every_solver(cryptol, native, backends, matrix, depth):
    """A side of 20 is beyond pivot windows of 8 and 16 rows."""
    for kernel, field in zip(SOLVERS, ("gf256", "gf16", "gf256-tower"), strict=True):
        claim = contract(kernel, "avx2", dict(side=20, lead=0, depth=depth), field)
        call = cases.build(claim, seed=3, matrix=matrix)
        assert dissenters(call, cryptol, native, ["sage", *backends]) == []


@pytest.mark.parametrize(
    ("matrix", "ranks"),
    [
        ("anti-diagonal", (20, 0, 0)),
        ("every pivot in the last row", (20, 9, 4)),
        ("both halves anti-diagonal", (20, 10, 0)),
        ("rank one short", (19, 10, 5)),
        ("singular half", (20, 9, 5)),
        ("singular quarter", (20, 10, 4)),
    ],
)
def test_the_hard_matrices_are_what_they_say(matrix, ranks):
    random = np.random.default_rng(3).integers(256, size=(20, 20), dtype=np.uint8)
    L = codec("gf256").matrix(cases.MATRICES[matrix](random))
    assert tuple(L[:side, :side].rank() for side in (20, 10, 5)) == ranks


@pytest.mark.parametrize("kernel", BINARY)
def test_every_offset_and_both_guard_pages(native, backends, kernel):
    claim = first_contract(kernel)
    inputs = cases.build(claim, seed=4).inputs
    for backend in backends:
        call = cases.KernelCall(contract(kernel, backend, dict(claim.sizes), claim.field), inputs)
        expected = native(call, ["end"])
        for offset in range(32):
            assert native(call, [offset, (offset + 13) % 32]) == expected


@pytest.mark.sweep
@pytest.mark.parametrize("name", [s.name for s in schemes() if s.level <= 1 and s.q % 2 == 0])
def test_every_contract_of_level_one(cryptol, native, backends, name, seen=set()):  # noqa: B006
    for claim in contracts([find(name)], ["avx2"]):
        if claim.name not in seen:
            call = cases.build(claim, seed=5)
            held = others(claim.kernel, backends)
            assert dissenters(call, cryptol, native, held) == [], claim.name
            seen.add(claim.name)
