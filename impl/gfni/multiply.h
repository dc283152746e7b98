/* Multiplication with GFNI: a product with s is an 8 by 8 bit matrix, which vgf2p8affineqb applies
 * to each byte, in any field. avx2/vector.h lists what this file supplies. */

static const _Alignas(32) uint8_t basis[OP_ACTIONS][8][32] = OP_MATRIX_BASIS;

typedef vector operand, multiplier;

INLINE operand split(vector x) { return x; }

/* With AVX-512, Clang would make this load a part of vgf2p8affineqb. Versions 14 and 19 encode that
 * form with eight times its displacement, and so read the wrong multiplier. */
#if defined(__clang__) && defined(__AVX512F__)
#define IN_A_REGISTER(x) __asm__("" : "+v"(x))
#else
#define IN_A_REGISTER(x) (void)(x)
#endif

INLINE multiplier load_multiplier(const uint8_t *at) {
    multiplier m = _mm256_broadcastq_epi64(_mm_loadl_epi64((const __m128i_u *)at));
    IN_A_REGISTER(m);
    return m;
}

INLINE vector times(multiplier m, operand x) { return _mm256_gf2p8affine_epi64_epi8(x, m, 0); }

INLINE vector times_low(multiplier m, operand x) { return times(m, x); }

INLINE void gain_two(vector *first, vector *second, const uint8_t *m0, const uint8_t *m1,
                     operand x) {
    *first ^= times(load_multiplier(m0), x);
    *second ^= times(load_multiplier(m1), x);
}

INLINE void settle_two(vector *first, vector *second) { (void)first, (void)second; }

INLINE vector split_half(const uint8_t *at) { return load_twice(at); }

INLINE vector times_half(const uint8_t *m, vector x) { return times(load_multiplier(m), x); }

INLINE half fold_half(vector sum) { return low_half(sum); }

INLINE multiplier unfold(vector m) { return m; }

INLINE void keep(uint8_t *at, vector m) { _mm_storel_epi64((__m128i_u *)at, low_half(m)); }

/* Lane 0 makes the first four bytes of each matrix, and lane 1 the last four. */
INLINE void prepare16(size_t action, uint8_t *multipliers, const uint8_t *scalars) {
    static const _Alignas(32) uint8_t rows[OP_ACTIONS][4][32] = OP_MATRIX_ROWS;
    const vector s = load_twice(scalars), join = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    vector bytes[4], halves[4];
    EACH(k, 4) bytes[k] = times(load(rows[action][k]), s);
    interleave(halves, bytes[0], bytes[1], bytes[2], bytes[3]);
    EACH(i, 4) store(multipliers + 32 * i, _mm256_permutevar8x32_epi32(halves[i], join));
}

/* The CPU inverts in the field of AES, so the scalar goes there and back. */
INLINE vector inverse_256(size_t field, vector s) {
    static const uint8_t maps[OP_FIELDS][2][8] = OP_AES_MAPS;
    const vector there = times(load_multiplier(maps[field][0]), s);
    return _mm256_gf2p8affineinv_epi64_epi8(there, load_multiplier(maps[field][1]), 0);
}
