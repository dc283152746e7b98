"""The run of Coq's algorithms beside the Cryptol notices a change to either text, and a gap."""

import shutil

import pytest

from oilproof import tools
from oilproof.proofs import model
from oilproof.proofs.coq import build, catalogue
from oilproof.proofs.coq.agreement import compare, coq
from oilproof.proofs.coq.agreement.samples import Sample
from oilproof.proofs.coq.agreement.twins import TWINS

pytestmark = pytest.mark.skipif(not tools.find("coqc"), reason="Coq is not installed")

MODULES = ["compute", "instances", "formulas", "seeded"]
DENSE, LAST_ROWS = Sample("gf16", "dense", 0), Sample("gf16", "pivots in the last rows", 0)
TWIN = {twin.name: twin for twin in TWINS}


def change(path, old, new):
    assert path.read_text().count(old) == 1
    path.write_text(path.read_text().replace(old, new))


def differing(ours, twin, folder=model.ROOT):
    """The names of the answers on which the two sides differ."""
    complaints = compare.differences(ours, [TWIN[twin]], folder)
    return {line.split(" differ on ")[1].split(":")[0] for line in complaints if "differ" in line}


@pytest.fixture(scope="module")
def program():
    """In the folder of `make coq`, which then has less to compile."""
    with tools.locked("coq") as folder:
        build.compile_theories(folder / "coq", catalogue.FOLDER, MODULES)
        yield coq.extract(folder / "coq")


@pytest.fixture(scope="module")
def ours(program):
    return coq.answers(program, [DENSE, LAST_ROWS])


@pytest.fixture
def copies(tmp_path, program):
    """The sources and their build, for changing."""
    source = shutil.copytree(catalogue.FOLDER, tmp_path / "source")
    return source, shutil.copytree(program.parents[1], tmp_path / "built")


def test_a_wrong_model_is_noticed_where_it_is_wrong(tmp_path, ours):
    parts = model.copy(tmp_path) / "model" / "parts"
    change(parts / "Leaves.cry", "if i < size`{lead} then", "if False then")
    change(parts / "Maps.cry", "(q.q6 ^ transposed_times`{b, a} t1 q.q3)", "q.q6")
    change(parts / "Signing.cry", "(left ^ right)", "left")
    found = differing(ours, "Kernels", tmp_path)
    assert {"eliminate", "solve", "invert", "derive_layers", "substitute_public"} <= found
    assert not {"search", "derive", "substitute", "public_map"} & found


def test_a_wrong_specification_is_noticed_where_it_is_wrong(tmp_path, ours):
    model.copy(tmp_path)
    change(tmp_path / "common" / "Solving.cry", "times Schur' (times B D')", "times Schur' B")
    change(tmp_path / "common" / "Solving.cry", "if (by_one y).1 then", "if True then")
    change(tmp_path / "common" / "Precomputation.cry", "(h -. token.c_V)", "h")
    assert differing(ours, "UOV", tmp_path) == {"inverse_about_d", "or_else", "online"}


def test_a_wrong_coq_signer_is_noticed_though_its_theorems_hold(copies):
    """One that always gives up is never caught with a bad signature."""
    source, folder = copies
    theory, step = source / "theories" / "rainbow.v", "/(solve_mx_correct fits2) x2E"
    change(theory, "(x2.1, final_map", "(x2.1 && false, final_map")
    change(theory, step, f"/andP[{step} _]")
    build.compile_theories(folder, source, MODULES)
    wrong = coq.answers(coq.extract(folder), [DENSE])
    assert differing(wrong, "Kernels") == {"complete_layers", "online_layers"}


def test_coq_rejects_a_pivot_search_that_stops_after_eight_rows(copies):
    source, folder = copies
    change(source / "theories" / "eliminate.v", "search side i (stop i)", "search side i (i + 8)")
    with pytest.raises(build.Rejected, match="eliminate.v"):
        build.compile_theories(folder, source, ["eliminate"])


def test_each_definition_is_run_or_listed_with_a_reason(tmp_path, program):
    run = coq.extracted(program)
    assert compare.untied(catalogue.FOLDER, run) == []
    shutil.copytree(catalogue.FOLDER / "theories", tmp_path / "theories")
    (tmp_path / "theories" / "circulant.v").write_text("Fixpoint divide n := n.")
    assert compare.untied(tmp_path, run - {"uov.online"} | {"oil.forge"}) == [
        "circulant.divide is neither run nor in untied.toml",
        "uov.online is neither run nor in untied.toml",
        "oil.forge is in untied.toml, but is run or not defined",
    ]


def test_an_answer_that_no_cryptol_gives_is_noticed(ours):
    assert "no Cryptol answers solve" in compare.differences(ours, [])


def test_samples_that_never_fail_are_noticed():
    def complaints(*answers):
        return compare.one_sided(dict(enumerate({"sign": each.split()} for each in answers)))

    assert complaints("1 True True", "2 True False", "3 False True") == []
    assert complaints("1 True True", "3 False True", "4 False False") == [
        "result 1 of sign has only the flags False, True True"
    ]
    assert complaints("1 True 2 True", "3 True 4 False") == [
        "result 1 of sign has only the flags True"
    ]
