"""Tests that run SAW are skipped on a machine without it, and no test meets the user's cache."""

import shutil

import pytest

from oilproof import tools
from oilproof.proofs.saw.bitcode import SOURCES


@pytest.fixture
def saw():
    if not (found := tools.find("saw")):
        pytest.skip("SAW is not installed: make saw-install")
    return found


@pytest.fixture(autouse=True)
def _own_cache(saw_cache):
    pass


@pytest.fixture
def changed(tmp_path):
    """Gives a copy of the C in which one text has become another."""

    def copy(file, right, wrong):
        left_out = shutil.ignore_patterns("build", "lib")
        folder = shutil.copytree(SOURCES, tmp_path / "impl", ignore=left_out)
        text = (folder / file).read_text()
        assert text.count(right) == 1
        (folder / file).write_text(text.replace(right, wrong))
        return folder

    return copy
