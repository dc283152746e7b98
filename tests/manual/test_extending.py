"""Each example of docs/extending.md touches only the files that the page names, and ends proved."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from oilproof import native
from oilproof.backends import BACKENDS
from oilproof.proofs.contracts import contracts
from oilproof.proofs.report import OPERATIONS

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "extending.md").read_text()
BUILT = (".*", "build", "lib", "__pycache__")

pytestmark = pytest.mark.sweep


def examples(heading):
    """The blocks of code in a section, by their language."""
    section = PAGE.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    return dict(re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL))


class Copy:
    """A copy of the checkout, which uses this environment's packages and tools."""

    def __init__(self, root):
        self.root = shutil.copytree(
            ROOT, root, symlinks=True, ignore=shutil.ignore_patterns(*BUILT)
        )
        self.original = self.sources()
        (root / ".tools").symlink_to(ROOT / ".tools")
        (root / ".venv").symlink_to(sys.prefix)

    def sources(self):
        paths = (path.relative_to(self.root) for path in self.root.rglob("*") if path.is_file())
        kept = (p for p in paths if not any(Path(part).match(b) for part in p.parts for b in BUILT))
        return {str(path): (self.root / path).read_bytes() for path in kept}

    def touched(self):
        return {name for name, _ in self.sources().items() ^ self.original.items()}

    def append(self, name, text):
        with (self.root / name).open("a") as file:
            file.write(text)

    def replace(self, name, old, new):
        text = (self.root / name).read_text()
        assert text.count(old) == 1
        (self.root / name).write_text(text.replace(old, new))

    def run(self, line, status=0):
        """What a line of the page prints. `make setup` only builds, as the packages are there."""
        program, *arguments = shlex.split(line.replace("make setup", "make library"))
        command = [sys.executable, "-m", Path(program).name] if "/" in program else [program]
        settings = {"PYTHONPATH": str(self.root / "src"), "MAKEFLAGS": ""}
        done = subprocess.run(
            [*command, *arguments],
            cwd=self.root,
            env=os.environ | settings,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stdout[-2000:] + done.stderr[-2000:]
        return done.stdout

    def prove(self, line, status=0):
        """The set, back end, kernel and status of each result."""
        report = json.loads(self.run(f"{line} --json", status))
        assert Path(report["library"]).is_relative_to(self.root)
        return [(r["scheme"], r["backend"], r["kernel"], r["status"]) for r in report["results"]]


@pytest.fixture
def copy(tmp_path):
    return Copy(tmp_path / "project")


def test_a_parameter_set_is_one_row(copy):
    given = examples("A parameter set")
    copy.append("spec/parameters.toml", "\n" + given["toml"])
    setup, prove, kat = given["sh"].splitlines()
    copy.run(setup)
    results = {(scheme, status) for scheme, _, _, status in copy.prove(prove)}
    assert results == {(name, "proved") for name in prove.split()[2:]}
    assert copy.run(kat) == copy.run(f"{kat} --impl sage") == copy.run(f"{kat} --impl cryptol")
    assert copy.touched() == {"spec/parameters.toml", "src/oilproof/parameters.toml"}


def test_a_back_end_is_one_row_and_one_folder(copy):
    if "avx2" not in native.backends():
        pytest.skip("the example needs AVX2")
    given = examples("A back end")
    copy.append("impl/backends.txt", given["text"])
    header = ".venv/bin/pytest tests/project/test_backends.py -k header_is_up_to_date"
    assert "run make backends" in copy.run(header, status=1)
    *building, prove, kat = given["sh"].splitlines()
    for line in building:
        copy.run(line)
    assert copy.touched() == {"impl/backends.txt", "impl/example/runs.c", "impl/include/oilproof.h"}
    assert (
        f"OILPROOF_EXAMPLE = {len(BACKENDS) + 1}"
        in copy.sources()["impl/include/oilproof.h"].decode()
    )
    kernels = [*(c.kernel for c in contracts(["toy-uov"], ["avx2"])), *OPERATIONS]
    listed = [("toy-uov", "example", kernel, "proved") for kernel in kernels]
    assert sorted(copy.prove(prove)) == sorted(listed)
    right = copy.run(kat.replace("example", "avx2"))
    assert copy.run(kat) == right
    copy.run(".venv/bin/pytest tests/project/test_backends.py tests/cryptol/test_contracts.py")

    # A fault in its own file shows in that back end alone, which the library now chooses.
    copy.replace("impl/example/runs.c", "i < width; i++)", "i < width - 1; i++)")
    copy.run("make setup")
    results = copy.prove(".venv/bin/oilproof prove toy-uov --kernel add", status=1)
    assert {(b, status) for _, b, _, status in results if status != "proved"} == {
        ("example", "refuted")
    }
    assert copy.run(kat.replace("example", "avx2")) == right
    copy.append("chosen.c", CHOSEN)
    objects = " ".join(str(path) for path in (copy.root / "impl" / "build").rglob("*.o"))
    copy.run(f"cc -Iimpl -Iimpl/include -Iimpl/build chosen.c {objects} -lcrypto -o chosen")
    assert subprocess.run([copy.root / "chosen"]).returncode == 0


CHOSEN = """
#include "schemes/scheme.h"
extern const op_kernels oilproof_example_kernels;
int main(void) {
    op_work work;
    op_begin(&work, &(oilproof_config){oilproof_find("toy-uov")}, NULL);
    return work.kernels != &oilproof_example_kernels;
}
"""


def test_a_kernel_is_its_c_its_cryptol_and_one_entry(copy):
    given = examples("A kernel")
    lines = given["diff"].splitlines(keepends=True)
    old = "".join(line[1:] for line in lines if not line.startswith("+"))
    copy.replace("impl/kernels/kernels.h", old, "".join(line[1:] for line in lines))
    copy.append("impl/kernels/accumulate.c", given["c"])
    copy.append("proofs/contracts/Maps.cry", "\n" + given["cryptol"])
    copy.append("proofs/contracts/maps.py", "\n\n" + given["python"])
    setup, prove, test = given["sh"].splitlines()
    copy.run(setup)
    assert set(copy.prove(prove)) == {
        (name, backend, "accumulate", "proved")
        for name in prove.split()[2:4]
        for backend in BACKENDS
    }
    assert re.search(r"\b3 passed", copy.run(test))
    copy.run(".venv/bin/pytest tests/cryptol/test_contracts.py")
    assert len(copy.touched()) == 4 and all(f"`{name}`" in PAGE for name in copy.touched())

    copy.replace("proofs/contracts/Maps.cry", "out ^ scale s row", "out ^ row")
    # A counterexample needs a CPU that runs the back end.
    assert {(backend, status) for _, backend, _, status in copy.prove(prove, status=1)} == {
        (backend, "refuted" if backend in native.backends() else "unknown") for backend in BACKENDS
    }


def test_a_changed_kernel_is_proved_or_blamed_as_the_page_shows(copy):
    given = examples("Changing a kernel")
    old, new = (line[1:] for line in given["diff"].splitlines())
    build, prove = given["sh"].split("&&")
    copy.replace("impl/avx2/pivot.c", old, new)
    copy.run(build)
    assert "proved for all inputs" in copy.run(prove)
    copy.replace("impl/avx2/pivot.c", new, new.replace(" & ~seen", ""))
    copy.run(build)
    shown = ".*".join(map(re.escape, given["text"].split("...")))
    assert re.search(shown, copy.run(prove, status=1), re.DOTALL)
