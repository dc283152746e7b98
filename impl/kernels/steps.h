/* The small steps that the kernels share. They only call leaves and move bytes. */
#ifndef OILPROOF_STEPS_H
#define OILPROOF_STEPS_H

#include <string.h>

#include "kernels/layout.h"
#include "kernels/leaves.h"

#define MULTIPLIER ((size_t)OP_MULTIPLIER_BYTES)
#define ALIGNED _Alignas(32)

/* Keeps a function's buffers out of its caller's frame. Each byte of stack that a kernel may touch
 * is wiped after it, so a path holds only the buffers that it uses. */
#define APART static __attribute__((noinline, unused))

/* Rows wider than WIDE are summed STREAMS at a time: the prefetcher follows that many. */
enum { WIDE = 256, STREAMS = 8 };

static inline void add(uint8_t *out, const uint8_t *in, size_t width) {
    OP_KERNEL(add)(&(op_add_sizes){width}, out, in);
}

static inline void prepare(size_t field, uint8_t *multipliers, const uint8_t *scalars,
                           size_t count) {
    OP_KERNEL(prepare)(&(op_run_sizes){field, count}, multipliers, scalars);
}

static inline void unpack(size_t field, uint8_t *out, const uint8_t *in, size_t count) {
    OP_KERNEL(unpack)(&(op_run_sizes){field, count}, out, in);
}

/* out = `count` unpacked elements of GF(16), packed. */
static inline void pack(uint8_t *out, const uint8_t *in, size_t count) {
    for (size_t i = 0; i < count / 2; i++)
        out[i] = (uint8_t)((in[2 * i] & 15) | in[2 * i + 1] << 4);
}

/* The multipliers of a packed vector. */
static inline void prepare_packed(size_t field, uint8_t *multipliers, const uint8_t *scalars,
                                  size_t count) {
    uint8_t unpacked[OP_MAX_VARIABLES];
    if (!op_nibbles(field)) {
        prepare(field, multipliers, scalars, count);
        return;
    }
    unpack(field, unpacked, scalars, count);
    prepare(field, multipliers, unpacked, count);
}

/* out += sum over k of multipliers[k] * rows[k], for rows with no gaps. */
static inline void combine(uint8_t *out, const uint8_t *multipliers, const uint8_t *rows,
                           size_t count, size_t width) {
    const size_t step = width > WIDE ? STREAMS : count;
    for (size_t k = 0; k < count; k += step) {
        const op_rows_sizes sizes = {op_least(step, count - k), width, width};
        OP_KERNEL(combine)(&sizes, out, multipliers + k * MULTIPLIER, rows + k * width);
    }
}

/* The same for `outputs` lists of multipliers, which start `sizes.spacing` multipliers apart. */
static inline void combine_many(op_tile_sizes sizes, size_t outputs, uint8_t *out,
                                const uint8_t *multipliers, const uint8_t *rows) {
    const size_t list = sizes.spacing * MULTIPLIER;
    size_t r = 0;
    for (; r + 4 <= outputs && sizes.width <= WIDE; r += 4)
        OP_KERNEL(combine4)(&sizes, out + r * sizes.width, multipliers + r * list, rows);
    for (; r < outputs; r++)
        combine(out + r * sizes.width, multipliers + r * list, rows, sizes.count, sizes.width);
}

/* `multiply`, an output at a time, from a RUN of its scalars at a time. */
APART void multiply_singly(const op_product_sizes *sizes, uint8_t *out, const uint8_t *scalars,
                           const uint8_t *rows, int nibbles) {
    enum { RUN = 128 };
    ALIGNED uint8_t multipliers[RUN * OP_MULTIPLIER_BYTES];
    const size_t count = sizes->count, width = sizes->width;
    for (size_t r = 0; r < sizes->outputs; r++)
        for (size_t k = 0; k < count; k += RUN) {
            const size_t run = op_least(RUN, count - k);
            if (nibbles)
                prepare_packed(sizes->field, multipliers, scalars + (r * count + k) / 2, run);
            else
                prepare(sizes->field, multipliers, scalars + r * count + k, run);
            combine(out + r * width, multipliers, rows + k * width, run, width);
        }
}

/* `multiply`, four outputs at a time. */
APART void multiply_by_fours(const op_product_sizes *sizes, uint8_t *out, const uint8_t *scalars,
                             const uint8_t *rows, int nibbles) {
    ALIGNED uint8_t multipliers[4 * OP_MAX_VINEGAR * OP_MULTIPLIER_BYTES];
    const size_t count = sizes->count, width = sizes->width;
    for (size_t r = 0; r < sizes->outputs; r += 4) {
        const size_t outputs = op_least(4, sizes->outputs - r);
        if (nibbles)
            for (size_t i = 0; i < outputs; i++)
                prepare_packed(sizes->field, multipliers + i * count * MULTIPLIER,
                               scalars + (r + i) * (count / 2), count);
        else
            prepare(sizes->field, multipliers, scalars + r * count, outputs * count);
        combine_many((op_tile_sizes){sizes->field, count, width, count}, outputs, out + r * width,
                     multipliers, rows);
    }
}

