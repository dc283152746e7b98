/* The vector leaves that make sums of products: combine, combine4 and combine_band.
 *
 * A row is cut into strips that fit the registers. A strip is `whole` vectors and `halves` of 16
 * bytes. Its last piece ends where the strip ends, so it may overlap the one before: both hold the
 * same sums there, and nothing is read past a row. */
#include "avx2/vector.h"

/* A strip of `width` bytes of so many `outputs`. The sums of each take a vector for each piece.
 * Whole vectors over GF(16) may be `paired`: two outputs then share their sums until the end. */
typedef struct {
    size_t width, whole, halves, outputs, paired;
} strip_sizes;

/* The same, for `count` rows or columns, which start `stride` bytes apart. */
typedef struct {
    strip_sizes strip;
    size_t count, stride;
} block_sizes;

/* The same, with the distance from the last row of a band to the next bytes to prefetch. */
typedef struct {
    block_sizes block;
    size_t ahead;
} band_block_sizes;

/* The arguments of a leaf that sums, with a list of multipliers for each output. */
typedef struct {
    uint8_t *out;
    const uint8_t *lists[4], *rows;
    size_t count, stride, out_stride;
} job;

/* `combine4`, wherever its lists are. */
typedef struct {
    size_t nibbles, count, width;
} lists_sizes;

/* Rows go BLOCK at a time, so that a proof follows each once, and not once for each count. */
enum { MOST_SUMS = 8, BLOCK = 16 };

INLINE size_t pieces(const strip_sizes *s) { return s->whole + s->halves; }

INLINE size_t whole_at(const strip_sizes *s, size_t i) {
    return i && i == s->whole - 1 && !s->halves ? s->width - 32 : 32 * i;
}

INLINE size_t half_at(const strip_sizes *s, size_t i) { return i ? 0 : s->width - 16; }

/* The sums of so many outputs gain their own multiples of one row. */
INLINE void gain_some(const strip_sizes *s, size_t outputs, vector *sums, const uint8_t *const *m,
                      const uint8_t *row) {
    EACH(i, s->whole) {
        const operand x = split(load_once(row + whole_at(s, i)));
        EACH(r, outputs) {
            vector *sum = sums + r * pieces(s) + i;
            if (!s->paired)
                *sum ^= times(load_multiplier(m[r]), x);
            else if (r % 2 == 0)
                gain_two(sum, sum + pieces(s), m[r], m[r + 1], x);
        }
    }
    EACH(i, s->halves) {
        const vector x = split_half(row + half_at(s, i));
        EACH(r, outputs) sums[r * pieces(s) + s->whole + i] ^= times_half(m[r], x);
    }
}

OP_STEP void gain(const strip_sizes *s, vector *sums, const uint8_t *const *m, const uint8_t *row) {
    gain_some(s, s->outputs, sums, m, row);
}

OP_STEP void gain_rows(const block_sizes *b, vector *sums, const uint8_t *const *lists,
                       const uint8_t *rows) {
    for (size_t k = 0; k < b->count; k++) {
        const uint8_t *m[4];
        EACH(r, b->strip.outputs) m[r] = lists[r] + k * OP_MULTIPLIER_BYTES;
        gain(&b->strip, sums, m, rows + k * b->stride);
    }
}

/* Each output gains its sums. Pieces may overlap, so its loads come before its stores. */
OP_STEP void finish_strip(const strip_sizes *s, uint8_t *const *outs, const vector *sums) {
    vector settled[MOST_SUMS];
    EACH(k, s->outputs * pieces(s)) settled[k] = sums[k];
    EACH(r, s->paired * s->outputs / 2) {
        vector *first = settled + 2 * r * s->whole;
        EACH(i, s->whole) settle_two(first + i, first + s->whole + i);
    }
    EACH(r, s->outputs) {
        const vector *own = settled + r * pieces(s);
        uint8_t *out = outs[r];
        vector wholes[4];
        half halves[2];
        EACH(i, s->whole) wholes[i] = own[i] ^ load(out + whole_at(s, i));
        EACH(i, s->halves)
        halves[i] = fold_half(own[s->whole + i]) ^ load_half(out + half_at(s, i));
        EACH(i, s->whole) store(out + whole_at(s, i), wholes[i]);
        EACH(i, s->halves) store_half(out + half_at(s, i), halves[i]);
    }
}

