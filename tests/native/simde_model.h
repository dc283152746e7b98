/* Included ahead of each source, this makes the gfni and avx512 back ends run on any CPU with AVX2
 * and AES-NI: SIMDe's portable models stand in for their other instructions. */
#include <immintrin.h>
#include <simde/x86/avx512/add.h>
#include <simde/x86/avx512/broadcast.h>
#include <simde/x86/avx512/cast.h>
#include <simde/x86/avx512/loadu.h>
#include <simde/x86/avx512/permutexvar.h>
#include <simde/x86/avx512/set1.h>
#include <simde/x86/avx512/setr.h>
#include <simde/x86/avx512/setzero.h>
#include <simde/x86/avx512/shuffle.h>
#include <simde/x86/avx512/storeu.h>
#include <simde/x86/gfni.h>

/* A call, since the leaves unroll their products many times. */
#define MODEL static __attribute__((noinline, unused))

MODEL __m256i model_affine(__m256i x, __m256i matrices) {
    return simde_mm256_gf2p8affine_epi64_epi8(x, matrices, 0);
}

MODEL __m512i model_wide_affine(__m512i x, __m512i matrices) {
    return simde_mm512_gf2p8affine_epi64_epi8(x, matrices, 0);
}

/* SIMDe looks inverses up in a table, and a secret may not steer an address. This is x^254. */
MODEL __m256i model_inverse(__m256i x) {
    __m256i power = _mm256_set1_epi8(1);
    for (size_t k = 0; k < 7; k++) {
        x = simde_mm256_gf2p8mul_epi8(x, x);
        power = simde_mm256_gf2p8mul_epi8(power, x);
    }
    return power;
}

/* SIMDe 0.7.4 lacks the next three. */
MODEL __m512i model_masked_load(uint64_t mask, const uint8_t *from) {
    uint8_t bytes[64] = {0};
    for (size_t k = 0; k < 64; k++)
        if (mask >> k & 1)
            bytes[k] = from[k];
    return simde_mm512_loadu_si512(bytes);
}

MODEL void model_masked_store(uint8_t *to, uint64_t mask, __m512i x) {
    for (size_t k = 0; k < 64; k++)
        if (mask >> k & 1)
            to[k] = ((const uint8_t *)&x)[k];
}

MODEL __attribute__((target("aes"))) __m512i model_round(__m512i state, __m512i key, int last) {
    for (size_t k = 0; k < 4; k++) {
        __m128i *block = (__m128i *)&state + k, own = ((const __m128i *)&key)[k];
        *block = last ? _mm_aesenclast_si128(*block, own) : _mm_aesenc_si128(*block, own);
    }
    return state;
}

#undef _mm256_gf2p8affine_epi64_epi8
#undef _mm256_gf2p8affineinv_epi64_epi8
#undef _mm512_gf2p8affine_epi64_epi8
#undef _mm512_setr_epi64
#undef _mm512_shuffle_i64x2
#define _mm256_gf2p8affine_epi64_epi8(x, matrices, constant) (model_affine(x, matrices) ^ constant)
#define _mm512_gf2p8affine_epi64_epi8(x, matrices, constant) \
    (model_wide_affine(x, matrices) ^ constant)
#define _mm256_gf2p8affineinv_epi64_epi8(x, matrices, constant) \
    (model_affine(model_inverse(x), matrices) ^ constant)
#define _mm512_maskz_loadu_epi8 model_masked_load
#define _mm_maskz_loadu_epi8(mask, from) _mm512_castsi512_si128(model_masked_load(mask, from))
#define _mm512_zextsi128_si512(x) model_masked_load(0xffff, (uint8_t *)(__m128i[]){x})
#define _mm512_zextsi256_si512(x) model_masked_load(0xffffffff, (uint8_t *)(__m256i[]){x})
#define _mm512_mask_storeu_epi8 model_masked_store
#define _mm512_aesenc_epi128(state, key) model_round(state, key, 0)
#define _mm512_aesenclast_epi128(state, key) model_round(state, key, 1)
#define _mm512_add_epi16 simde_mm512_add_epi16
#define _mm512_broadcast_i32x4 simde_mm512_broadcast_i32x4
#define _mm512_broadcastq_epi64 simde_mm512_broadcastq_epi64
#define _mm512_castsi128_si512 simde_mm512_castsi128_si512
#define _mm512_castsi256_si512 simde_mm512_castsi256_si512
#define _mm512_castsi512_si128 simde_mm512_castsi512_si128
#define _mm512_castsi512_si256 simde_mm512_castsi512_si256
#define _mm512_loadu_si512 simde_mm512_loadu_si512
#define _mm512_permutexvar_epi64 simde_mm512_permutexvar_epi64
#define _mm512_set1_epi8 simde_mm512_set1_epi8
#define _mm512_set1_epi16 simde_mm512_set1_epi16
#define _mm512_setr_epi64 simde_mm512_setr_epi64
#define _mm512_setzero_si512 simde_mm512_setzero_si512
#define _mm512_shuffle_epi8 simde_mm512_shuffle_epi8
#define _mm512_shuffle_i64x2 simde_mm512_shuffle_i64x2
#define _mm512_storeu_si512 simde_mm512_storeu_si512
