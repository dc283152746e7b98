/* The leaves that make sums of products, on 512 bits: combine, combine4 and combine_band.
 *
 * A row is cut into strips that fit the registers. A mask cuts a strip's last vector to size, so
 * nothing is read past a row. Rows of 16 or 32 bytes with no gaps share their vectors instead. */
#include "avx512/wide.h"

/* A strip of `width` bytes in so many `pieces`, for `outputs` lists of multipliers that start
 * `spacing` bytes apart. A vector holds `share` rows: 1, 2 or 4. A last piece of up to 16 bytes may
 * be loaded as a `short_tail`, which seldom crosses a cache line. */
typedef struct {
    size_t width, pieces, outputs, spacing, share, short_tail;
} wide_strip_sizes;

/* The arguments of a leaf that sums, with the distances between its outputs and its lists of
 * multipliers in bytes. */
typedef struct {
    uint8_t *out;
    const uint8_t *multipliers, *rows;
    size_t count, stride, out_stride, spacing;
} job;

/* The same for the first `count` rows of a band. */
typedef struct {
    wide_strip_sizes strip;
    size_t count;
} column_sizes;

enum { MOST_SUMS = 16 };

INLINE __mmask64 last_bytes(const wide_strip_sizes *s) {
    return ~(__mmask64)0 >> (64 * s->pieces - s->width);
}

INLINE wide load_piece(const wide_strip_sizes *s, const uint8_t *row, size_t i) {
    const uint8_t *at = row + 64 * i;
    if (i + 1 < s->pieces)
        return load_wide(at);
    if (s->short_tail)
        return _mm512_zextsi128_si512(_mm_maskz_loadu_epi8((__mmask16)last_bytes(s), at));
    return _mm512_maskz_loadu_epi8(last_bytes(s), at);
}

/* The multipliers of the rows that share a vector, each over the bytes of its own. */
INLINE wide matrices(size_t share, const uint8_t *m) {
    if (share == 4)
        return _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 0, 1, 1, 2, 2, 3, 3),
                                        _mm512_castsi256_si512(load(m)));
    if (share == 2)
        return _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 0, 0, 0, 1, 1, 1, 1),
                                        _mm512_castsi128_si512(load_half(m)));
    return load_wide_multiplier(m);
}

/* The sums of so many outputs gain their own multiples of the rows of one vector. */
INLINE void gain_some(const wide_strip_sizes *s, size_t outputs, wide *sums, const uint8_t *m,
                      const uint8_t *row) {
    EACH(i, s->pieces) {
        const wide x = s->share > 1 ? load_wide(row) : load_piece(s, row, i);
        EACH(r, outputs) {
            sums[r * s->pieces + i] ^= times_wide(matrices(s->share, m + r * s->spacing), x);
        }
    }
}

OP_STEP void gain_wide(const wide_strip_sizes *s, wide *sums, const uint8_t *m,
                       const uint8_t *row) {
    gain_some(s, s->outputs, sums, m, row);
}

INLINE wide_strip_sizes unshared(wide_strip_sizes s) {
    s.share = 1;
    return s;
}

/* Adds up the parts of a sum that come from different rows. */
INLINE wide fold(size_t share, wide sum) {
    if (share > 1)
        sum ^= _mm512_shuffle_i64x2(sum, sum, 0x4e);
    if (share > 2)
        sum ^= _mm512_shuffle_i64x2(sum, sum, 0xb1);
    return sum;
}

/* Each output gains its sums. A load that meets a masked store waits, so the loads come first. */
OP_STEP void finish_wide(const wide_strip_sizes *s, uint8_t *const *outs, const wide *sums) {
    const size_t last = s->pieces - 1;
    wide totals[MOST_SUMS];
    EACH(r, s->outputs) {
        EACH(i, s->pieces) {
            const size_t k = r * s->pieces + i;
            totals[k] = fold(s->share, sums[k]) ^ load_piece(s, outs[r], i);
        }
    }
    EACH(r, s->outputs) {
        const wide *own = totals + r * s->pieces;
        EACH(i, last) store_wide(outs[r] + 64 * i, own[i]);
        _mm512_mask_storeu_epi8(outs[r] + 64 * last, last_bytes(s), own[last]);
    }
}

