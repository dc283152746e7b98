"""The README's commands run, its table of statuses is the parameter table's, and links resolve."""

import os
import re
import subprocess
import sys
from fnmatch import fnmatch
from pathlib import Path

import pytest

from oilproof.parameters import schemes

ROOT = Path(__file__).parents[2]
README = (ROOT / "README.md").read_text()
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_first_commands(tmp_path):
    (session,) = (b for b in re.findall(r"```sh\n(.*?)```", README, re.DOTALL) if "keygen" in b)
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    shown = subprocess.check_output(["sh", "-ec", session], cwd=tmp_path, env=env, text=True)
    assert "valid" in shown.splitlines()


def test_each_set_has_its_status():
    rows = re.findall(r"^\| (`.*`) \| ([a-z-]+) \|$", README, re.MULTILINE)
    for scheme in schemes():
        shown = [
            status
            for names, status in rows
            if any(fnmatch(scheme.name, pattern) for pattern in re.findall("`(.*?)`", names))
        ]
        assert shown == [scheme.status], scheme.name


def test_the_readme_links_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in README] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_targets_exist(page):
    text = page.read_text()
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", text, flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor
    rules = "".join(path.read_text() for path in [ROOT / "Makefile", *ROOT.glob("make/*.mk")])
    for target in re.findall(r"(?:`|^)make ([a-z][a-z-]*)(?=[` ]|$)", text, re.MULTILINE):
        assert re.search(rf"^{target}:", rules, re.MULTILINE), target


def test_the_readme_repeats_the_measured_headline():
    page = (ROOT / "docs" / "performance.md").read_text().partition("<!-- headline -->")[2]
    assert re.findall(r"\*\*[\d.]+ times\*\*", README) == re.findall(r"\*\*.*?\*\*", page)[:2]
