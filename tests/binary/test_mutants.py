"""No change to the C, the machine code or the Cryptol that changes a result may be proved."""

import hashlib
import json
import re
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from oilproof.native import backends
from oilproof.proofs import model
from oilproof.proofs.binary import counterexample
from oilproof.proofs.binary.export import specification
from oilproof.proofs.binary.graph import parse
from oilproof.proofs.binary.image import Image
from oilproof.proofs.binary.prover import Prover
from oilproof.proofs.binary.values import Stop
from oilproof.proofs.contracts import contract, contracts

KNOWN = json.loads((Path(__file__).parents[1] / "known_answers.json").read_text())["schemes"]


def avx2(kernel, *sizes):
    return contract(kernel, "avx2", sizes, "gf256")


DERIVE, SOLVE = avx2("derive", 1, 6, 4, 0, 4), avx2("solve", 1, 4, 0, 1)
COMPLETE = avx2("complete", 1, 6, 4, 0, 0, 0, 0)
COMBINE = avx2("combine", 3, 44, 44)

# The edit, the contract that notices it, and what its verdict says.
C_MUTANTS = {
    "a term is left out": (
        ("kernels/derive.c", "i + 1, width, v, oil}", "i ? i : 1, width, v, oil}"),
        DERIVE,
        "of `cross` is 0x",
    ),
    "a flag is dropped": (
        ("kernels/solve.c", "found &= OP_KERNEL(invert)", "found = OP_KERNEL(invert)"),
        SOLVE,
        "the returned flag is not shown",
    ),
    "a leaf is wrong at one size, which only a caller uses": (
        ("avx2/runs.c", "i < width; i++)", "i < width - (width == 4); i++)"),
        COMPLETE,
        "it calls oilproof_avx2_add(gf256, width=4): byte 3 of `out`",
    ),
    "a sum starts from uninitialised bytes": (
        ("kernels/derive.c", "    memset(sums, 0, sizes->columns * width);\n", ""),
        DERIVE,
        "of `corner` is not shown",
    ),
    "a callee's buffers overlap": (
        ("kernels/sign.c", "add(y, c1, at.width1);", "add(y, c1, at.width1), add(y, y + 1, 4);"),
        COMPLETE,
        "`out` and `in` of oilproof_avx2_add(gf256, width=4) overlap",
    ),
    "a callee gets bytes that are no multipliers": (
        ("kernels/derive.c", "of_o + i * MULTIPLIER", "of_o + 1 + i * MULTIPLIER"),
        DERIVE,
        "an argument of oilproof_avx2_combine4",
    ),
}


@pytest.mark.parametrize("name", C_MUTANTS)
def test_a_mutant_of_the_c_is_not_proved(name, library, build, prove):
    edit, claim, cause = C_MUTANTS[name]
    assert prove(library, claim).status == "proved"
    verdict = prove(build(edit), claim)
    assert verdict.status != "proved" and cause in verdict.detail


NOT_EXCLUSIVE = "pivot |= column[k] & (k ? zero_mask(column[k - 1]) : 0xff);"

# One build holds them all, as each contract meets only its own fault.
PORTABLE_MUTANTS = [
    (
        ("i + BLOCK < width; i += BLOCK", "i + BLOCK + 1 < width; i += BLOCK"),
        ("combine", 1, 33, 33),
        "counterexample: byte 16 of `out`",
    ),
    (("at < 256; at += BLOCK", "at < 240; at += BLOCK"), ("search", 1, 32, 3, 9), "of `inverse`"),
    (
        ("k < sizes->width; k += BLOCK", "k < 80 && k < sizes->width; k += BLOCK"),
        ("select", 1, 16, 96, 96),
        "counterexample: byte 0 of `out`",
    ),
    (("out[i] ^= in[i];", "if (in[i]) out[i] ^= in[i];"), ("add", 17), "depends on data"),
    (
        ("8 * k, scalars + k)", "8 * k, scalars + k + (sizes->count == 3))"),
        ("prepare", 1, 3),
        "outside `scalars`",
    ),
    (
        ("sizes->pivot] = *entry;", "sizes->pivot] ^= *entry;"),
        ("spread", 1, 3, 32, 5),
        "counterexample: byte 5 of `columns`",
    ),
    (
        ("multipliers + 8 * skipped, band)", "multipliers, band)"),
        ("combine_band", 5, 1, 16),
        "counterexample: byte 16 of `out`",
    ),
]


def test_mutants_of_the_portable_leaves_are_not_proved(library, build, prove):
    mutant = build(*(("portable/leaves.c", *edit) for edit, _, _ in PORTABLE_MUTANTS))
    for _, (kernel, *sizes), cause in PORTABLE_MUTANTS:
        claim = contract(kernel, "portable", sizes, "gf256")
        assert prove(library, claim).status == "proved"
        verdict = prove(mutant, claim)
        assert verdict.status != "proved" and cause in verdict.detail


