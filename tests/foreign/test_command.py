"""`prove --contracts`: the manual's example, the report, and the files that ship."""

import json
import shutil
from pathlib import Path

import pytest

from oilproof.parameters import find, schemes
from oilproof.proofs.foreign import reading, tasks

EXAMPLE = Path(__file__).parents[2] / "docs" / "example"
SET = "uov-r2-Ip-classic"
ADD = """[[function]]
name = "{}"
call = "{}"
reads = {{ a = "Vector(16)", b = "Vector(16)" }}
writes.y = "Vector(16)"
equals.y = "a +. b"
"""
BUILDS = [
    pytest.param(compiler, level, marks=[pytest.mark.sweep] * ((compiler, level) != ("gcc", "-O2")))
    for compiler in ("gcc", "clang-19")
    for level in ("-O2", "-O3")
]


@pytest.mark.parametrize("compiler, level", BUILDS)
def test_the_manuals_example_is_proved(compiler, level, compiled, cli):
    assert shutil.which(compiler)
    library = compiled(EXAMPLE / "oil.c", compiler, level, "-Wall", "-Wextra", "-Werror")
    contracts = EXAMPLE / "oil.toml"
    outcome = cli(
        "prove", SET, "--library", library, "--contracts", contracts, "--json", "--jobs", 1
    )
    report = json.loads(outcome.out)
    assert outcome.status == 0 and report["holds"] and not report["not_covered"]
    assert {
        (r["kernel"], r["backend"], r["status"], r["contract"].partition("(")[0] in r["symbols"])
        for r in report["results"]
    } == {
        ("product", "oil", "proved", True),
        ("evaluate", "oil", "proved", True),
        ("solve", "oil", "proved", True),
    }


def test_the_manual_shows_the_examples_contracts():
    page = (EXAMPLE.parent / "your-library.md").read_text()
    shown = page.partition("```toml\n")[2].partition("```")[0]
    assert "[[function]]" in shown and shown in (EXAMPLE / "oil.toml").read_text()


@pytest.fixture
def prove(cases, cli, tmp_path):
    def run(entries, *options):
        (path := tmp_path / "mine.toml").write_text(
            "".join(ADD.format(*e) for e in entries.items())
        )
        return cli("prove", SET, "--library", cases, "--contracts", path, *options)

    return run


def test_each_kind_of_verdict_is_reported(prove, tmp_path):
    entries = {
        "hidden": "hidden_add(y, a, b)",
        "past": "add(y, a, b, 1)",
        "inlined": "masked_add(y, a, b)",
    }
    outcome = prove(entries, "--junit", junit := tmp_path / "report.xml")
    assert outcome.status == 1
    for words in (
        "the function is not exported: .symtab says where it is (hidden)",
        f"refuted: {SET} mine past(v=68, m=44)\n  it reads 3 bytes past `a`",
        "not covered by binary: 1 contract (no function masked_add: it is missing, or was inlined",
        "NOT PROVED: 1 of 2 contracts; left out: 1 not covered\n",
    ):
        assert words in outcome.out
    assert 'failures="1" errors="0" skipped="1"' in junit.read_text()


def test_kernels_are_chosen_by_name(prove):
    entries = {"right": "add(y, a, b, 0)", "past": "add(y, a, b, 1)"}
    outcome = prove(entries, "--kernel", "right")
    assert outcome.status == 0 and "left out: 1 of other kernels" in outcome.out
    assert prove(entries, "--kernel", "wrong").refused("unknown kernel 'wrong'", "right, past")


def test_a_library_without_the_symbols_proves_nothing(cases, cli):
    outcome = cli("prove", SET, "--library", cases, "--contracts", "pqov")
    assert outcome.refused(f"nothing of {SET} was proved", "11 not covered")


@pytest.mark.parametrize(
    "arguments, words",
    [
        (["--contracts", "pqov"], "needs a set"),
        ([SET, "--contracts", "pqov", "--backend", "avx2"], "no --list or --backend"),
        ([SET, "--contracts", "pqov", "--prover", "saw"], "for the binary prover"),
        ([SET, "--contracts", "pqvo"], "is no file, and none of mqsign, pqov"),
        ([SET, "--contracts", "mqsign"], f"it is for mqsign-*-1, not {SET}"),
        (["circulant-80", "--contracts", "pqov"], "circulant-80"),
    ],
)
def test_a_wrong_command_line_is_refused(arguments, words, cases, cli):
    assert cli("prove", "--library", cases, *arguments).refused(words)


def test_the_report_does_not_replace_the_contracts(prove, tmp_path):
    outcome = prove({"right": "add(y, a, b, 0)"}, "--junit", tmp_path / "mine.toml", "--force")
    assert outcome.refused("--contracts") and "[[function]]" in (tmp_path / "mine.toml").read_text()


SHIPPED = [("pqov", s.name) for s in schemes() if s.name.startswith("uov-r")]
SHIPPED += [("mqsign", s.name) for s in schemes() if s.name.startswith("mqsign") and s.level == 1]


@pytest.mark.parametrize("name, scheme", SHIPPED)
def test_the_shipped_files_cover_each_operation(name, scheme):
    contracts = reading.read(reading.locate(name), find(scheme), ())
    names = {contract.name for contract in contracts.functions}
    assert {"contract", "evaluate", "solve", "triangle_product", "public_map"} <= names


@pytest.mark.sweep
@pytest.mark.parametrize("name, scheme", [row for row in SHIPPED if "-r3-" not in row[1]])
def test_the_shipped_cryptol_has_the_right_types(name, scheme, image):
    assert tasks.read(reading.locate(name), [find(scheme)], image)
