"""The README's table and `prove --list` are current, and say no more than the provers claim."""

import json
from pathlib import Path

import pytest

from oilproof.cli.main import main
from oilproof.proofs import __main__ as tables
from oilproof.proofs import binary, claims
from oilproof.proofs.contracts import contracts
from oilproof.proofs.report import Result
from oilproof.proofs.saw import scope

README = Path(__file__).parents[2] / "README.md"
SETS = ["uov-r2-Ip-classic", "uov-r3-Ip-classic", "rainbow-I-classic", "rainbow-V-classic"]


def cells(family):
    lines = claims.table(claims.rows(contracts([*SETS, "toy-uov"]))).splitlines()
    (line,) = (line for line in lines if line.startswith(f"| {family} |"))
    return dict(zip(claims.PROVERS, line.split(" | ")[2:], strict=False))


def test_the_readme_is_current(tmp_path):
    (page := tmp_path / "README.md").write_bytes(README.read_bytes())
    assert tables.main(["claims", str(page)]) == 0
    assert page.read_bytes() == README.read_bytes(), "run `make claims`"


def test_one_missing_instance_takes_its_set_out(monkeypatch):
    missing = "oilproof_avx2_solve(gf256, side=44, lead=0, depth=1)"
    monkeypatch.setattr(binary, "claims", lambda c: c.backend == "avx2" and c.name != missing)
    assert cells("UOV")["binary"] == "1 of 2 sets, and part of 1 (`avx2`)"
    assert cells("Rainbow")["binary"] == "all 2 sets (`avx2`)"
    assert cells("Rainbow")["model"] == "1 of 2 sets, and part of 1"


@pytest.mark.parametrize(
    ("backend", "cell"), [("", "not proved"), ("portable", "all 2 sets (`portable`)")]
)
def test_saw_covers_what_make_saw_proves(monkeypatch, backend, cell):
    monkeypatch.setattr(scope, "gap", lambda c: "" if c.backend == backend else "left out")
    assert cells("UOV")["saw"] == cell


def test_the_list_needs_no_prover(monkeypatch, capsys):
    monkeypatch.setenv("OILPROOF_CRYPTOL", "/no/such/program")
    arguments = ["prove", "--list", "rainbow-V-classic", "--kernel", "derive_layers"]
    assert main([*arguments, "--json"]) == 0
    (row,) = json.loads(capsys.readouterr().out)["kernels"]
    assert row["provers"]["model"] == {"cryptol": "none"}
    assert row["provers"]["binary"]["avx2"] == "covered"
    assert row["provers"]["binary"]["portable"] == "covered"
    assert "derive.derive_layers_correct" in row["coq"]
    assert main(arguments) == 0
    assert capsys.readouterr().out.splitlines()[1].split()[2:4] == ["-", "portable,"]


def test_the_times_add_up_each_real_set():
    spent = [(SETS[0], 2), (SETS[0], 3), (SETS[1], 9), ("toy-uov", 1)]
    results = [
        Result(name, "solve", "avx2", "binary", "proved", s, sizes={"side": s}) for name, s in spent
    ]
    results += [Result(SETS[0], "sign", b, "binary", "proved", 7) for b in ("avx2", "gfni")]
    assert "| UOV | 5 to 9 | 7 to 7 | - |" in tables.seconds(results)
