"""What the prover's tests share: builds of the library, and the value of a cell at given inputs."""

import shutil
import subprocess
import sys
from functools import cache, lru_cache, reduce
from pathlib import Path

import pytest

from oilproof import native
from oilproof.parameters import find
from oilproof.proofs.binary import counterexample, frames, tables
from oilproof.proofs.binary.export import specification
from oilproof.proofs.binary.image import Image
from oilproof.proofs.binary.prover import Prover
from oilproof.proofs.binary.terms import NO_SCALAR, fields
from oilproof.proofs.whole import prover as operations
from oilproof.proofs.whole.lemmas import Lemmas

IMPL = Path(__file__).parents[2] / "impl"


@pytest.fixture(scope="session")
def library():
    return native.library_path()


@pytest.fixture
def prove():
    """prove(path, contract) gives the verdict of a prover that has seen nothing else."""
    return lambda path, contract: Prover(Image(path), specification(contract.field)).prove(contract)


@pytest.fixture
def executed(library):
    """executed(contract) gives the addresses of the instructions that the kernel runs."""

    def run(contract):
        prover, addresses = Prover(Image(library), specification(contract.field)), set()
        (trial,) = counterexample.trials(contract, 1)
        contents = counterexample.contents(prover.specification, contract, trial)
        frames.run(prover.machine, contract, contents, watch=addresses.add)
        return sorted(addresses)

    return run


@pytest.fixture
def no_search(monkeypatch):
    """For tests that only ask whether a contract is proved."""
    monkeypatch.setattr(counterexample, "search", lambda *_: (False, "no search"))


@pytest.fixture
def assemble(tmp_path):
    """A library from assembly in Intel's syntax. `link` has the options of the linker."""

    def run(text, link="-Bsymbolic", name="code"):
        source, target = tmp_path / f"{name}.s", tmp_path / f"{name}.so"
        source.write_text(f'.intel_syntax noprefix\n{text}\n.section .note.GNU-stack,""\n')
        subprocess.run(
            ["gcc", "-shared", source, f"-Wl,{link}", "-o", target], check=True, cwd=tmp_path
        )
        return target

    return run


@pytest.fixture
def build(tmp_path, library):
    """The library from a copy of impl. An edit is (file, old, new); a setting is for make."""

    def run(*edits, **settings):
        left_out = ["__pycache__", "lib"] + ["build"] * bool(settings)
        copy = shutil.copytree(IMPL, tmp_path / "impl", ignore=shutil.ignore_patterns(*left_out))
        for name, old, new in edits:
            text = (copy / name).read_text()
            assert old in text, f"{name} no longer holds {old}"
            (copy / name).write_text(text.replace(old, new, 1))
        command = ["make", "-s", "-C", copy, f"PYTHON={sys.executable}", "lib/liboilproof.so"]
        subprocess.run(command + [f"{k}={v}" for k, v in settings.items()], check=True)
        return copy / "lib" / "liboilproof.so"

    return run


@pytest.fixture(scope="session")
def value():
    """value(store, cell, known) reads a normal form literally. `known` has the input atoms."""

    def run(store, cell, known):
        if cell in known:
            return known[cell]
        if len(flags := store.conjuncts(cell)) > 1:
            return reduce(int.__and__, (run(store, flag, known) for flag in flags))
        total, terms = store.parts(cell)
        for operand, scalar, table in map(fields, terms):
            high = 0 if scalar == NO_SCALAR else run(store, scalar, known)
            total ^= tables.entries(table)[256 * high + run(store, operand, known)]
        known[cell] = total
        return total

    return run


@pytest.fixture(scope="session")
def whole():
    """whole(path, set, operation) says why it is not proved, given its kernels. "" means it is."""
    provers = cache(lambda name: operations.Prover([find(name)]))
    lemmas = lru_cache(1)(lambda path: Lemmas(Image(path)))

    def run(path, name, operation):
        return provers(name).prove(lemmas(path), find(name), operation).failure

    return run
