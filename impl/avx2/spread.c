/* The vector leaf that adds the pivot row to every other: spread. */
#include "avx2/columns.h"

typedef struct {
    size_t width, nibbles;
} step_column_sizes;

/* column = what is kept of it, plus the multiplier of a byte of the row times c. */
OP_STEP void step_column(const step_column_sizes *sizes, uint8_t *column, const uint8_t *table,
                         const uint8_t *c, const uint8_t *kept) {
    const multiplier m = load_multiplier(table);
    EACH(i, sizes->width / 32) {
        const operand x = split(load(c + 32 * i));
        const vector product = sizes->nibbles ? times_low(m, x) : times(m, x);
        store(column + 32 * i, (load(column + 32 * i) & load(kept + 32 * i)) ^ product);
    }
}

/* The pivot's row keeps nothing and has the factor 1. To store its bytes one by one would make the
 * next step wait for its loads. */
OP_STEP void row_factors(const pivot_sizes *sizes, vector *factors, vector *kept,
                         const uint8_t *c) {
    EACH(i, sizes->width / 32) {
        kept[i] = load(all_but(sizes->pivot) + 32 * i);
        factors[i] = (load(c + 32 * i) & kept[i]) ^ (~kept[i] & splat(1));
    }
}

INLINE void spread_by(const op_spread_sizes *sizes, uint8_t *columns, const uint8_t *multipliers,
                      const uint8_t *c, size_t pieces, size_t nibbles) {
    const step_column_sizes one = {32 * pieces, nibbles};
    vector factors[4], kept[4];
    row_factors(&(pivot_sizes){one.width, sizes->pivot}, factors, kept, c);
    for (size_t j = 0, count = sizes->count; j < count; j++)
        step_column(&one, columns + j * one.width, multipliers + j * OP_MULTIPLIER_BYTES,
                    (const uint8_t *)factors, (const uint8_t *)kept);
}

OP_CALLED void OP_KERNEL(spread)(const op_spread_sizes *sizes, uint8_t *columns, const uint8_t *row,
                                 const uint8_t *c) {
    _Alignas(32) uint8_t multipliers[OP_MAX_SPREAD * OP_MULTIPLIER_BYTES];
    prepare_transposed(sizes, multipliers, row);
#define NIBBLES(pieces) spread_by(sizes, columns, multipliers, c, pieces, 1)
#define BYTES(pieces) spread_by(sizes, columns, multipliers, c, pieces, 0)
    if (op_nibbles(sizes->field)) {
        BY_WIDTH(sizes->width, NIBBLES);
    } else {
        BY_WIDTH(sizes->width, BYTES);
    }
}
