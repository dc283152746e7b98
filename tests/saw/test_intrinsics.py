"""Each model of Intrinsics.cry against the instruction itself, on edge and random inputs."""

import random
import re
import subprocess
from pathlib import Path

import pytest

from oilproof.backends import BACKENDS
from oilproof.cryptol import Session
from oilproof.proofs.saw.bitcode import FOLDER

MODELS = re.findall(r"#define _mm256_(\w+) model_\1", (FOLDER / "intrinsics.h").read_text())
CONSTANTS = {
    **dict.fromkeys(("slli_epi16", "srli_epi16"), (0, 4, 15, 16, 200)),
    **dict.fromkeys(("gf2p8affine_epi64_epi8", "gf2p8affineinv_epi64_epi8"), (0, 0x63, 0xFF)),
}
FLAGS = Path("/proc/cpuinfo").read_text().split()

PROGRAM = """
#include <stdio.h>
#include HEADER
int main(void) {
    __m256i v[2];
    while (fread(v, sizeof v, 1, stdin)) {
        const __m256i out[] = {CALLS};
        fwrite(out, sizeof out, 1, stdout);
    }
}
"""


def argument_lists(model, a, b):
    vectors = [a] if model.endswith("li_epi16") else [a, b]
    return [[*vectors, str(k)] for k in CONSTANTS[model]] if model in CONSTANTS else [vectors]


def inputs():
    """Pairs of vectors, in which every byte value stands at some place."""
    rng = random.Random(0)
    edges = [bytes([b]) * 32 for b in (0, 0x7F, 0x80, 0xFF)]
    counting = [bytes(range(k, k + 32)) for k in range(0, 256, 32)]
    shifts = [b"".join(n.to_bytes(4, "little") for n in (0, 1, 4, 31, 32, 33, 256, 1 << 31))]
    pairs = [(a, b) for a in edges for b in edges]
    pairs += [(rng.randbytes(32), b) for b in (*counting, *shifts)]
    pairs += [(a, rng.randbytes(32)) for a in counting]
    return pairs + [(rng.randbytes(32), rng.randbytes(32)) for _ in range(16)]


def by_machine(model, folder, header, *flags):
    calls = ", ".join(
        f"_mm256_{model}({', '.join(a)})" for a in argument_lists(model, "v[0]", "v[1]")
    )
    command = [
        "cc",
        f"-DHEADER={header}",
        f"-DCALLS={calls}",
        *flags,
        "-xc",
        "-",
        "-o",
        folder / "m",
    ]
    subprocess.run(command, input=PROGRAM.encode(), check=True)
    data = b"".join(a + b for a, b in inputs())
    return subprocess.run([folder / "m"], input=data, capture_output=True, check=True).stdout


def by_model(session, model):
    def vector(data):
        return "[" + ", ".join(f"0x{data[k : k + 8][::-1].hex()}" for k in range(0, 32, 8)) + "]"

    pairs = ", ".join(f"({vector(a)}, {vector(b)})" for a, b in inputs())
    calls = ", ".join(f"{model} {' '.join(a)}" for a in argument_lists(model, "a", "b"))
    return b"".join(word[::-1] for word in session.words(f"[[{calls}] | (a, b) <- [{pairs}]]"))


@pytest.fixture(scope="module")
def session():
    with Session("Intrinsics", folder=FOLDER) as loaded:
        yield loaded


@pytest.mark.parametrize("model", MODELS)
def test_a_model_equals_the_cpu(model, session, tmp_path):
    feature = "gfni" if model.startswith("gf2p8") else "avx2"
    if feature not in FLAGS:
        pytest.skip(f"this CPU has no {feature}")
    expected = by_machine(model, tmp_path, "<immintrin.h>", "-mavx2", f"-m{feature}")
    assert by_model(session, model) == expected


@pytest.mark.parametrize("model", [model for model in MODELS if model.startswith("gf2p8")])
def test_a_gfni_model_equals_simde(model, session, tmp_path):
    if not Path("/usr/include/simde/x86/gfni.h").exists():
        pytest.skip("libsimde-dev is not installed")
    flags = ("-DSIMDE_ENABLE_NATIVE_ALIASES", "-w", "-Wno-psabi")
    assert by_model(session, model) == by_machine(model, tmp_path, "<simde/x86/gfni.h>", *flags)


def test_a_wrong_model_is_noticed(tmp_path):
    text = (FOLDER / "Intrinsics.cry").read_text().replace("if k @ 0 then", "if k @ 1 then")
    with Session("Intrinsics", text, tmp_path) as wrong:
        found = by_model(wrong, "shuffle_epi8")
    assert found != by_machine("shuffle_epi8", tmp_path, "<immintrin.h>", "-mavx2")


WIDE_PROGRAM = """
#include <immintrin.h>
#include <stdio.h>
#include HEADER
int main(void) {
    __m512i v[3];
    while (fread(v, sizeof v, 1, stdin)) {
        const __mmask64 mask = (__mmask64)v[2][0];
        __m512i out[] = {_mm512_zextsi128_si512(_mm_maskz_loadu_epi8((__mmask16)mask, v)),
                         _mm512_maskz_loadu_epi8(mask, v), _mm512_permutexvar_epi64(v[0], v[1]),
                         _mm512_gf2p8affine_epi64_epi8(v[0], v[1], 0x63), v[1]};
        _mm512_mask_storeu_epi8(out + 4, mask, v[0]);
        fwrite(out, sizeof out, 1, stdout);
    }
}
"""


def test_the_wide_models_equal_the_cpu(tmp_path):
    features = BACKENDS["avx512"].features
    if not set(features) <= set(FLAGS):
        pytest.skip("this CPU has no AVX-512 with GFNI")
    right = (FOLDER / "wide_intrinsics.h").read_text()
    assert all(name in WIDE_PROGRAM for name in re.findall(r"#define (_mm\w+)", right))

    def results(models):
        (header := tmp_path / "models.h").write_text(models)
        flags = [f'-DHEADER="{header}"', *(f"-m{feature}" for feature in features)]
        command = ["cc", *flags, "-xc", "-", "-o", tmp_path / "m"]
        subprocess.run(command, input=WIDE_PROGRAM.encode(), check=True)
        data = random.Random(0).randbytes(192 * 500) + bytes(192) + b"\xff" * 192
        return subprocess.run([tmp_path / "m"], input=data, capture_output=True, check=True).stdout

    assert results(right) == results("") != results(right.replace("% 8", "% 4"))
