/* The vector leaves that find the pivot row: search, select and pair. */
#include "avx2/columns.h"
#include "limits.inc"

_Static_assert(OP_MAX_OIL <= OP_MAX_HEIGHT, "a column must fit four vectors");

/* The sum of all 32 bytes, in each of them. */
INLINE vector sum_of_bytes(vector x) {
    x ^= swap_lanes(x);
    x ^= _mm256_alignr_epi8(x, x, 8);
    x ^= _mm256_alignr_epi8(x, x, 4);
    x ^= _mm256_alignr_epi8(x, x, 2);
    return x ^ _mm256_alignr_epi8(x, x, 1);
}

/* The inverse of the scalar that fills a vector. */
OP_STEP void inverse_of(const size_t *field, uint8_t *inverse, const vector *s) {
    const vector all = op_nibbles(*field)
                           ? _mm256_shuffle_epi8(load_twice(inverses[*field][0]), *s & splat(15))
                           : inverse_256(*field, *s);
    *inverse = (uint8_t)_mm_cvtsi128_si32(low_half(all));
}

/* The pivot is the sum of the `marked` bytes. Gives its inverse, and whether it is not zero. */
OP_STEP void pivot_of(const size_t *field, uint8_t *inverse, uint8_t *found, const vector *marked) {
    const vector pivot = sum_of_bytes(*marked);
    inverse_of(field, inverse, &pivot);
    *found = (uint8_t)~_mm_cvtsi128_si32(low_half(_mm256_cmpeq_epi8(pivot, zero())));
}

/* The number of each row of a column, a byte each. */
#define EIGHT(k) k, k + 1, k + 2, k + 3, k + 4, k + 5, k + 6, k + 7
#define VECTOR(k) EIGHT(k), EIGHT(k + 8), EIGHT(k + 16), EIGHT(k + 24)
static const _Alignas(32) uint8_t row_numbers[128] = {VECTOR(0), VECTOR(32), VECTOR(64),
                                                      VECTOR(96)};

/* Byte k of `seen` is 0xff if a byte before k is not zero. Shifts by 1, 2, 4 and 8 bytes spread
 * that through a lane, and the last byte of each lane carries it on. */
OP_CALLED uint8_t OP_KERNEL(search)(const op_search_sizes *sizes, uint8_t *mask, uint8_t *inverse,
                                    const uint8_t *column) {
    const size_t field = sizes->field, width = sizes->width, start = sizes->start, end = sizes->end;
    const vector first = splat((uint8_t)start), final = splat((uint8_t)(end - 1));
    vector carried = zero(), marked = zero();
    for (size_t at = 0; at < width; at += 32) {
        const vector k = load(row_numbers + at), entries = load(column + at);
        const vector window = ~(_mm256_cmpgt_epi8(first, k) | _mm256_cmpgt_epi8(k, final));
        vector upto = window & ~_mm256_cmpeq_epi8(entries, zero());
        upto |= _mm256_slli_si256(upto, 1);
        upto |= _mm256_slli_si256(upto, 2);
        upto |= _mm256_slli_si256(upto, 4);
        upto |= _mm256_slli_si256(upto, 8);
        const vector last = _mm256_shuffle_epi8(upto, splat(15));
        const vector seen =
            _mm256_slli_si256(upto, 1) | carried | _mm256_permute2x128_si256(last, last, 0x08);
        carried |= last | swap_lanes(last);
        store(mask + at, window & ~seen);
        marked ^= entries & window & ~seen;
    }
    uint8_t found;
    pivot_of(&field, inverse, &found, &marked);
    return found;
}

/* Interleaves the sums so far of two sets of columns, and adds their halves. After four rounds,
 * byte j of each lane is the sum of that lane of column j. */
#define MERGE(bits, a, b) (_mm256_unpacklo_epi##bits(a, b) ^ _mm256_unpackhi_epi##bits(a, b))

/* out[j] = the sum over k of mask[k] & columns[j][k], for 16 columns. */
OP_STEP void masked_sums(const op_rows_sizes *sizes, uint8_t *out, const uint8_t *mask,
                         const uint8_t *columns) {
    vector fours[4];
    EACH(group, 4) {
        vector ones[4];
        EACH(k, 4) {
            const uint8_t *column = columns + (4 * group + k) * sizes->stride;
            ones[k] = zero();
            EACH(i, sizes->width / 32) ones[k] ^= load(column + 32 * i) & load(mask + 32 * i);
        }
        fours[group] = MERGE(16, MERGE(8, ones[0], ones[1]), MERGE(8, ones[2], ones[3]));
    }
    const vector sums = MERGE(64, MERGE(32, fours[0], fours[1]), MERGE(32, fours[2], fours[3]));
    store_half(out, low_half(sums ^ swap_lanes(sums)));
}

/* A copy that no store can change, so that the compiler keeps it in registers across a loop. */
INLINE const uint8_t *held(vector copy[4], const uint8_t *column, size_t pieces) {
    EACH(i, pieces) copy[i] = load(column + 32 * i);
    return (const uint8_t *)copy;
}

INLINE void select_by(const op_select_sizes *sizes, uint8_t *out, multiplier m, const uint8_t *mask,
                      const uint8_t *columns, size_t pieces) {
    const op_rows_sizes sixteen = {16, 32 * pieces, sizes->stride};
    vector copy[4];
    mask = held(copy, mask, pieces);
    for (size_t j = 0, count = sizes->count; j < count; j += 16) {
        half sums;
        masked_sums(&sixteen, (uint8_t *)&sums, mask, columns + j * sixteen.stride);
        store_half(out + j, low_half(times(m, split(_mm256_zextsi128_si256(sums)))));
    }
}

OP_CALLED void OP_KERNEL(select)(const op_select_sizes *sizes, uint8_t *out, const uint8_t *scalar,
                                 const uint8_t *mask, const uint8_t *columns) {
    const multiplier m = unfold(multiplier_of(sizes->field, splat(*scalar)));
#define SELECT(pieces) select_by(sizes, out, m, mask, columns, pieces)
    BY_WIDTH(sizes->width, SELECT);
}

OP_CALLED void OP_KERNEL(pair)(const op_pair_sizes *sizes, uint8_t *out, const uint8_t *a,
                               const uint8_t *b) {
    const int shift = 4 * (int)sizes->high;
    for (size_t at = 0, width = sizes->width; at < width; at += 32) {
        const vector low = _mm256_srli_epi16(load(a + at), shift) & splat(15);
        const vector high = _mm256_srli_epi16(load(b + at), shift) & splat(15);
        store(out + at, low ^ _mm256_slli_epi16(high, 4));
    }
}