INLINE void strip(job j, size_t width, size_t outputs, size_t whole, size_t halves, size_t paired) {
    const strip_sizes s = {width, whole, halves, outputs, paired};
    vector sums[MOST_SUMS];
    EACH(k, outputs * pieces(&s)) sums[k] = zero();
    for (size_t k = 0; k < j.count; k += BLOCK) {
        const block_sizes block = {s, op_least(BLOCK, j.count - k), j.stride};
        const uint8_t *lists[4];
        EACH(r, outputs) lists[r] = j.lists[r] + k * OP_MULTIPLIER_BYTES;
        gain_rows(&block, sums, lists, j.rows + k * j.stride);
    }
    uint8_t *outs[4];
    EACH(r, outputs) outs[r] = j.out + r * j.out_stride;
    finish_strip(&s, outs, sums);
}

/* Runs CALL(whole, halves) for a strip of 16 to 64 bytes. */
#define BY_SHORT_WIDTH(width, CALL) \
    if ((width) > 48)               \
        CALL(2, 0);                 \
    else if ((width) > 32)          \
        CALL(1, 1);                 \
    else if ((width) == 32)         \
        CALL(1, 0);                 \
    else if ((width) > 16)          \
        CALL(0, 2);                 \
    else                            \
        CALL(0, 1)

INLINE void short_strip(job j, size_t width, size_t outputs) {
#define STRIP(whole, halves) strip(j, width, outputs, whole, halves, 0)
    BY_SHORT_WIDTH(width, STRIP);
}

/* Rows under 16 bytes pass through a padded copy. */
static __attribute__((noinline)) void narrow(const job *j, size_t width) {
    const strip_sizes s = {16, 0, 1, 1, 0};
    uint8_t padded[16] = {0};
    vector sum = zero();
    for (size_t k = 0; k < j->count; k++) {
        const uint8_t *m = j->lists[0] + k * OP_MULTIPLIER_BYTES;
        memcpy(padded, j->rows + k * j->stride, width);
        gain(&s, &sum, &m, padded);
    }
    memcpy(padded, j->out, width);
    finish_strip(&s, (uint8_t *[]){padded}, &sum);
    memcpy(j->out, padded, width);
}

OP_CALLED void OP_KERNEL(combine)(const op_rows_sizes *sizes, uint8_t *out,
                                  const uint8_t *multipliers, const uint8_t *rows) {
    job j = {out, {multipliers}, rows, sizes->count, sizes->stride, 0};
    size_t width = sizes->width;
    for (; width > 144; width -= 128, j.out += 128, j.rows += 128)
        strip(j, 128, 1, 4, 0, 0);
    if (width < 16) {
        const job copy = j;
        narrow(&copy, width);
    } else if (width <= 64)
        short_strip(j, width, 1);
    else if (width <= 80)
        strip(j, width, 1, 2, 1, 0);
    else if (width <= 96)
        strip(j, width, 1, 3, 0, 0);
    else if (width <= 112)
        strip(j, width, 1, 3, 1, 0);
    else if (width <= 128)
        strip(j, width, 1, 4, 0, 0);
    else
        strip(j, width, 1, 4, 1, 0);
}

OP_STEP void combine_lists(const lists_sizes *sizes, uint8_t *out, const uint8_t *const *lists,
                           const uint8_t *rows) {
    size_t width = sizes->width;
    job j = {out, {lists[0], lists[1], lists[2], lists[3]}, rows, sizes->count, width, width};
    if (width < 16) {
        EACH(r, 4) narrow(&(job){out + r * width, {lists[r]}, rows, j.count, width, 0}, width);
        return;
    }
    while (width) {
        const size_t part = width <= 64 ? width : width < 80 ? width - 16 : 64;
        if (sizes->nibbles && part == 32)
            strip(j, 32, 4, 1, 0, 1);
        else if (sizes->nibbles && part == 64)
            strip(j, 64, 4, 2, 0, 1);
        else
            short_strip(j, part, 4);
        width -= part, j.out += part, j.rows += part;
    }
}

