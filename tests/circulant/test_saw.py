"""A real SAW proves the portable leaves over GF(31) that it has a script for, and no wrong one."""

import shutil

import pytest

from oilproof import tools
from oilproof.proofs.contracts import contract
from oilproof.proofs.saw import prover
from oilproof.proofs.saw.bitcode import SOURCES

pytestmark = [
    pytest.mark.sweep,
    pytest.mark.usefixtures("saw_cache"),
    pytest.mark.skipif(not tools.find("saw"), reason="SAW is not installed"),
]

LEAVES = [
    contract(kernel, "portable", sizes, "gf31")
    for kernel, sizes in [("gf31_unpack", [32]), ("gf31_vanishes", [7]), ("gf31_spread", [1, 3, 3])]
]

# One fault for each of LEAVES.
FAULTS = [
    ("portable.c", "carries & 32", "carries & 64"),
    ("portable.c", "i = 0; i < sizes->count", "i = 1; i < sizes->count"),
    ("gf31.h", "x * 67651", "x * 67650"),
]


def test_the_leaves_are_proved():
    assert [result.status for result in prover.prove(LEAVES)] == ["proved"] * 3


def test_wrong_leaves_are_not(tmp_path):
    copy = shutil.copytree(SOURCES, tmp_path / "c", ignore=shutil.ignore_patterns("build", "lib"))
    for name, right, wrong in FAULTS:
        path = copy / "circulant" / name
        assert path.read_text().count(right) == 1
        path.write_text(path.read_text().replace(right, wrong))
    results = prover.prove(LEAVES, sources=copy)
    assert len(results) == 3
    assert all(r.status != "proved" and "ounterexample" in r.detail for r in results), results
