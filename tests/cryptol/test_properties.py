"""The properties hold, and the check of them can fail: `make cryptol` runs the whole list."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from oilproof.cryptol import FOLDER, CryptolError, properties
from oilproof.cryptol.__main__ import main

ROOT = Path(__file__).parents[2]


def changed(tmp_path, *edits):
    """A copy of the specification, with each (file, old text, new text) applied."""
    folder = shutil.copytree(FOLDER, tmp_path / "spec")
    for name, old, new in edits:
        text = (folder / name).read_text()
        assert old in text
        (folder / name).write_text(text.replace(old, new))
    return folder


def make(folder, only):
    flags = f"CRYPTOL_FLAGS=--folder '{folder}' --only '{only}'"
    command = ["make", "-s", "-o", ".venv/.core", f"BIN={Path(sys.executable).parent}", flags]
    return subprocess.run([*command, "cryptol"], cwd=ROOT, capture_output=True, text=True)


@pytest.mark.parametrize("module", ["GF2", "GF16", "GF16Tower", "GF256", "GF256Tower"])
def test_what_is_labelled_proved_is_proved(module):
    chosen = [c for c in properties.checks() if c.module == module and c.label != "tested"]
    assert chosen and dict(properties.run(chosen)) == dict.fromkeys(chosen, True)


def test_what_is_labelled_tested_holds_in_the_field_of_mqsign():
    chosen = [c for c in properties.checks() if (c.module, c.label) == ("GF256Tower", "tested")]
    assert chosen and dict(properties.run(chosen, samples=1)) == dict.fromkeys(chosen, True)


def test_make_fails_on_a_false_property_in_that_field_alone(tmp_path):
    reducible = ("Fields.cry", "x^^8 + x^^4 + x^^3 + x + 1", "x^^8 + x^^4 + x^^3 + x^^2")
    done = make(changed(tmp_path, reducible), "GF256: inverse_inverts")
    assert done.returncode
    assert "ok      refuted in GF16: canary" in done.stdout
    assert "FAILED  proved in GF256: inverse_inverts" in done.stdout


def test_make_fails_on_a_type_error(tmp_path):
    done = make(changed(tmp_path, ("parts/Leaves.cry", "out ^ row", "out # row")), "canary")
    assert done.returncode and "cannot load" in done.stderr and "Leaves.cry" in done.stderr


def test_make_fails_on_a_missing_module(tmp_path):
    folder = changed(tmp_path)
    (folder / "Fields.cry").unlink()
    done = make(folder, "canary")
    assert done.returncode and "cannot load" in done.stderr and "Fields" in done.stderr


def test_a_canary_that_is_true_fails(tmp_path, capsys):
    folder = changed(tmp_path, ("Properties.cry", "a *. b == a ^ b", "a *. b == b *. a"))
    assert main(["--folder", str(folder), "--only", "canary"]) == 1
    assert "FAILED  refuted" in capsys.readouterr().out


def test_a_property_without_a_check_is_refused(tmp_path):
    folder = changed(tmp_path, ("Properties.cry", "/** proved in all: one_is_neutral */", ""))
    with pytest.raises(CryptolError, match="one_is_neutral"):
        properties.checks(folder)


@pytest.mark.parametrize("flags", [["--only", "no such"], ["--samples", "0"], ["--folder", "none"]])
def test_a_run_that_would_check_nothing_is_refused(flags, capsys):
    assert main(flags) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1


def test_a_file_saved_on_windows_has_the_same_checks(tmp_path):
    text = (FOLDER / "Properties.cry").read_text()
    (tmp_path / "Properties.cry").write_text("\ufeff" + text.replace("\n", " \r\n"), "utf-8")
    assert properties.checks(tmp_path) == properties.checks()


# Edits that make the specification wrong, and for each property a check that must then fail.
MUTANTS = {
    "the product": (
        [
            (
                "Fields.cry",
                "times (drop s) (drop b)",
                "(times (drop s) (drop b) ^ drop (s >> 1) ^ 2)",
            )
        ],
        "GF16: (mul_|one_|inverse_|basis_|scale_|bitwise_)",
    ),
    "elimination": (
        [("parts/Leaves.cry", "(mask, inverse pivot, pivot != 0)", "(mask, pivot, pivot != 0)")],
        r"GF256Tower: (solves|inverts|ldu|\w*signature_verifies)",
    ),
    "block solving": (
        [("parts/Solving.cry", "(a ^ times g x2) # x2", "a # x2")],
        "GF256Tower: blocks_equal",
    ),
    "the pivot search": (
        [("parts/Leaves.cry", "k < end", "k <= start")],
        "GF2: invertible_is_solved",
    ),
    "the blocks and the signer": (
        [
            ("parts/Solving.cry", "(d ^ compose c g)", "zero"),
            ("parts/Signing.cry", "c = system.c, factors", "c = zero, factors"),
            ("parts/Signing.cry", "zero f.f1 (unpack`{v} u), l", "(~zero) f.f1 (unpack`{v} u), l"),
            ("parts/Signing.cry", "(left ^ right)", "left"),
            ("parts/Operations.cry", "product`{o2, o1} t.t4 t.t3 t.t1", "t.t4"),
        ],
        r"tested in GF16\w*: \w*(block_inverses|online_after|substitution_|seeded_key)",
    ),
}


@pytest.mark.sweep
@pytest.mark.parametrize("mutant", MUTANTS)
def test_no_property_is_vacuous(mutant, tmp_path):
    edits, pattern = MUTANTS[mutant]
    chosen = [check for check in properties.checks() if re.search(pattern, str(check))]
    results = dict(properties.run(chosen, changed(tmp_path, *edits)))
    assert chosen and [str(check) for check in chosen if results[check]] == []


def test_every_property_has_a_mutant():
    names = re.findall(r"^property (\w+)", (FOLDER / "Properties.cry").read_text(), re.M)
    patterns = "|".join(pattern for _, pattern in MUTANTS.values())
    mutated = " ".join(str(c) for c in properties.checks() if re.search(patterns, str(c)))
    assert [name for name in names if name not in mutated] == ["canary"]
