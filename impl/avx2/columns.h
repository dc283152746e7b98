/* What the vector leaves of elimination share. A column is 1 to 4 vectors. */
#ifndef OILPROOF_COLUMNS_H
#define OILPROOF_COLUMNS_H

#include "avx2/vector.h"

/* Runs CALL(pieces), with the number of vectors in a column of `width` bytes as a constant. */
#define BY_WIDTH(width, CALL) \
    if ((width) == 32)        \
        CALL(1);              \
    else if ((width) == 64)   \
        CALL(2);              \
    else if ((width) == 96)   \
        CALL(3);              \
    else                      \
        CALL(4)

/* A column of `width` bytes, and the number of one of its rows. */
typedef struct {
    size_t width, pivot;
} pivot_sizes;

/* The multipliers by which `spread` turns its column into its product with each byte of a row. */
INLINE void prepare_transposed(const op_spread_sizes *sizes, uint8_t *multipliers,
                               const uint8_t *row) {
    const op_run_sizes sixteen = {op_transposed(sizes->field), 16};
    for (size_t j = 0, count = sizes->count; j < count; j += 16)
        prepare_few(&sixteen, multipliers + j * OP_MULTIPLIER_BYTES, row + j);
}

/* A column of 0xff that has a zero in one row. */
INLINE const uint8_t *all_but(size_t row) {
    enum { MIDDLE = OP_MAX_HEIGHT };
    static const uint8_t bytes[] = {[0 ... MIDDLE - 1] = 0xff,
                                    [MIDDLE + 1 ... 2 * MIDDLE - 1] = 0xff};
    return bytes + MIDDLE - row;
}

#endif