/* out[r] += sum over k of scalars[r][k] * rows[k]. The scalars are `packed` or not. */
static inline void multiply(const op_product_sizes *sizes, uint8_t *out, const uint8_t *scalars,
                            const uint8_t *rows, int packed) {
    const int nibbles = packed && op_nibbles(sizes->field);
    if (sizes->outputs == 1 || sizes->count > OP_MAX_VINEGAR)
        multiply_singly(sizes, out, scalars, rows, nibbles);
    else
        multiply_by_fours(sizes, out, scalars, rows, nibbles);
}

/* sums[i] += band[i] . y, from the multipliers of y. Returns the end of the band. Narrow rows go
 * four at a time, to share the loads of the multipliers. */
static inline const uint8_t *sum_rows(op_band_sizes sizes, uint8_t *sums, const uint8_t *band,
                                      const uint8_t *y) {
    const size_t width = sizes.width, triangular = sizes.triangular;
    for (size_t i = 0, taken; i < sizes.rows; i += taken) {
        const size_t skipped = triangular * i, columns = sizes.columns - skipped;
        taken = i + 4 <= sizes.rows && width >= 16 && width <= 64 ? 4 : 1;
        const uint8_t *own = y + skipped * MULTIPLIER;
        const op_four_rows_sizes four = {columns, triangular, width};
        const op_rows_sizes one = {columns, width, width};
        if (taken == 4)
            OP_KERNEL(combine_band)(&four, sums + i * width, own, band);
        else
            OP_KERNEL(combine)(&one, sums + i * width, own, band);
        band += (taken * columns - triangular * op_triangle(taken - 1)) * width;
    }
    return band;
}

/* A band at one point, from the multipliers of x and y: the sum over i of x[i] * (band[i] . y). */
APART void evaluate(op_band_sizes sizes, uint8_t *out, const uint8_t *band, const uint8_t *x,
                    const uint8_t *y) {
    ALIGNED uint8_t sums[96 * OP_MAX_OIL];
    const size_t fitting = sizeof sums / sizes.width / 4 * 4;
    for (size_t top = 0; top < sizes.rows; top += fitting) {
        const size_t skipped = sizes.triangular * top;
        op_band_sizes group = sizes;
        group.rows = op_least(fitting, sizes.rows - top);
        group.columns -= skipped;
        memset(sums, 0, group.rows * sizes.width);
        band = sum_rows(group, sums, band, y + skipped * MULTIPLIER);
        combine(out, x + top * MULTIPLIER, sums, group.rows, sizes.width);
    }
}

/* out += x' Q x for Q as Tri(side), from the multipliers of x. */
static inline void evaluate_triangle(uint8_t *out, const uint8_t *triangle, const uint8_t *x,
                                     size_t side, size_t width) {
    evaluate((op_band_sizes){0, side, side, 1, width, 1}, out, triangle, x, x);
}

/* `factor`, of a packed matrix. */
static inline uint8_t factor_packed(const op_system_sizes *sizes, uint8_t *factors,
                                    const uint8_t *l) {
    uint8_t unpacked[OP_MAX_OIL * OP_MAX_OIL];
    const size_t entries = sizes->side * sizes->side;
    unpack(sizes->field, unpacked, l, entries);
    return OP_KERNEL(factor)(sizes, factors, unpacked);
}

/* `apply`, to and from packed vectors. */
static inline void apply_packed(const op_system_sizes *sizes, uint8_t *x, const uint8_t *factors,
                                const uint8_t *y) {
    uint8_t both[2 * OP_MAX_OIL];
    const size_t side = sizes->side;
    if (!op_nibbles(sizes->field)) {
        OP_KERNEL(apply)(sizes, x, factors, y);
        return;
    }
    unpack(sizes->field, both, y, side);
    OP_KERNEL(apply)(sizes, both + side, factors, both);
    pack(x, both + side, side);
}

/* panel = column j of Tri(side): j + 1 batches. */
static inline void triangle_column(uint8_t *panel, const uint8_t *triangle, size_t side, size_t j,
                                   size_t width) {
    for (size_t i = 0; i <= j; i++)
        memcpy(panel + i * width, triangle + op_entry(side, i, j) * width, width);
}

#endif
