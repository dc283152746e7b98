"""Nothing is assumed but intrinsics and the links of the chain, and no goal goes round the gate."""

import re

import pytest

from oilproof import tools
from oilproof.parameters import triangle
from oilproof.proofs import model
from oilproof.proofs.contracts import contracts
from oilproof.proofs.saw.bitcode import FOLDER
from oilproof.proofs.saw.meaning import uncommented
from oilproof.proofs.saw.script import Script
from oilproof.proofs.saw.steps import ALGEBRA, WORD_VALUED, Tactic

# What in SAWScript takes a claim on trust, narrows it, or turns a check off.
TRUSTING = re.compile(
    r"\b(?:\w*unsafe\w*|admit|assume_(?:valid|unsat)|core_axiom|offline_[a-z]\w+|w4_offline\w+|external_\w+"
    r"|quickcheck|\w+_precond|\w+_assert|llvm_equal|llvm_conditional\w+|replace|fails|exec|exit"
    r"|cryptol_add_prim\w*|set_solver_cache\w+|(?:en|dis)able_(?!what4_hash_consing)\w+|llvm_alloc_sym_init)\b"
)
SOLVERS = re.compile(r"\b(?:\w+_)?(?:z3|rme|abc|yices|cvc\d|bitwuzla|boolector|mathsat|w4)\w*\b")
ALLOWED = {
    "intrinsics.saw": ["llvm_unsafe_assume_spec"],
    "gate.saw": [
        "enable_experimental",
        "enable_single_override_special_case",
        "w4_unint_rme",
        "w4_unint_rme",
        *["w4_unint_z3_using"] * 3,
    ],
    "chain.saw": ["llvm_unsafe_assume_spec", "admit"],
    "lemmas.saw": ["llvm_precond"],
}


def audit(folder):
    """The trusting words and the solvers that each script in the folder names."""
    texts = {path.name: uncommented(path) for path in folder.glob("*.saw")}
    found = {name: TRUSTING.findall(text) + SOLVERS.findall(text) for name, text in texts.items()}
    return {name: words for name, words in found.items() if words}


@pytest.fixture(scope="module")
def script(tmp_path_factory):
    if not tools.find("clang"):
        pytest.skip("clang is not installed")
    made, steps = Script("avx2", "gf256", tmp_path_factory.mktemp("script")), {}
    for each in contracts(["toy-mqsign-lr"], ["avx2"]):
        made.claim(each).closure(steps)
    made.write(list(steps.values()))
    return made


def test_a_whole_script_trusts_only_the_models(script):
    text = (script.folder / "proofs.saw").read_text()
    assert text.count("granted_") == len(re.findall(r'granted_function "\w+_via\d+"', text))
    assert audit(script.folder) == ALLOWED


def test_the_copy_of_the_model_differs_only_in_how_it_writes_a_length(script, tmp_path):
    model.copy(tmp_path)
    files = [path.relative_to(tmp_path) for path in tmp_path.rglob("*.cry")]
    texts = [
        [(top / each).read_text().split("\n") for top in (tmp_path, script.folder)]
        for each in files
    ]
    (lines,) = [pair for both in texts for pair in zip(*both, strict=True) if pair[0] != pair[1]]
    for line in lines:
        length = re.fullmatch(r"type Tri n a = \[(.*)\]a", line)[1].replace("/", "//")
        assert all(eval(length, {"n": n}) == triangle(n) for n in range(600))


@pytest.mark.parametrize(
    "line",
    [
        'x <- llvm_unsafe_assume_spec code "f" spec;',
        'prove_print (admit "later") {{ False }};',
        "prove_print assume_unsat {{ False }};",
        "llvm_precond {{ False }};",
        "disable_safety_proofs;",
        "prove_print rme {{ True }};",
    ],
)
def test_the_audit_notices(line, tmp_path):
    (tmp_path / "proofs.saw").write_text(line)
    assert audit(tmp_path)


def test_only_a_lemma_has_the_precondition(tmp_path):
    """No listed contract does, so SAW must prove it wherever it uses that lemma."""
    if not tools.find("clang"):
        pytest.skip("clang is not installed")
    script, steps = Script("avx2", "gf16", tmp_path), {}
    for each in contracts(["uov-r2-Is-classic"], ["avx2"]):
        assert not script.claim(each).conditional
        script.claim(each).closure(steps)
    assert any(step.conditional for step in steps.values())
    _, _, definition = uncommented(FOLDER / "lemmas.saw").partition("let computes_if ")
    assert "llvm_precond" in definition.partition("\n};")[0]


def test_no_opaque_function_of_rme_returns_a_bit(script):
    """RME is unsound for those."""
    scripts = "".join(map(uncommented, script.folder.glob("*.saw")))
    assert set(re.findall(r"by_algebra_over (\w+)", scripts)) == {"opaque"}
    lists = "".join(re.findall(r"by_algebra_over (\[.*?\])", scripts))
    assert set(re.findall(r'"(.*?)"', lists)) <= {"low", *WORD_VALUED}
    for name in WORD_VALUED:
        files = "Intrinsics.cry" if name.startswith("Intrinsics::") else "*.cry"
        modules = "\n".join(map(uncommented, script.folder.rglob(files)))
        results = re.findall(rf"^{name.rpartition(':')[2]} : .*-> (.*)", modules, re.MULTILINE)
        assert results and all(re.fullmatch(r"\[[^][]+\]|Scalar|Table", r) for r in results), name
    with pytest.raises(ValueError, match="pairable"):
        Tactic(ALGEBRA, ["Sums::pairable"])


def test_the_models_are_those_that_the_documents_list():
    declared = set(re.findall(r"#define _mm256_(\w+) ", (FOLDER / "intrinsics.h").read_text()))
    assumed = re.findall(
        r'assume_model code "(\w+)" {{ Intrinsics::\1 }}', uncommented(FOLDER / "intrinsics.saw")
    )
    assert sorted(assumed) == sorted(declared)
    assert uncommented(FOLDER / "intrinsics.saw").count("assume_model") == len(declared) + 1
    soundness = (tools.checkout() / "docs" / "soundness.md").read_text()
    assert set(re.findall(r"`_mm256_(\w+)`", soundness)) == declared
    wide = re.findall(r"#define (_mm\w+)", (FOLDER / "wide_intrinsics.h").read_text())
    assert set(re.findall(r"`(_mm(?:512)?_\w+)`", soundness)) >= set(wide)