# One build holds these too. Each is an edit, a back end, a contract and what its verdict says.
VECTOR_MUTANTS = [
    (
        ("avx512/combine.c", "(__mmask16)last_bytes(s)", "0xffff"),
        ("avx512", "combine", 3, 72, 72),
        "outside `rows`",
    ),
    (
        (
            "avx512/combine.c",
            "64 * last, last_bytes(s),",
            "64 * last, last_bytes(s) << (s->width == 45),",
        ),
        ("avx512", "combine", 2, 45, 45),
        "outside `out`",
    ),
    (
        ("avx512/combine.c", "0, 0, 1, 1, 2, 2, 3, 3", "0, 0, 1, 1, 2, 3, 3, 3"),
        ("avx512", "combine", 8, 16, 16),
        "counterexample: byte 8 of `out`",
    ),
    (
        ("avx512/spread.c", "_mm512_set1_epi8(1)", "_mm512_set1_epi16(1)"),
        ("avx512", "spread", 1, 2, 96, 71),
        "counterexample: byte 71 of `columns`",
    ),
    (
        ("avx2/multiply.h", "*second ^= swapped;", "*second |= swapped;"),
        ("avx2", "combine4", 0, 3, 32, 3),
        "counterexample: byte 32 of `out`",
    ),
    (
        ("gfni/multiply.h", "maps[field][1]", "maps[field][0]"),
        ("gfni", "search", 3, 32, 0, 4),
        "of `inverse`",
    ),
]


def test_mutants_of_the_vector_leaves_are_not_proved(library, build, prove):
    mutant = build(*(edit for edit, _, _ in VECTOR_MUTANTS))
    for _, (backend, kernel, *sizes), cause in VECTOR_MUTANTS:
        claim = contract(kernel, backend, sizes, "gf256")
        assert prove(library, claim).status == "proved"
        verdict = prove(mutant, claim)
        assert verdict.status != "proved"
        assert cause in verdict.detail or "counter" in cause and backend not in backends()


def test_a_pivot_is_the_or_of_its_exclusive_candidates_but_of_no_others(build, prove, no_search):
    """In the portable leaf, each candidate is masked only by the one before it."""
    edited = build(
        ("avx2/pivot.c", "marked ^= entries", "marked |= entries"),
        ("portable/leaves.c", "pivot ^= column[k] & searching;", NOT_EXCLUSIVE),
    )
    for sizes in ((1, 128, 0, 128), (1, 64, 3, 44)):
        assert prove(edited, avx2("search", *sizes)).status == "proved"
    assert prove(edited, contract("search", "portable", (1, 32, 0, 2))).status == "proved"
    assert "is not shown" in prove(edited, contract("search", "portable", (1, 32, 0, 3))).detail


def test_a_pivot_search_of_8_rows_passes_every_known_answer_but_is_refuted(build, prove, cli):
    name = "uov-r2-Ip-classic"
    window = build(
        ("kernels/eliminate.c", "i - top, end - top", "i - top, op_least(end, i + 8) - top")
    )
    answers = cli("kat", name, "--library", window, "--impl", "avx2").out
    assert hashlib.sha256(answers.encode()).hexdigest() == KNOWN[name]["rsp_sha256"]
    (eliminate,) = [c for c in contracts([name], ["avx2"]) if c.kernel == "eliminate"]
    verdict = prove(window, eliminate)
    assert verdict.status == "refuted" and "counterexample" in verdict.detail


def flipped_bits(library, addresses, count, folder):
    """Copies of the library, each with one bit changed in one of these instructions."""
    image, rng = Image(library), Random(0)
    for index in range(count):
        start, data = rng.choice(addresses), bytearray(library.read_bytes())
        at = start + rng.randrange(image.decode(start).len)
        assert data[at] == image.cells[at], "the code is not mapped at its offset"
        data[at] ^= 1 << rng.randrange(8)
        (path := folder / f"{index}.so").write_bytes(data)
        yield path
        path.unlink()


def check_flipped_bits(library, claim, count, prove, executed, folder):
    """A mutant may be proved, as a bit of an unused prefix is, only if the CPU sees no change."""
    spec = specification("gf256")
    inputs = [counterexample.contents(spec, claim, t) for t in counterexample.trials(claim, 24)]

    def behaviour(path):
        answers = counterexample.replay(Image(path), claim, inputs)
        specified = [k for k, buffer in enumerate(claim.buffers) if not buffer.scratch]
        return [(flag * claim.flag, [after[k] for k in specified]) for flag, after in answers]

    original, rejected = behaviour(library), 0
    for path in flipped_bits(library, executed(claim), count, folder):
        if prove(path, claim).status == "proved":
            assert behaviour(path) == original
        else:
            rejected += 1
    assert rejected > count // 2