OP_CALLED void OP_KERNEL(combine4)(const op_tile_sizes *sizes, uint8_t *out,
                                   const uint8_t *multipliers, const uint8_t *rows) {
    const lists_sizes all = {(size_t)op_nibbles(sizes->field), sizes->count, sizes->width};
    const uint8_t *lists[4];
    EACH(r, 4) lists[r] = multipliers + r * sizes->spacing * OP_MULTIPLIER_BYTES;
    combine_lists(&all, out, lists, rows);
}

/* The first `count` outputs gain one multiple, each of its own entry in a column of a band. */
OP_STEP void gain_column(const block_sizes *b, vector *sums, const uint8_t *m,
                         const uint8_t *const *entries) {
    const strip_sizes *s = &b->strip;
    EACH(r, b->count) gain_some(s, 1, sums + r * pieces(s), &m, entries[r]);
}

/* Four short streams defeat the CPU's prefetcher, so each of `count` columns asks for its share of
 * the next four rows. */
OP_STEP void gain_columns(const band_block_sizes *b, vector *sums, const uint8_t *multipliers,
                          const uint8_t *const *rows) {
    const strip_sizes *s = &b->block.strip;
    for (size_t j = 0; j < b->block.count; j++) {
        const uint8_t *entries[4];
        EACH(line, 2 * s->whole + s->halves)
        prefetch(rows[3], b->ahead + 4 * j * s->width + 64 * line);
        EACH(r, 4) entries[r] = rows[r] + j * s->width;
        gain_column(&(block_sizes){*s, 4, 0}, sums, multipliers + j * OP_MULTIPLIER_BYTES, entries);
    }
}

/* Column j of row r is at band + row[r] + j * width. In a triangle, the first three columns lack
 * some of the rows. */
INLINE void band_strip(const op_four_rows_sizes *sizes, uint8_t *out, const uint8_t *multipliers,
                       const uint8_t *band, size_t whole, size_t halves) {
    const size_t columns = sizes->columns, triangular = sizes->triangular, width = sizes->width;
    const strip_sizes s = {width, whole, halves, 4, 0};
    const uint8_t *at[4];
    size_t row[4];
    vector sums[MOST_SUMS];
    EACH(r, 4) row[r] = (r * columns - triangular * op_triangle(r)) * width;
    EACH(k, 4 * pieces(&s)) sums[k] = zero();
    if (triangular) {
        EACH(j, 3) {
            EACH(r, j + 1) at[r] = band + row[r] + j * width;
            gain_column(&(block_sizes){s, j + 1, 0}, sums, multipliers + j * OP_MULTIPLIER_BYTES,
                        at);
        }
    }
    for (size_t first = 3 * triangular, j = first; j < columns; j += BLOCK) {
        const size_t ahead = (columns - j + 4 * (j - first)) * width;
        const band_block_sizes block = {{s, op_least(BLOCK, columns - j), width}, ahead};
        EACH(r, 4) at[r] = band + row[r] + j * width;
        gain_columns(&block, sums, multipliers + j * OP_MULTIPLIER_BYTES, at);
    }
    finish_strip(&s, (uint8_t *[]){out, out + width, out + 2 * width, out + 3 * width}, sums);
}

OP_CALLED void OP_KERNEL(combine_band)(const op_four_rows_sizes *sizes, uint8_t *out,
                                       const uint8_t *multipliers, const uint8_t *band) {
#define BAND_STRIP(whole, halves) band_strip(sizes, out, multipliers, band, whole, halves)
    BY_SHORT_WIDTH(sizes->width, BAND_STRIP);
}
