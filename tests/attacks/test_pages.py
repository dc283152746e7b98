"""The examples in the attacks' modules and pages, and the pages' agreement with the code."""

import doctest
import re
import shlex
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

import pytest

from oilproof import attacks
from oilproof.attacks.claims.catalogue import claims

DOCS = Path(__file__).parents[2] / "docs"


def test_doctests(lab):
    modules = walk_packages(attacks.__path__, "oilproof.attacks.")
    results = [doctest.testmod(import_module(module.name)) for module in modules]
    results.append(doctest.testfile(str(DOCS / "attacks.md"), module_relative=False))
    assert results[-1].attempted and not any(result.failed for result in results)


@pytest.mark.parametrize("page", ["attacks.md", "theorems.md"])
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
