/* Gauss-Jordan elimination, as leaves.h describes it. */
#include "kernels/steps.h"

#define ROUNDED(count, unit) (((count) + (unit) - 1) / (unit) * (unit))

/* The leaves take 16 columns at a time, so 16 more follow the last, which count for nothing. */
#define PADDED(columns) ((columns) + 16)

static const ALIGNED uint8_t zeros[OP_MAX_HEIGHT];

/* out = column j of a matrix over GF(16), from the column of bytes that holds it. */
static inline void unpair(uint8_t *out, const uint8_t *bytes, size_t height, size_t j) {
    OP_KERNEL(pair)(&(op_pair_sizes){height, j % 2}, out, bytes, zeros);
}

/* Step i on `left` columns of `height` bytes. Its search ends at row `end`. */
typedef struct {
    size_t field, height, left, i, end;
} step_sizes;

/* Room for a mask, the pivot row and an inverse. */
#define STEP_SCRATCH(height, columns) ((height) + PADDED(columns) + 1)

/* The columns `later` take the step that column `c` gives. Only the vectors that hold rows i to
 * `end` are searched. */
OP_STEP uint8_t eliminate_step(const step_sizes *sizes, uint8_t *later, const uint8_t *c,
                               uint8_t *scratch) {
    const size_t field = sizes->field, height = sizes->height, left = sizes->left;
    const size_t i = sizes->i, end = sizes->end, count = ROUNDED(left, 16);
    const size_t top = i / 32 * 32, searched = ROUNDED(end, 32) - top;
    uint8_t *mask = scratch, *p = mask + height, *inverse = p + count;
    const op_search_sizes window = {field, searched, i - top, end - top};
    const op_select_sizes marked = {field, count, searched, height};
    const uint8_t found = OP_KERNEL(search)(&window, mask, inverse, c + top);
    OP_KERNEL(select)(&marked, p, inverse, mask, later + top);
    for (size_t j = 0; j < left; j += OP_MAX_SPREAD) {
        const op_spread_sizes some = {field, op_least(OP_MAX_SPREAD, left - j), height, i};
        OP_KERNEL(spread)(&some, later + j * height, p + j, c);
    }
    return found;
}

/* All the steps, on so many columns of bytes. */
static inline uint8_t reduce(const op_eliminate_sizes *sizes, uint8_t *matrix, size_t columns) {
    ALIGNED uint8_t unpacked[OP_MAX_HEIGHT], scratch[STEP_SCRATCH(OP_MAX_HEIGHT, 2 * OP_MAX_OIL)];
    const size_t field = sizes->field, side = sizes->side, height = ROUNDED(side, 32);
    uint8_t found = 0xff;
    for (size_t i = 0; i < side; i++) {
        const size_t end = i < sizes->lead ? sizes->lead : side, done = op_packed(field, i + 1);
        const step_sizes step = {field, height, columns - done, i, end};
        const uint8_t *c = matrix + op_packed(field, i) * height;
        if (op_nibbles(field)) {
            unpair(unpacked, c, height, i);
            c = unpacked;
        }
        found &= eliminate_step(&step, matrix + done * height, c, scratch);
    }
    return found;
}

/* Over GF(16) the columns are put one place further on, and their pairs then overwrite them. */
APART uint8_t eliminate_in(const op_eliminate_sizes *sizes, uint8_t *y, const uint8_t *l,
                           uint8_t *matrix) {
    ALIGNED uint8_t unpacked[OP_MAX_HEIGHT];
    const size_t side = sizes->side, height = ROUNDED(side, 32), columns = side + sizes->count;
    const int nibbles = op_nibbles(sizes->field);
    const size_t packed = nibbles ? (columns + 1) / 2 : columns;
    uint8_t *given = matrix + nibbles * height;
    memset(matrix, 0, PADDED(columns) * height);
    for (size_t j = 0; j < columns; j++)
        memcpy(given + j * height, j < side ? l + j * side : y + (j - side) * side, side);
    for (size_t j = 0; nibbles && j < packed; j++) {
        const uint8_t *even = given + 2 * j * height;
        OP_KERNEL(pair)(&(op_pair_sizes){height, 0}, matrix + j * height, even, even + height);
    }
    const uint8_t found = reduce(sizes, matrix, packed);
    for (size_t j = side; j < columns; j++) {
        if (nibbles)
            unpair(unpacked, matrix + j / 2 * height, height, j);
        memcpy(y + (j - side) * side, nibbles ? unpacked : matrix + j * height, side);
    }
    return found;
}

/* Defines `eliminate` in a frame with room for so many columns of this side. */
#define WITH_ROOM(name, columns, side)                                                  \
    APART uint8_t name(const op_eliminate_sizes *sizes, uint8_t *y, const uint8_t *l) { \
        _Alignas(64) uint8_t matrix[PADDED(columns) * ROUNDED(side, 32)];               \
        return eliminate_in(sizes, y, l, matrix);                                       \
    }

enum { SHORT_SIDE = 64 };
WITH_ROOM(eliminate_short, SHORT_SIDE + 1, SHORT_SIDE)
WITH_ROOM(eliminate_narrow, OP_MAX_OIL + 1, OP_MAX_OIL)
WITH_ROOM(eliminate_wide, 2 * OP_MAX_OIL, OP_MAX_OIL)

OP_CALLED uint8_t OP_KERNEL(eliminate)(const op_eliminate_sizes *sizes, uint8_t *y,
                                       const uint8_t *l) {
    const size_t columns = sizes->side + sizes->count;
    if (sizes->side <= SHORT_SIDE && columns <= SHORT_SIDE + 1)
        return eliminate_short(sizes, y, l);
    return columns <= OP_MAX_OIL + 1 ? eliminate_narrow(sizes, y, l) : eliminate_wide(sizes, y, l);
}
