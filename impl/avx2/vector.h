/* What the leaves on 256-bit vectors share: names for loads, stores and one transposition.
 *
 * Another back end may borrow this folder's files, with a multiply.h of its own. That supplies:
 *
 *   operand, split          32 bytes, made ready to be multiplied by many scalars
 *   multiplier, times       a multiplier in registers, and its product with an operand
 *   times_low               that product, for a multiplier that ignores the high nibbles
 *   gain_two, settle_two    over GF(16): two sums gain their own multiples of one operand, in any
 *                           form that the latter turns into their bytes
 *   split_half, times_half  the same for 16 bytes; fold_half turns a sum of those into its bytes
 *   basis, unfold, keep     a multiplier as one vector: those of the powers of two, and how such a
 *                           vector gets to registers and to memory
 *   prepare16               the multipliers of 16 scalars
 *   inverse_256             over GF(256): the inverse of the scalar that fills a vector
 */
#ifndef OILPROOF_VECTOR_H
#define OILPROOF_VECTOR_H

#include <immintrin.h>

#include "kernels/fields.h"
#include "kernels/leaves.h"

/* Callers pass constant counts of vectors, so each use is unrolled and lives in registers. */
#define INLINE static inline __attribute__((always_inline))
#define EACH(i, count) _Pragma("GCC unroll 8") for (size_t i = 0; i < (count); i++)

typedef __m256i vector;
typedef __m128i half;

INLINE vector load(const uint8_t *at) { return _mm256_loadu_si256((const __m256i_u *)at); }
/* For a value with two uses, which gcc would load twice. */
INLINE vector load_once(const uint8_t *at) { return *(const volatile __m256i_u *)at; }
INLINE half load_half(const uint8_t *at) { return _mm_loadu_si128((const __m128i_u *)at); }
INLINE vector load_twice(const uint8_t *at) { return _mm256_broadcastsi128_si256(load_half(at)); }
INLINE void store(uint8_t *at, vector x) { _mm256_storeu_si256((__m256i_u *)at, x); }
INLINE void store_half(uint8_t *at, half x) { _mm_storeu_si128((__m128i_u *)at, x); }
INLINE vector splat(uint8_t byte) { return _mm256_set1_epi8((char)byte); }
INLINE vector zero(void) { return _mm256_setzero_si256(); }
INLINE half low_half(vector x) { return _mm256_castsi256_si128(x); }
INLINE vector swap_lanes(vector x) { return _mm256_permute2x128_si256(x, x, 0x01); }

/* A hint reads nothing, so it may point past a buffer. */
INLINE void prefetch(const uint8_t *from, size_t ahead) {
    __builtin_prefetch((const void *)((uintptr_t)from + ahead));
}

/* Within each lane, dword j of out[i] gets byte 4 * i + j of a, b, c and d. */
INLINE void interleave(vector out[4], vector a, vector b, vector c, vector d) {
    const vector ab0 = _mm256_unpacklo_epi8(a, b), ab1 = _mm256_unpackhi_epi8(a, b);
    const vector cd0 = _mm256_unpacklo_epi8(c, d), cd1 = _mm256_unpackhi_epi8(c, d);
    out[0] = _mm256_unpacklo_epi16(ab0, cd0);
    out[1] = _mm256_unpackhi_epi16(ab0, cd0);
    out[2] = _mm256_unpacklo_epi16(ab1, cd1);
    out[3] = _mm256_unpackhi_epi16(ab1, cd1);
}

static const _Alignas(32) uint8_t inverses[OP_FIELDS][8][32] = OP_INVERSE;

#include <multiply.h>

/* The multiplier of the scalar that fills `scalar`, as the sum of those of its bits. */
INLINE vector multiplier_of(size_t action, vector scalar) {
    vector sum = zero();
    EACH(bit, 8) {
        if (bit == 4 && op_nibbles(action))
            break;
        const vector on_top = _mm256_slli_epi16(scalar, 7 - (int)bit);
        sum ^= _mm256_cmpgt_epi8(zero(), on_top) & load(basis[action][bit]);
    }
    return sum;
}

/* `prepare`, on 1 scalar or on 16. Its `field` may be any action. */
OP_STEP void prepare_few(const op_run_sizes *sizes, uint8_t *multipliers, const uint8_t *scalars) {
    if (sizes->count == 1)
        keep(multipliers, multiplier_of(sizes->field, splat(*scalars)));
    else
        prepare16(sizes->field, multipliers, scalars);
}

#endif
