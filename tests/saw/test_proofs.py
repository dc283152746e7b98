"""A real SAW proves kernels as they are, and rejects wrong ones."""

import pytest

from oilproof.proofs.contracts import contract
from oilproof.proofs.saw import chain, prover, session, steps
from oilproof.proofs.saw.script import BEGUN, ENDED, SCRIPT, Script

pytestmark = pytest.mark.usefixtures("saw")

ADD = contract("add", "avx2", {"width": 44}, "gf256")
SHORT_ADD = contract("add", "avx2", {"width": 7}, "gf256")
PREPARE = contract("prepare", "avx2", {"count": 1}, "gf256")

# Each is a contract, a file, its right and wrong text, and what SAW must say.
MUTANTS = {
    "a wrong table entry": (
        PREPARE,
        "generate.py",
        "[linear(k << shift) for",
        "[linear(k << shift) ^ (k << shift == 0x70 and linear(1) == 4) for",
        "Counterexample",
    ),
    "a loop bound that is off by one": (
        SHORT_ADD,
        "avx2/runs.c",
        "for (size_t i = 0; i < width; i++)",
        "for (size_t i = 0; i < width - 1; i++)",
        "Counterexample",
    ),
    "a read one byte past a buffer": (
        ADD,
        "avx2/runs.c",
        "    const half last = ",
        "    (void)((const volatile uint8_t *)in)[width];\n    const half last = ",
        "memory load",
    ),
    "a block that loses its last row": (
        contract("combine", "avx2", [18, 44, 44], "gf256"),
        "avx2/combine.c",
        "op_least(BLOCK, j.count - k)",
        "op_least(BLOCK - 1, j.count - k)",
        "Counterexample",
    ),
    "a step that takes another output's multiplier": (
        contract("product", "avx2", {"outputs": 4, "count": 2, "width": 16}, "gf256"),
        "avx2/combine.c",
        "times_half(m[r], x)",
        "times_half(m[r % 3], x)",
        "it needs gain_16",
    ),
    "pairs over GF(256)": (
        contract("combine4", "avx2", {"count": 1, "width": 32, "spacing": 1}, "gf256"),
        "avx2/combine.c",
        "{(size_t)op_nibbles(sizes->field),",
        "{1,",
        "it needs paired",
    ),
    "a search that ends one row early": (
        contract("eliminate", "avx2", {"side": 3, "lead": 0, "count": 1}, "gf256"),
        "kernels/eliminate.c",
        "i - top, end - top}",
        "i - top, end - top - (i == 0)}",
        "it needs eliminate_step",
    ),
    "a derivation that skips a diagonal": (
        contract("derive", "avx2", {"first": 2, "second": 1, "third": 0, "width": 16}, "gf256"),
        "kernels/derive.c",
        "    for (size_t i = 0; i < v; i++) {\n        triangle_column",
        "    for (size_t i = 1; i < v; i++) {\n        triangle_column",
        "",
    ),
    "a wide sum that is not folded": (
        contract("combine", "avx512", [8, 16, 16], "gf256"),
        "avx512/combine.c",
        "if (share > 2)",
        "if (share > 4)",
        "it needs gain_wide",
    ),
}


def test_kernels_are_proved():
    results = prover.prove([ADD, SHORT_ADD, PREPARE])
    assert [result.status for result in results] == ["proved"] * 3
    assert results[0].symbols == ("oilproof_avx2_add",) and not results[0].detail
    (again,) = prover.prove([ADD])
    assert (again.status, again.detail) == ("proved", "1 of its 1 steps from the cache")


@pytest.mark.sweep
@pytest.mark.parametrize("name", MUTANTS)
def test_a_mutant_is_rejected_beside_a_cache_of_the_right_code(name, changed):
    claim, file, right, wrong, said = MUTANTS[name]
    if lacking := prover._untraceable(claim):
        pytest.skip(lacking)
    limit = 30  # z3 may seek a counterexample without end, so the right code gets no more time.
    assert [result.status for result in prover.prove([claim], limit)] == ["proved"]
    (result,) = prover.prove([claim], limit, sources=changed(file, right, wrong))
    assert result.status != "proved" and said in result.detail, result.detail


@pytest.mark.sweep
def test_a_buffer_in_pieces_is_still_any_bytes(monkeypatch, changed, tmp_path):
    """Here a piece is two bytes. The mutant is wrong only for one value of the byte after them."""
    monkeypatch.setattr(steps, "_PIECE", 16)
    claim = contract("add", "portable", {"width": 11}, "gf256")
    assert Script("portable", "gf256", tmp_path).claim(claim).claim.count("in_pieces") == 2
    assert [result.status for result in prover.prove([claim])] == ["proved"]
    head = "OP_KERNEL(add)(const op_add_sizes *sizes, uint8_t *out, const uint8_t *in) {"
    sources = changed("portable/leaves.c", head, f"{head}\n    out[0] ^= in[10] == 77;")
    (result,) = prover.prove([claim], sources=sources)
    assert result.status == "unknown" and "Counterexample" in result.detail


@pytest.mark.sweep
def test_a_size_that_needs_the_solver_is_an_error_within_a_step(tmp_path):
    """The type checker's z3 has lost its definitions by then. It must not take that for a yes."""
    halves = "let {{ f : {n} (fin n) => [n] -> [n / 2 + n /^ 2]; f x = x }};"
    lines = ['include "gate.saw";', halves, f'print "{BEGUN} a";', 'exec "sleep" ["3"] "";', halves]
    Script("portable", "gf256", tmp_path)
    (tmp_path / SCRIPT).write_text("\n".join([*lines, f'print "{ENDED} a";']))
    name, verdict = next(session.run(tmp_path, 60))
    assert (name, verdict.status) == ("a", "unknown") and "SMT solver" in verdict.detail


@pytest.mark.sweep
def test_a_goal_has_a_time_limit():
    (result,) = prover.prove([contract("prepare", "avx2", {"count": 9999}, "gf256")], 0.1)
    assert result.status == "unknown" and "did not finish" in result.detail


def test_saw_has_a_memory_limit(monkeypatch):
    monkeypatch.setattr(session, "MEMORY_LIMIT", 1 << 20)
    with pytest.raises(session.SawError, match="did not finish in 1 MB"):
        prover.prove([ADD])


@pytest.mark.sweep
def test_a_full_heap_is_out_of_memory(monkeypatch):
    monkeypatch.setenv("GHCRTS", "-M20m")
    with pytest.raises(session.SawError, match="out of memory under GHCRTS=-M20m"):
        prover.prove([ADD])


@pytest.mark.sweep
def test_a_gate_that_proves_a_canary_stops_the_run(tmp_path):
    script = Script("avx2", "gf256", tmp_path)
    gate = tmp_path / "gate.saw"
    gate.write_text(gate.read_text().replace("w4_unint_rme []", "rme"))
    with pytest.raises(session.SawError, match="proved a false claim: signed comparison"):
        list(chain.prove(script, [script.claim(ADD)], "any", 60))
