"""The examples in the attacks' modules and pages, and the pages' agreement with the code."""

import doctest
import re
import shlex
import shutil
from functools import partial
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

import pytest

from oilproof import attacks
from oilproof.attacks import counts, weak_page
from oilproof.attacks import page as writer
from oilproof.attacks.claims.catalogue import claims
from oilproof.parameters import find

DOCS = Path(__file__).parents[2] / "docs"


def test_doctests(lab):
    modules = walk_packages(attacks.__path__, "oilproof.attacks.")
    results = [doctest.testmod(import_module(module.name)) for module in modules]
    for page in ("attacks.md", "weak-vinegar.md"):
        results.append(doctest.testfile(str(DOCS / page), module_relative=False))
        assert results[-1].attempted
    assert not any(result.failed for result in results)


@pytest.mark.parametrize("page", ["attacks.md", "theorems.md", "weak-vinegar.md"])
def test_commands(cli, page, tmp_path, monkeypatch):
    """A comment "status 1" gives a command's status, which is otherwise 0."""
    monkeypatch.chdir(tmp_path)
    script = "".join(re.findall(r"```sh\n(.*?)```", (DOCS / page).read_text(), re.S))
    lines = [line for line in script.splitlines() if line.startswith("oilproof ")]
    assert lines
    for line in lines:
        command, _, output = line.partition(" > ")
        outcome = cli(*shlex.split(command, comments=True)[1:])
        assert outcome.status == ("status 1" in line), line
        if output:
            Path(output).write_text(outcome.out)


def test_the_page_gives_each_verdict_and_a_reason_for_each_correction():
    page = (DOCS / "theorems.md").read_text()
    rows = re.findall(r"^\| `([a-z0-9-]+)` \| (.*?) \|.*\| ([a-z ]+) \|$", page, re.M)
    assert rows == [(claim.id, claim.source, claim.documented) for claim in claims()]
    explained = " ".join(re.findall(r"^\*\*(.*?)\*\*", page, re.M))
    assert all(f"`{claim.id}`" in explained for claim in claims() if claim.correction)


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """A copy of the page, whose writer runs on toys."""
    monkeypatch.setattr(writer, "OF_THE_PAPERS", ["toy-uov", "toy-circulant"])
    monkeypatch.setattr(writer, "OTHERS", ["toy-mqsign-lr"])
    monkeypatch.setattr(writer, "AUDITED", ["toy-mqsign-lr", "toy-rainbow"])
    monkeypatch.setattr(writer, "AUDITED_SIGNATURES", 5)
    return Path(shutil.copy(DOCS / "attacks.md", tmp_path))


def test_the_writer_fills_the_page(copy):
    assert writer.main([str(copy)]) == 0
    shape = re.sub(r"\d+\.\d+", "T", copy.read_text())
    assert "| `toy-mqsign-lr` | equivalent | 2: T | 1: T | 1: T |  |  |  |\n" in shape
    assert re.search(r"`toy-circulant` \| affine \| \d+: T \| \d+: T \|  \| 0: T ", shape)
    assert "| `toy-mqsign-lr` | Every pair of 5 | T |" in shape
    assert "| `toy-rainbow` | One group of" in shape and "| `uov-slk-I`" not in shape


def test_an_attack_that_fails_gives_no_table(copy, monkeypatch, capsys):
    monkeypatch.setattr(writer, "demonstrate", partial(writer.demonstrate, count=1))
    assert writer.main([str(copy)]) == 2
    assert "reuse failed on toy-uov" in capsys.readouterr().err
    assert copy.read_text() == (DOCS / "attacks.md").read_text()


def test_the_page_of_weak_vinegar_is_written_and_current(tmp_path, monkeypatch):
    page = Path(shutil.copy(DOCS / "weak-vinegar.md", tmp_path))
    assert weak_page.needs_table() in page.read_text()
    for name, value in (("SETS", ["toy-mqsign-lr"]), ("TIMED", "toy-mqsign-lr"), ("COUNTS", [50])):
        monkeypatch.setattr(weak_page, name, value)
    assert writer.main([str(page)], weak_page.tables) == 0
    assert re.search(r"^\| `toy-mqsign-lr`( \| \d+: \d+\.\d){6} \|$", page.read_text(), re.M)


def test_the_table_has_todays_sets_and_counts():
    page = (DOCS / "attacks.md").read_text()
    rows = re.findall(r"^\| `(\S+)` \| (equivalent|affine) \| (.*) \|$", page, re.M)
    assert {name for name, _, _ in rows} == {*writer.OF_THE_PAPERS, *writer.OTHERS}
    for name, form, cells in rows:
        for way, cell in zip(writer.COLUMNS.values(), cells.split(" | "), strict=True):
            assert not cell or cell.startswith(f"{counts.needed(find(name), *way, form)}: ")
