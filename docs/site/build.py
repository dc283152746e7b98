"""build.py OUT KATEX [SET]... makes the static site in OUT, with a proof report of those sets.

The tracked files are copied as they lie, so the links between them hold. The pages that are made
here are put beside them, and Sphinx does the rest.
"""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import jupytext
import proof_page

from oilproof import tools
from oilproof.cli.options import experiment_seed
from oilproof.drbg import Drbg
from oilproof.parameters import schemes
from oilproof.teaching import page
from oilproof.teaching.explain import explain

ROOT = Path(__file__).parents[2]
EXPLAINED = [*(each.name for each in schemes() if each.status == "toy"), "uov-r3-Ip-pkc"]


def copy_checkout(source: Path) -> None:
    listed = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, source / name)
    (source / "README.md").rename(source / "index.md")
    for path in (source / "docs").glob("*.md"):
        text = path.read_text(encoding="utf-8").replace("](../README.md", "](../index.md")
        path.write_text(text, encoding="utf-8")


def lesson_page(name: str) -> str:
    """What `oilproof explain NAME --html` shows, under headings that Sphinx knows of."""
    lesson = explain(name, Drbg(experiment_seed(None, 0)[0]))
    if not lesson.holds:
        sys.exit(f"a check of `oilproof explain {name}` fails")
    parts = [f"# {lesson.title}", f"From `oilproof explain {name}`.", page.legend()]
    for number, step in enumerate(lesson.steps, 1):
        parts += [f"## {number}. {step.title}", *map(page.element, step.items)]
    return "\n\n".join(parts) + "\n"


def menu(caption: str, pages: Iterable[str]) -> str:
    return f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n" + "\n".join(pages) + "\n```\n"


def write_pages(source: Path, sets: list[str]) -> None:
    notebooks = sorted((source / "teaching" / "notebooks").glob("*.md"))
    for path in notebooks:
        jupytext.write(jupytext.read(path), path, fmt="md:myst")
    (source / "explain").mkdir()
    for name in EXPLAINED:
        (source / "explain" / f"{name}.md").write_text(lesson_page(name), encoding="utf-8")
    (source / "report.md").write_text(proof_page.page(sets), encoding="utf-8")

    # The README's table of the manual is the one list of its pages.
    text = (source / "index.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (.*?) \| (\[.*)", text.partition("## The manual")[2], re.MULTILINE)
    text += menu("Proofs", ["report"])
    text += menu("Notebooks", (f"teaching/notebooks/{path.stem}" for path in notebooks))
    text += menu("Step by step", (f"explain/{name}" for name in EXPLAINED))
    text += "".join(menu(aim, re.findall(r"\]\((.*?)\.md\)", links)) for aim, links in rows)
    (source / "index.md").write_text(text, encoding="utf-8")


def build(out: Path, katex: Path, sets: list[str]) -> int:
    """A site that fails to build leaves the last one as it was."""
    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out.parent.absolute()) as scratch:
        source, made = Path(scratch, "source"), Path(scratch, "site")
        copy_checkout(source)
        settings = source / "docs" / "site"
        shutil.copytree(katex, settings / "static" / "katex")
        (settings / "static" / "lesson.css").write_text(page.ELEMENT_STYLE)
        write_pages(source, sets)
        # A warning is an error, so no link of the manual is broken.
        sphinx = [sys.executable, "-m", "sphinx", "-q", "-W", "-d", f"{scratch}/trees"]
        plain = os.environ | {"IPYTHONDIR": f"{scratch}/ipython"}
        if subprocess.run([*sphinx, "-c", settings, source, made], env=plain).returncode:
            return 1
        shutil.rmtree(out, ignore_errors=True)
        made.rename(out)
    print(f"Open {out / 'index.html'}")
    return 0


if __name__ == "__main__":
    sys.exit(tools.exit_status(lambda: build(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])))
