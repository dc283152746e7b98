"""A stranger's library of right and wrong functions, and the verdict on a contract for it."""

import subprocess
from pathlib import Path

import pytest

from oilproof.parameters import find
from oilproof.proofs.binary.image import Image
from oilproof.proofs.foreign import prover, reading
from oilproof.proofs.foreign.specification import specification


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    """compiled(source, compiler, flags...) gives a library, linked in the usual way."""

    def run(source, *command):
        target = tmp_path_factory.mktemp("library") / "stranger.so"
        subprocess.run([*command, "-mavx2", "-fPIC", "-shared", source, "-o", target], check=True)
        return target

    return run


@pytest.fixture(scope="session")
def cases(compiled):
    return compiled(Path(__file__).with_name("cases.c"), "gcc", "-O1", "-w")


@pytest.fixture(scope="session")
def image(cases):
    return Image(cases)


@pytest.fixture
def verdict(image, tmp_path):
    """verdict(text) proves the one function whose entry is this text, and more may follow it."""

    def run(text, name="uov-r2-Ip-classic"):
        (path := tmp_path / "own.toml").write_text(f'[[function]]\nname = "own"\n{text}')
        contracts = reading.read(path, find(name), image.symbols)
        found = prover.prove(
            image, specification(find(name)), *contracts.functions, contracts.products
        )
        found.said = "\n".join(found.faults)
        return found

    return run