/* Two steps at a time let one instruction add three vectors. */
INLINE void strip(job j, size_t width, size_t outputs, size_t pieces, size_t share, size_t tail) {
    const wide_strip_sizes s = {width, pieces, outputs, j.spacing, share, tail},
                           single = unshared(s);
    wide sums[MOST_SUMS];
    EACH(r, outputs) { EACH(i, pieces) sums[r * pieces + i] = _mm512_setzero_si512(); }
#define GAIN(sizes, k) \
    gain_wide(&sizes, sums, j.multipliers + (k) * OP_MULTIPLIER_BYTES, j.rows + (k) * j.stride)
    size_t k = 0;
    for (; k + 2 * share <= j.count; k += 2 * share) {
        GAIN(s, k);
        GAIN(s, k + share);
    }
    for (; k < j.count; k++)
        GAIN(single, k);
    uint8_t *outs[4];
    EACH(r, outputs) outs[r] = j.out + r * j.out_stride;
    finish_wide(&s, outs, sums);
}

INLINE void strips(job j, size_t width, size_t outputs) {
    if (width == j.stride && width == 16)
        strip(j, 16, outputs, 1, 4, 0);
    else if (width == j.stride && width == 32)
        strip(j, 32, outputs, 1, 2, 0);
    else
        for (size_t part; width; width -= part, j.out += part, j.rows += part) {
            part = op_least(width, 256);
            if (part > 192)
                strip(j, part, outputs, 4, 1, 0);
            else if (part > 128)
                strip(j, part, outputs, 3, 1, 0);
            else if (part > (outputs == 1 ? 80 : 64))
                strip(j, part, outputs, 2, 1, 0);
            else if (part > 64)
                strip(j, part, outputs, 2, 1, 1);
            else
                strip(j, part, outputs, 1, 1, 0);
        }
}

OP_CALLED void OP_KERNEL(combine)(const op_rows_sizes *sizes, uint8_t *out,
                                  const uint8_t *multipliers, const uint8_t *rows) {
    strips((job){out, multipliers, rows, sizes->count, sizes->stride, 0, 0}, sizes->width, 1);
}

OP_CALLED void OP_KERNEL(combine4)(const op_tile_sizes *sizes, uint8_t *out,
                                   const uint8_t *multipliers, const uint8_t *rows) {
    const size_t width = sizes->width, spacing = sizes->spacing * OP_MULTIPLIER_BYTES;
    strips((job){out, multipliers, rows, sizes->count, width, width, spacing}, width, 4);
}

/* The first `count` outputs gain the same multiples, each of its own entries of a band. */
OP_STEP void gain_wide_column(const column_sizes *sizes, wide *sums, const uint8_t *m,
                              const uint8_t *const *entries) {
    EACH(r, sizes->count) gain_some(&sizes->strip, 1, sums + r, m, entries[r]);
}

/* Column j of row r is at band + row[r] + j * width. In a triangle, the first three columns lack
 * some of the rows. Each step asks for its share of the next four rows, as avx2/combine.c does. */
INLINE void band_strip(const op_four_rows_sizes *sizes, uint8_t *out, const uint8_t *multipliers,
                       const uint8_t *band, size_t share) {
    const size_t columns = sizes->columns, triangular = sizes->triangular, width = sizes->width;
    const wide_strip_sizes s = {width, 1, 4, 0, share, 0}, single = unshared(s);
    const uint8_t *at[4];
    size_t row[4], j = 3 * triangular;
    wide sums[4];
    EACH(r, 4) row[r] = (r * columns - triangular * op_triangle(r)) * width;
    EACH(r, 4) sums[r] = _mm512_setzero_si512();
#define GAIN_COLUMN(strip, count, j)                  \
    EACH(r, count) at[r] = band + row[r] + j * width; \
    gain_wide_column(&(column_sizes){strip, count}, sums, multipliers + j * OP_MULTIPLIER_BYTES, at)
    if (triangular) {
        EACH(k, 3) { GAIN_COLUMN(single, k + 1, k); }
    }
    for (size_t ahead = row[3] + columns * width; j + share <= columns; j += share) {
        EACH(line, 4) prefetch(band, ahead + 64 * line);
        GAIN_COLUMN(s, 4, j);
        ahead += 4 * share * width;
    }
    for (; share > 1 && j < columns; j++) {
        GAIN_COLUMN(single, 4, j);
    }
    finish_wide(&s, (uint8_t *[]){out, out + width, out + 2 * width, out + 3 * width}, sums);
}

OP_CALLED void OP_KERNEL(combine_band)(const op_four_rows_sizes *sizes, uint8_t *out,
                                       const uint8_t *multipliers, const uint8_t *band) {
    if (sizes->width == 16)
        band_strip(sizes, out, multipliers, band, 4);
    else if (sizes->width == 32)
        band_strip(sizes, out, multipliers, band, 2);
    else
        band_strip(sizes, out, multipliers, band, 1);
}
