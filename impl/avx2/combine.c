/* The vector leaves that make sums of products: combine, combine4 and combine_band.
 *
 * A row is cut into strips that fit the registers. A strip is `whole` vectors and `halves` of 16
 * bytes. Its last piece ends where the strip ends, so it may overlap the one before: both hold the
 * same sums there, and nothing is read past a row. */
#include "avx2/vector.h"

/* A strip of `width` bytes, for `outputs` lists of multipliers that start `spacing` bytes apart.
 * The sums of each output take a vector for each piece. Whole vectors over GF(16) may be `paired`:
 * two outputs then share their sums until the end. */
typedef struct {
    size_t width, whole, halves, outputs, spacing, paired;
} strip_sizes;

typedef struct {
    strip_sizes strip;
    size_t output;
} finish_sizes;

enum { MOST_SUMS = 8 };

INLINE size_t pieces(const strip_sizes *s) { return s->whole + s->halves; }

INLINE size_t whole_at(const strip_sizes *s, size_t i) {
    return i && i == s->whole - 1 && !s->halves ? s->width - 32 : 32 * i;
}

INLINE size_t half_at(const strip_sizes *s, size_t i) { return i ? 0 : s->width - 16; }

/* The sums of each output gain their own multiple of one row. */
OP_STEP void gain(const strip_sizes *s, vector *sums, const uint8_t *m, const uint8_t *row) {
    EACH(i, s->whole) {
        const operand x = split(load_once(row + whole_at(s, i)));
        EACH(r, s->outputs) {
            vector *sum = sums + r * pieces(s) + i;
            const uint8_t *own = m + r * s->spacing;
            if (!s->paired)
                *sum ^= times(load_multiplier(own), x);
            else if (r % 2 == 0)
                gain_two(sum, sum + pieces(s), own, own + s->spacing, x);
        }
    }
    EACH(i, s->halves) {
        const vector x = split_half(row + half_at(s, i));
        EACH(r, s->outputs) {
            sums[r * pieces(s) + s->whole + i] ^= times_half(m + r * s->spacing, x);
        }
    }
}

/* out += the sums of one output. Pieces may overlap, so every load comes before the stores. */
OP_STEP void finish_strip(const finish_sizes *sizes, uint8_t *out, const vector *sums) {
    const strip_sizes *s = &sizes->strip;
    const vector *own = sums + sizes->output * pieces(s);
    vector wholes[4];
    half halves[2];
    EACH(i, s->whole) wholes[i] = own[i] ^ load(out + whole_at(s, i));
    EACH(i, s->halves) halves[i] = fold_half(own[s->whole + i]) ^ load_half(out + half_at(s, i));
    EACH(i, s->whole) store(out + whole_at(s, i), wholes[i]);
    EACH(i, s->halves) store_half(out + half_at(s, i), halves[i]);
}

INLINE void strip(job j, size_t width, size_t outputs, size_t whole, size_t halves, size_t paired) {
    const strip_sizes s = {width, whole, halves, outputs, j.spacing, paired};
    vector sums[MOST_SUMS];
    EACH(k, outputs * pieces(&s)) sums[k] = zero();
    const uint8_t *m = j.multipliers, *end = m + j.count * OP_MULTIPLIER_BYTES;
    for (size_t done = 0; m != end; m += OP_MULTIPLIER_BYTES, done += j.stride)
        gain(&s, sums, m, j.rows + done);
    EACH(r, paired * outputs / 2) {
        EACH(i, whole) settle_two(sums + 2 * r * whole + i, sums + (2 * r + 1) * whole + i);
    }
    EACH(r, outputs) finish_strip(&(finish_sizes){s, r}, j.out + r * j.out_stride, sums);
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
    const strip_sizes s = {16, 0, 1, 1, 0, 0};
    uint8_t padded[16] = {0};
    vector sum = zero();
    for (size_t k = 0; k < j->count; k++) {
        memcpy(padded, j->rows + k * j->stride, width);
        gain(&s, &sum, j->multipliers + k * OP_MULTIPLIER_BYTES, padded);
    }
    memcpy(padded, j->out, width);
    finish_strip(&(finish_sizes){s, 0}, padded, &sum);
    memcpy(j->out, padded, width);
}

OP_CALLED void OP_KERNEL(combine)(const op_rows_sizes *sizes, uint8_t *out,
                                  const uint8_t *multipliers, const uint8_t *rows) {
    job j = {out, multipliers, rows, sizes->count, sizes->stride, 0, 0};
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

OP_CALLED void OP_KERNEL(combine4)(const op_tile_sizes *sizes, uint8_t *out,
                                   const uint8_t *multipliers, const uint8_t *rows) {
    size_t width = sizes->width;
    job j = {out, multipliers, rows, sizes->count, width, width, 0};
    j.spacing = sizes->spacing * OP_MULTIPLIER_BYTES;
    if (width < 16) {
        job one = j;
        for (size_t r = 0; r < 4; r++) {
            one.out = out + r * width;
            one.multipliers = multipliers + r * j.spacing;
            narrow(&one, width);
        }
        return;
    }
    while (width) {
        const size_t part = width <= 64 ? width : width < 80 ? width - 16 : 64;
        if (op_nibbles(sizes->field) && part == 32)
            strip(j, 32, 4, 1, 0, 1);
        else if (op_nibbles(sizes->field) && part == 64)
            strip(j, 64, 4, 2, 0, 1);
        else
            short_strip(j, part, 4);
        width -= part, j.out += part, j.rows += part;
    }
}

/* Column j of row r is at band + row[r] + j * width. In a triangle, the first three columns lack
 * some of the rows. Four short streams defeat the CPU's prefetcher, so each step asks for its share
 * of the next four rows. */
INLINE void band_strip(const op_four_rows_sizes *sizes, uint8_t *out, const uint8_t *multipliers,
                       const uint8_t *band, size_t whole, size_t halves) {
    const size_t columns = sizes->columns, triangular = sizes->triangular, width = sizes->width;
    const strip_sizes s = {width, whole, halves, 1, 0, 0};
    size_t row[4];
    vector sums[MOST_SUMS];
    EACH(r, 4) row[r] = (r * columns - triangular * op_triangle(r)) * width;
    EACH(k, 4 * pieces(&s)) sums[k] = zero();
#define GAIN(r, j)                                                         \
    gain(&s, sums + r * pieces(&s), multipliers + j * OP_MULTIPLIER_BYTES, \
         band + row[r] + j * width)
    if (triangular) {
        EACH(j, 3) { EACH(r, j + 1) GAIN(r, j); }
    }
    size_t ahead = row[3] + columns * width;
    for (size_t j = 3 * triangular; j < columns; j++, ahead += 4 * width) {
        EACH(line, 2 * whole + halves) prefetch(band, ahead + 64 * line);
        EACH(r, 4) GAIN(r, j);
    }
    EACH(r, 4) finish_strip(&(finish_sizes){s, 0}, out + r * width, sums + r * pieces(&s));
}

OP_CALLED void OP_KERNEL(combine_band)(const op_four_rows_sizes *sizes, uint8_t *out,
                                       const uint8_t *multipliers, const uint8_t *band) {
#define BAND_STRIP(whole, halves) band_strip(sizes, out, multipliers, band, whole, halves)
    BY_SHORT_WIDTH(sizes->width, BAND_STRIP);
}
