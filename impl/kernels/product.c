/* Linear and quadratic maps at a point: product, evaluate_band and public_map. */
#include "kernels/steps.h"

OP_CALLED void OP_KERNEL(product)(const op_product_sizes *sizes, uint8_t *out,
                                  const uint8_t *scalars, const uint8_t *rows) {
    multiply(sizes, out, scalars, rows, 1);
}

/* The rows are taken GROUP at a time, so that the sums of four points fit the stack. */
OP_CALLED void OP_KERNEL(evaluate_band)(const op_band_sizes *sizes, uint8_t *out,
                                        const uint8_t *band, const uint8_t *x, const uint8_t *y) {
    enum { GROUP = 16 };
    ALIGNED uint8_t of_x[GROUP * OP_MULTIPLIER_BYTES], sums[GROUP * 4 * OP_MAX_OIL];
    ALIGNED uint8_t of_y[4 * OP_MAX_VARIABLES * OP_MULTIPLIER_BYTES];
    const size_t columns = sizes->columns, width = sizes->width, points = sizes->points;
    const size_t triangular = sizes->triangular;
    prepare(sizes->field, of_y, y, points * columns);
    for (size_t top = 0; top < sizes->rows; top += GROUP) {
        const op_rows_sizes group = {op_least(GROUP, sizes->rows - top), width, points * width};
        memset(sums, 0, group.count * group.stride);
        size_t skipped = triangular * top;
        if (points == 1)
            band =
                sum_rows((op_band_sizes){0, group.count, columns - skipped, triangular, width, 1},
                         sums, band, of_y + skipped * MULTIPLIER);
        else
            for (size_t i = 0; i < group.count; i++, skipped += triangular) {
                OP_KERNEL(combine4)
                (&(op_tile_sizes){sizes->field, columns - skipped, width, columns},
                 sums + i * group.stride, of_y + skipped * MULTIPLIER, band);
                band += (columns - skipped) * width;
            }
        for (size_t p = 0; p < points; p++) {
            prepare(sizes->field, of_x, x + p * sizes->rows + top, group.count);
            OP_KERNEL(combine)(&group, out + p * width, of_x, sums + p * width);
        }
    }
}

OP_CALLED void OP_KERNEL(public_map)(const op_map_sizes *sizes, uint8_t *out, const uint8_t *map,
                                     const uint8_t *x) {
    ALIGNED uint8_t of_x[OP_MAX_VARIABLES * OP_MULTIPLIER_BYTES];
    const size_t first = sizes->first, second = sizes->second, width = sizes->width;
    prepare_packed(sizes->field, of_x, x, first + second);
    memset(out, 0, width);
    evaluate_triangle(out, map, of_x, first, width);
    if (second) {
        const uint8_t *cross = map + op_triangle(first) * width, *rest = of_x + first * MULTIPLIER;
        evaluate((op_band_sizes){0, first, second, 0, width, 1}, out, cross, of_x, rest);
        evaluate_triangle(out, cross + first * second * width, rest, second, width);
    }
}