@pytest.fixture
def impatient(monkeypatch, no_search):
    monkeypatch.setattr("oilproof.proofs.binary.machine.STEP_LIMIT", 30_000)


def test_mutants_of_the_machine_code(library, prove, executed, impatient, tmp_path):
    check_flipped_bits(library, COMBINE, 24, prove, executed, tmp_path)


@pytest.mark.sweep
@pytest.mark.parametrize(
    "claim",
    [
        *(COMBINE, avx2("search", 1, 64, 3, 44), avx2("prepare", 1, 17), DERIVE, COMPLETE),
        avx2("combine4", 0, 3, 32, 3),
        contract("combine", "avx512", (5, 72, 72), "gf256"),
        contract("spread", "avx512", (0, 3, 96, 70)),
        contract("combine", "portable", (3, 44, 44), "gf256"),
        contract("search", "portable", (1, 64, 3, 44)),
    ],
    ids=lambda claim: claim.symbol,
)
def test_many_mutants_of_the_machine_code(claim, library, prove, executed, impatient, tmp_path):
    if claim.backend not in backends():
        pytest.skip(f"this CPU cannot run {claim.backend}")
    check_flipped_bits(library, claim, 80, prove, executed, tmp_path)


CRYPTOL_MUTANTS = {
    "another modulus": (
        "Fields.cry",
        "x^^8 + x^^4 + x^^3 + x + 1",
        "x^^8 + x^^4 + x^^3 + x^^2 + 1",
        avx2("prepare", 1, 17),
    ),
    "no transposition": (
        "model/parts/Maps.cry",
        "times_o (transpose square)",
        "times_o square",
        DERIVE,
    ),
    "a contract that leaves out a term": (
        "contracts/Leaves.cry",
        "= combine out scalars rows",
        "= combine zero scalars rows",
        COMBINE,
    ),
    "inside eliminate": ("model/parts/Leaves.cry", "ok /\\ found", "found", SOLVE),
    "inside masked_sum": ("model/parts/Leaves.cry", "(mask && column)", "(mask || column)", SOLVE),
    "scale is not mul": (
        "model/GF256.cry",
        "bytewise gf256",
        "bytewise (\\s b -> gf256 s b ^ 1)",
        COMBINE,
    ),
    "scale is wrong on long rows only": (
        "model/Bytewise.cry",
        "(row # zero)])",
        "(row # zero)]) ^ (if `w > (24 : Integer) then row >> 1 else zero)",
        COMBINE,
    ),
    "mul and scale swap the nibbles of the scalar": (
        "model/Kernels.cry",
        r"(field_mul|field_scale) s ",
        r"\1 (drop`{4} s # take`{4} s) ",
        # `combine` alone still holds: it is given the multipliers of the swapped scalars.
        avx2("prepare", 2, 3),
    ),
}


@pytest.mark.parametrize("name", CRYPTOL_MUTANTS)
def test_a_mutant_of_the_cryptol_is_not_proved(name, library, no_search, tmp_path):
    file, old, new, claim = CRYPTOL_MUTANTS[name]
    folder = model.copy(tmp_path / "cryptol")
    text = (folder / file).read_text()
    changed = re.sub(old, new, text) if "\\1" in new else text.replace(old, new)
    assert changed != text
    (folder / file).write_text(changed)
    try:
        detail = Prover(Image(library), specification("gf256", folder)).prove(claim).detail
    except Stop as stop:
        detail = str(stop)
    assert any(cause in detail for cause in ("is not shown", "is not the sum", "is not mul"))


@pytest.mark.parametrize(
    "body",
    [
        'if out == ~out then $add out row else error "no input meets the precondition"',
        "if out == ~out then $add out row else out",
        "$add out row ^ $scale 2 row ^ row",
        "$add out (take`{8} row)",
        "$no_such_function out row",
    ],
)
def test_a_false_precondition_or_a_broken_contract_proves_nothing(body, library, prove, no_search):
    assert prove(library, replace(avx2("add", 16), body=body)).status == "unknown"


def test_an_assumption_in_the_term_is_refused():
    term = """(declare-fun s0 () (_ BitVec 8))
        (declare-fun s1 () (_ BitVec 8))
        (define-fun s2 () Bool (= s0 s1))
        (define-fun s3 () Bool (distinct s0 s0))
        (assert s2)"""
    assert parse(term, [8], [8]).outputs == [0]
    with pytest.raises(Stop, match="not one equation for each result"):
        parse(f"{term}\n(assert s3)", [8], [8])
    with pytest.raises(Stop, match="leaves a result open"):
        parse(term.replace("(assert s2)", ""), [8], [8])
