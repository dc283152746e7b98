"""Hypothesis: the C and Sage agree, with every solver, and on keys that are partly zero."""

import pytest

from oilproof import native
from oilproof.backends import BACKENDS
from oilproof.equivalence import implementation
from oilproof.equivalence.cases import cases
from oilproof.equivalence.properties import Agreement
from oilproof.parameters import find, schemes
from oilproof.vectors.runner import Runner

TOYS = [scheme.name for scheme in schemes() if scheme.status == "toy"]
REAL = ["uov-r3-Ip-pkc", "uov-slk-I", "rainbow-I-circumzenithal", "mqsign-rr-1", "circulant-80"]


@pytest.mark.parametrize(
    "backend",
    [
        pytest.param(row.name, marks=[] if row.features else [pytest.mark.sweep])
        for row in BACKENDS.values()
    ],
)
@pytest.mark.parametrize("name", [*TOYS, *(pytest.param(n, marks=pytest.mark.sweep) for n in REAL)])
def test_the_c_agrees_with_sage(name, backend):
    if backend not in native.backends():
        pytest.skip(f"this CPU cannot run {backend}")
    scheme = find(name)
    runner = Runner(implementation(scheme, backend), implementation(scheme, "sage"))
    strategy = cases(scheme, scheme.solvers, precompute=True, keys=2, crafted=name in TOYS)
    ran = []
    Agreement(runner, strategy, 30, backend.encode()).explore(ran.append)
    assert {outcome.status for case in ran for outcome in case} == {"passed"} and len(ran) >= 20
