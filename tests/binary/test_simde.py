"""The models of instructions that a CPU may lack, against the plain C of SIMDe."""

import ctypes
import subprocess
from random import Random

import pytest

from oilproof.proofs.binary import x86
from oilproof.proofs.binary.image import Image
from oilproof.proofs.binary.machine import model_name
from oilproof.proofs.binary.terms import Store
from oilproof.proofs.binary.values import pack, unary, unpack
from oilproof.proofs.foreign import store as foreign_store
from oilproof.proofs.foreign.field import field
from oilproof.proofs.foreign.machine import Machine as ForeignMachine

# Each line writes zmm0. In its C, a to c are zmm0 to zmm2, A to C their lower halves, and k is k1.
GFNI = {
    "vgf2p8affineqb ymm0, ymm1, ymm2, 0x63": "low(_mm256_gf2p8affine_epi64_epi8(B, C, 0x63))",
    "vgf2p8affineinvqb ymm0, ymm1, ymm2, 0x63": "low(_mm256_gf2p8affineinv_epi64_epi8(B, C, 0x63))",
    "vgf2p8mulb ymm0, ymm1, ymm2": "low(_mm256_gf2p8mul_epi8(B, C))",
}
AVX512 = {
    "vgf2p8affineqb zmm0, zmm1, zmm2, 0": "_mm512_gf2p8affine_epi64_epi8(b, c, 0)",
    "vmovdqu8 zmm0{k1}, zmm1": "_mm512_mask_mov_epi8(a, k, b)",
    "vmovdqu8 zmm0{k1}{z}, zmm1": "_mm512_maskz_mov_epi8(k, b)",
    "vmovdqa64 zmm0{k1}, zmm1": "_mm512_mask_mov_epi64(a, k, b)",
    "vpbroadcastq zmm0, xmm1": "_mm512_broadcastq_epi64(_mm256_castsi256_si128(B))",
    "vpbroadcastw zmm0, xmm1": "_mm512_broadcastw_epi16(_mm256_castsi256_si128(B))",
    "vpermq zmm0, zmm1, zmm2": "_mm512_permutexvar_epi64(b, c)",
    "vpshufb zmm0, zmm1, zmm2": "_mm512_shuffle_epi8(b, c)",
    "vpaddw zmm0, zmm1, zmm2": "_mm512_add_epi16(b, c)",
    "vpandnq zmm0, zmm1, zmm2": "_mm512_andnot_si512(b, c)",
    "vpxorq zmm0{k1}, zmm1, zmm2": "_mm512_mask_xor_epi64(a, k, b, c)",
    "vpunpckhbw zmm0, zmm1, zmm2": "_mm512_unpackhi_epi8(b, c)",
    "vshufi64x2 zmm0, zmm1, zmm2, 0xb1": "simde_mm512_shuffle_i64x2(b, c, 0xb1)",
    **{
        f"vpternlogq zmm0, zmm1, zmm2, {table}": f"_mm512_ternarylogic_epi64(a, b, c, {table})"
        for table in (0x96, 0x78, 0xCA, 0x1E, 0x28, 0xE8)
    },
}
LINES = GFNI | AVX512

HEAD = """
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#include <simde/x86/gfni.h>
#define low(x) _mm512_inserti64x4(_mm512_setzero_si512(), x, 0)
void expected(int line, void *out, const char *in, uint64_t k) {
    __m512i a = _mm512_loadu_si512(in), b = _mm512_loadu_si512(in + 64);
    __m512i c = _mm512_loadu_si512(in + 128);
    __m256i B = _mm512_castsi512_si256(b), C = _mm512_castsi512_si256(c);
"""


@pytest.fixture(scope="module")
def simde(tmp_path_factory):
    """A library with `expected`, and with each instruction under the name of its number."""
    source = tmp_path_factory.mktemp("simde") / "simde.c"
    text = HEAD
    for n, call in enumerate(LINES.values()):
        text += f"if (line == {n}) _mm512_storeu_si512(out, {call});\n"
    code = "".join(f".globl line{n}; line{n}: {line};" for n, line in enumerate(LINES))
    source.write_text(f'{text}}}\n__asm__(".text; .intel_syntax noprefix; {code} .att_syntax");')
    path = source.with_suffix(".so")
    subprocess.run(["gcc", "-w", "-Wno-psabi", "-fPIC", "-shared", source, "-o", path], check=True)
    return path


def run(machine, instruction, cells, mask=0):
    machine.vectors[:3] = [pack(cells[k : k + 64]) for k in (0, 64, 128)]
    machine.masks[1] = [255 * (mask >> k & 1) for k in range(64)]
    machine.models[model_name(instruction)](machine, instruction)()
    return (unpack(machine.vectors[0]) + [0] * 32)[:64]


@pytest.mark.parametrize(
    "line, own", [*((line, True) for line in LINES), *((line, False) for line in GFNI)]
)
def test_model_agrees_with_simde(line, own, simde, value):
    image, number = Image(simde), list(LINES).index(line)
    machine = x86.machine(image, Store())
    if not own:
        machine = ForeignMachine(image, foreign_store.Store(field("gf256")))
        machine.memory.begin({}, set())
    instruction = image.decode(image.address(f"line{number}"))
    rng, store, out = Random(line), machine.domain, ctypes.create_string_buffer(64)
    for trial in range(8):
        state, mask, s = rng.randbytes(192), rng.getrandbits(64), store.atom("s")
        cells, atoms = list(state), store.atoms("x", 64).tolist()
        known = {s: 1, **dict(zip(atoms, state[64:], strict=False))}
        if trial % 2 and "gf2p8" in line:
            cells[64:] = atoms + [store.apply(unary(byte.__mul__), s) for byte in state[128:]]
        ctypes.CDLL(str(simde)).expected(number, out, state, ctypes.c_uint64(mask))
        after = run(machine, instruction, cells, mask)
        assert bytes(value(store, cell, known) for cell in after) == out.raw
