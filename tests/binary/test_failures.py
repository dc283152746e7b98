"""A failed proof says which function is at fault, on which line, and for which input."""

import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from elftools.elf.elffile import ELFFile

from oilproof.proofs import failures, runner
from oilproof.proofs.binary import matrices
from oilproof.proofs.binary.image import Image
from oilproof.proofs.report import Result, attributed

IMPL = Path(__file__).parents[2] / "impl"


def line_of(name, text):
    return f"impl/{name}:" + str((IMPL / name).read_text().partition(text)[0].count("\n") + 1)


def test_a_lemma_that_no_set_lists_is_refuted_and_heads_its_callers(build):
    wrong = build(("avx2/pivot.c", "entries & window & ~seen", "entries & window"))
    run = runner.prepare(["toy-uov"], library=wrong, kernels=["solve"], backends=["avx2"])
    results = [result for result in run.report().results if result.status != "proved"]
    assert {(r.status, r.cause_status) for r in results} == {("unknown", "refuted")}
    assert all(r.cause.startswith("oilproof_avx2_search(") for r in results)
    heading, *rest = failures.lines(results)
    assert heading == f"refuted: the lemma {results[0].cause}"
    assert line_of("avx2/pivot.c", "*inverse =") in rest[0]
    labels = [line.split()[:2] for line in rest if line.endswith(("byte:", "bytes:"))]
    assert labels == [["given", "`column`,"], ["got", "`inverse`,"], ["due", "`inverse`,"]]
    assert rest[-2:] == ["  so these are not proved:", "    avx2 solve of toy-uov (2 proofs)"]


def failed(kernel, *callees, status="unknown", **more):
    symbols = tuple(f"oilproof_avx2_{name}" for name in (kernel, *callees))
    result = Result("toy", kernel, "avx2", "binary", status, 0, symbols, detail=f"why {kernel}")
    return replace(result, **{"contract": f"{symbols[0]}()", **more})


def test_callers_fold_under_the_deepest_function_each_once():
    whole = failed("sign", prover="whole", contract="", cause="oilproof_avx2_complete()")
    callers = [failed("complete", "solve", "factor"), failed("solve", "factor"), whole]
    results = attributed([*callers, failed("factor"), replace(whole, scheme="other")])
    assert [r.cause for r in results[:4:3]] == ["oilproof_avx2_factor()", ""]
    assert list(failures.lines(results)) == [
        "unknown: toy avx2 factor()",
        "  why factor",
        "  so these are not proved:",
        "    avx2 complete of toy",
        "    avx2 solve of toy",
        "    avx2 sign of 2 sets (2 proofs)",
    ]


def test_no_counterexample_or_unrelated_failure_is_folded_away():
    results = [failed("solve", "factor", status="refuted"), failed("derive", "add")]
    shown = failures.lines(attributed([*results, failed("factor")]))
    assert [line for line in shown if "why" in line] == [
        f"  why {kernel}" for kernel in ("factor", "solve", "derive")
    ]


def test_the_text_cannot_steer_a_terminal():
    hostile = failed("solve", cause="\x1b[2J()", detail="red\x1b[31m\r\nproved for all inputs")
    shown = list(failures.lines([hostile]))
    assert all(map(str.isprintable, shown)) and all(line[0] == " " for line in shown[1:])


def test_a_large_matrix_is_abridged_around_its_wrong_byte():
    due = np.zeros((100, 9216), np.int64)
    got = due.copy()
    got[57, 4000] = 0xAB
    shown = matrices.block("got", got, due)
    assert len(shown) < 16 and max(map(len, shown)) <= 100
    assert [line.split()[0] for line in shown if "ab*" in line] == ["57:"]


@pytest.fixture
def product(library, executed):
    """The address of a multiplication, which is an intrinsic in a helper in a header."""
    image = Image(library)
    steps = executed(runner.select(["toy-uov"], ["spread"], ["avx2"])[1][0])
    return next(at for at in steps if str(image.decode(at)).startswith("vpshufb"))


def test_an_inlined_instruction_is_placed_in_the_projects_own_files(library, product):
    used = line_of("avx2/spread.c", "    prepare_transposed(sizes")
    helper = line_of("avx2/multiply.h", "INLINE vector lookup")
    assert Image(library).describe(product).endswith(f"({used} via {helper})")


def test_a_stripped_or_damaged_file_has_no_lines(library, product, tmp_path):
    subprocess.run(["strip", "-g", library, "-o", tmp_path / "stripped.so"], check=True)
    data = bytearray(library.read_bytes())
    with library.open("rb") as stream:
        section = ELFFile(stream).get_section_by_name(".debug_line")
    data[section["sh_offset"] : section["sh_offset"] + section["sh_size"]] = (
        b"\xfe" * section["sh_size"]
    )
    (tmp_path / "damaged.so").write_bytes(data)
    plain = Image(library).describe(product).rpartition(" (")[0]
    assert {Image(path).describe(product) for path in tmp_path.glob("*.so")} == {plain}
