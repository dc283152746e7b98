"""Each notebook runs as a reader first meets it, and then with the solutions that it prints."""

import re
from pathlib import Path

import jupytext
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from oilproof import cryptol
from oilproof.native import backends, is_built

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted((ROOT / "teaching" / "notebooks").glob("*.md"))


def printed(cell):
    return "".join(output.get("text", "") for output in cell.outputs)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook(path, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = jupytext.read(path)
    text = path.read_text(encoding="utf-8")
    solutions = re.findall(r"^~~~python\n(.*?)^~~~", text, re.M | re.S)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    checks = [cell for cell in code if re.search(r"^check\(", cell.source, re.M)]
    assert len(checks) == len(solutions) == text.count("\n### Exercise") >= 2

    if "kernel" in path.stem and is_built() and "avx2" in backends():
        # Or else the notebook would install it, and say so on standard error.
        cryptol.program()
    elif "kernel" in path.stem:
        # Its other exercises edit and run AVX2 code.
        solutions, checks = solutions[:1], checks[:1]

    # The solutions come last, so no other cell can lean on one.
    solved = [
        new_code_cell(f"{solution}\n{check.source}")
        for solution, check in zip(solutions, checks, strict=True)
    ]
    notebook.cells += solved
    NotebookClient(notebook, timeout=None, startup_timeout=600).execute(cwd=tmp_path)

    assert [printed(cell)[:7] for cell in checks] == ["Not yet"] * len(checks)
    assert [printed(cell).splitlines()[-1] for cell in solved] == ["Correct."] * len(checks)
    outputs = [output for cell in code for output in cell.outputs]
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
    shown = [output.get("data", {}) for output in outputs]
    assert sum("image/png" in data or "<svg" in data.get("text/html", "") for data in shown) >= 2
