/* Multiplication with AVX2: s * b = s * (low nibble of b) + s * (high nibble of b), and vpshufb
 * looks up each in a table of 16 bytes. vector.h lists what this file supplies. */

static const _Alignas(32) uint8_t basis[OP_ACTIONS][8][32] = OP_NIBBLES_BASIS;

typedef struct {
    vector low, high;
} operand, multiplier;

INLINE vector lookup(vector table, vector index) { return _mm256_shuffle_epi8(table, index); }

INLINE operand split(vector x) {
    return (operand){x & splat(15), _mm256_srli_epi16(x, 4) & splat(15)};
}

INLINE multiplier load_multiplier(const uint8_t *at) {
    return (multiplier){load_twice(at), load_twice(at + 16)};
}

INLINE vector times(multiplier m, operand x) {
    return lookup(m.low, x.low) ^ lookup(m.high, x.high);
}

INLINE vector times_low(multiplier m, operand x) { return lookup(m.low, x.low); }

/* The low table of one scalar and the high table of the other make one that gives both products of
 * a nibble. The first sum takes those of the low nibbles, and the second those of the high ones. */
INLINE void gain_two(vector *first, vector *second, const uint8_t *m0, const uint8_t *m1,
                     operand x) {
    const vector both = load_twice(m0) ^ load_twice(m1 + 16);
    *first ^= lookup(both, x.low);
    *second ^= lookup(both, x.high);
}

INLINE void settle_two(vector *first, vector *second) {
    const vector swapped = (_mm256_srli_epi16(*first, 4) ^ *second) & splat(15);
    *first ^= _mm256_slli_epi16(swapped, 4);
    *second ^= swapped;
}

/* Low nibbles go to lane 0 and high ones to lane 1, as in a multiplier: one lookup does both. */
INLINE vector split_half(const uint8_t *at) {
    return _mm256_srlv_epi32(load_twice(at), _mm256_setr_epi32(0, 0, 0, 0, 4, 4, 4, 4)) & splat(15);
}

INLINE vector times_half(const uint8_t *m, vector x) { return lookup(load(m), x); }

INLINE half fold_half(vector sum) { return low_half(sum) ^ _mm256_extracti128_si256(sum, 1); }

INLINE multiplier unfold(vector m) {
    return (multiplier){_mm256_permute2x128_si256(m, m, 0x00),
                        _mm256_permute2x128_si256(m, m, 0x11)};
}

INLINE void keep(uint8_t *at, vector m) { store(at, m); }

/* With p0..p3 the products of s and the bits of a nibble, entry k of that nibble's table is
 * (0, p0, p1, p0 + p1)[k % 4] + (0, p2, p3, p2 + p3)[k / 4]. Both lists are made for 16 scalars at
 * once, and each table then costs two shuffles. */
INLINE void prepare16(size_t action, uint8_t *multipliers, const uint8_t *scalars) {
    static const _Alignas(32) uint8_t low[OP_ACTIONS][4][32] = OP_NIBBLES_LOW;
    static const _Alignas(32) uint8_t high[OP_ACTIONS][4][32] = OP_NIBBLES_HIGH;
    const operand s = split(load_twice(scalars));
    vector p[4], inner[4], outer[4];
    EACH(k, 4) p[k] = times((multiplier){load(low[action][k]), load(high[action][k])}, s);
    interleave(inner, zero(), p[0], p[1], p[0] ^ p[1]);
    interleave(outer, zero(), p[2], p[3], p[2] ^ p[3]);
    EACH(j, 4) {
        const int a = 0x04040404 * (int)j, b = a + 0x01010101, c = b + 0x01010101,
                  d = c + 0x01010101;
        const vector cycle = _mm256_set1_epi32(a + 0x03020100);
        const vector stretch = _mm256_setr_epi32(a, b, c, d, a, b, c, d);
        EACH(i, 4)
        store(multipliers + 32 * (4 * i + j), lookup(inner[i], cycle) ^ lookup(outer[i], stretch));
    }
}

/* All 16 rows of the table are read, one to a lane. The saturating sum sets bit 7, so that vpshufb
 * gives 0, unless the high nibble names the row. */
INLINE vector inverse_256(size_t field, vector s) {
    const vector lanes = _mm256_setr_epi64x(0, 0, 0x1010101010101010, 0x1010101010101010);
    vector found = zero();
    EACH(k, 8) {
        const vector index = _mm256_adds_epu8(s ^ (lanes ^ splat((uint8_t)(32 * k))), splat(0x70));
        found ^= lookup(load(inverses[field][k]), index);
    }
    return found ^ swap_lanes(found);
}
