/* Linear systems: elimination, block inversion, and the solvers built from them. */
#include "kernels/steps.h"

#define ROUNDED(count, unit) (((count) + (unit)-1) / (unit) * (unit))
#define MAX_HALF (OP_MAX_OIL / 2)
#define MAX_HEIGHT ROUNDED(OP_MAX_OIL, 32)

/* `select` takes 16 columns at a time, so 15 of zeros follow the last. */
#define PADDED(columns) ((columns) + 15)

/* Room for a mask, a multiplier and a byte for each column, and an inverse. */
#define STEP_SCRATCH(height, columns) ((height) + (columns) * (MULTIPLIER + 1) + 1)

/* Step i on columns of `height` bytes. Its search ends at row `end`, and `left` columns follow. */
typedef struct {
    size_t field, height, left, i, end;
} step_sizes;

typedef struct {
    size_t height, i;
} entry_sizes;

OP_STEP void set_entry(const entry_sizes *sizes, uint8_t *column, const uint8_t *entry) {
    column[sizes->i] = *entry;
}

/* The columns `later` take the step that column `c` gives. Only the vectors that hold rows i to
 * `end` are searched. */
OP_STEP uint8_t eliminate_step(const step_sizes *sizes, uint8_t *later, const uint8_t *c,
                               uint8_t *scratch) {
    const size_t field = sizes->field, height = sizes->height, left = sizes->left;
    const size_t i = sizes->i, end = sizes->end, count = ROUNDED(left, 16);
    const size_t top = i / 32 * 32, searched = ROUNDED(end, 32) - top;
    uint8_t *mask = scratch, *multipliers = mask + height, *p = multipliers + count * MULTIPLIER;
    uint8_t *inverse = p + count;
    const op_search_sizes window = {field, searched, i - top, end - top};
    const op_select_sizes marked = {field, count, searched, height};
    const uint8_t found = OP_KERNEL(search)(&window, mask, inverse, c + top);
    OP_KERNEL(select)(&marked, p, inverse, mask, later + top);
    prepare(field, multipliers, p, count);
    OP_KERNEL(spread)(&(op_rows_sizes){left, height, height}, later, multipliers, c);
#pragma GCC unroll 4
    for (size_t j = 0; j < left; j++)
        set_entry(&(entry_sizes){height, i}, later + j * height, p + j);
    return found;
}

APART uint8_t eliminate_in(const op_eliminate_sizes *sizes, uint8_t *y, const uint8_t *l,
                           uint8_t *matrix, uint8_t *scratch) {
    uint8_t found = 0xff;
    const size_t field = sizes->field, side = sizes->side, height = ROUNDED(side, 32);
    const size_t columns = side + sizes->count;
    memset(matrix, 0, PADDED(columns) * height);
    for (size_t j = 0; j < columns; j++)
        memcpy(matrix + j * height, j < side ? l + j * side : y + (j - side) * side, side);
    for (size_t i = 0; i < side; i++) {
        const size_t end = i < sizes->lead ? sizes->lead : side;
        const step_sizes step = {field, height, columns - i - 1, i, end};
        uint8_t *c = matrix + i * height;
        found &= eliminate_step(&step, c + height, c, scratch);
    }
    for (size_t j = side; j < columns; j++)
        memcpy(y + (j - side) * side, matrix + j * height, side);
    oilproof_wipe(matrix, columns * height);
    oilproof_wipe(scratch, STEP_SCRATCH(height, PADDED(columns)));
    return found;
}

/* Defines `eliminate` in a frame with room for so many columns of this height. */
#define WITH_ROOM(name, columns, height)                                                \
    APART uint8_t name(const op_eliminate_sizes *sizes, uint8_t *y, const uint8_t *l) { \
        ALIGNED uint8_t matrix[PADDED(columns) * (height)];                             \
        ALIGNED uint8_t scratch[STEP_SCRATCH(height, PADDED(columns))];                 \
        return eliminate_in(sizes, y, l, matrix, scratch);                              \
    }

enum { SHORT_SIDE = 64 };
WITH_ROOM(eliminate_short, SHORT_SIDE + 1, SHORT_SIDE)
WITH_ROOM(eliminate_narrow, OP_MAX_OIL + 1, MAX_HEIGHT)
WITH_ROOM(eliminate_wide, 2 * OP_MAX_OIL, MAX_HEIGHT)

OP_CALLED uint8_t OP_KERNEL(eliminate)(const op_eliminate_sizes *sizes, uint8_t *y,
                                       const uint8_t *l) {
    const size_t columns = sizes->side + sizes->count;
    if (sizes->side <= SHORT_SIDE && columns <= SHORT_SIDE + 1)
        return eliminate_short(sizes, y, l);
    return columns <= OP_MAX_OIL + 1 ? eliminate_narrow(sizes, y, l) : eliminate_wide(sizes, y, l);
}

/* Copies a square of this side between matrices whose columns are so many bytes apart. */
static void copy_square(uint8_t *to, size_t to_stride, const uint8_t *from, size_t from_stride,
                        size_t side) {
    for (size_t j = 0; j < side; j++)
        memcpy(to + j * to_stride, from + j * from_stride, side);
}

/* `product`, with unpacked scalars. */
OP_OWN_FRAME void unpacked_product(const op_product_sizes *sizes, uint8_t *out,
                                   const uint8_t *scalars, const uint8_t *rows) {
    multiply(sizes, out, scalars, rows, 0);
}

/* out += A * B, for unpacked matrices by columns: A is square, and B has `columns` columns. */
static void add_product(size_t field, uint8_t *out, const uint8_t *a, const uint8_t *b, size_t side,
                        size_t columns) {
    unpacked_product(&(op_product_sizes){field, columns, side, side}, out, b, a);
}

static void set_product(size_t field, uint8_t *out, const uint8_t *a, const uint8_t *b, size_t side,
                        size_t columns) {
    memset(out, 0, side * columns);
    add_product(field, out, a, b, side, columns);
}

static uint8_t invert_plainly(const op_system_sizes *sizes, uint8_t *out, const uint8_t *l) {
    const size_t side = sizes->side;
    memset(out, 0, side * side);
    for (size_t i = 0; i < side; i++)
        out[i * side + i] = 1;
    return OP_KERNEL(eliminate)(&(op_eliminate_sizes){sizes->field, side, sizes->lead, side}, out,
                                l);
}

APART uint8_t invert_by_blocks(const op_system_sizes *sizes, uint8_t *out, const uint8_t *l) {
    uint8_t blocks[6 * MAX_HALF * MAX_HALF];
    const size_t field = sizes->field, side = sizes->side, h = side / 2;
    uint8_t *ai = blocks, *c = ai + h * h, *g = c + h * h, *zi = g + h * h;
    uint8_t *w = zi + h * h, *spare = w + h * h;
    const uint8_t found = OP_KERNEL(factor)(sizes, blocks, l);
    set_product(field, spare, c, ai, h, h);
    set_product(field, w, zi, spare, h, h);
    add_product(field, ai, g, w, h, h);
    set_product(field, spare, g, zi, h, h);
    copy_square(out, side, ai, h, h);
    copy_square(out + h, side, w, h, h);
    copy_square(out + h * side, side, spare, h, h);
    copy_square(out + h * side + h, side, zi, h, h);
    oilproof_wipe(blocks, 6 * h * h);
    return found;
}

OP_CALLED uint8_t OP_KERNEL(invert)(const op_system_sizes *sizes, uint8_t *out, const uint8_t *l) {
    return sizes->depth ? invert_by_blocks(sizes, out, l) : invert_plainly(sizes, out, l);
}

OP_CALLED uint8_t OP_KERNEL(factor)(const op_system_sizes *sizes, uint8_t *factors,
                                    const uint8_t *l) {
    if (!sizes->depth)
        return OP_KERNEL(invert)(sizes, factors, l);
    uint8_t block[MAX_HALF * MAX_HALF];
    const size_t field = sizes->field, side = sizes->side, h = side / 2;
    const op_system_sizes inner = {field, h, 0, sizes->depth - 1};
    uint8_t *ai = factors, *c = ai + h * h, *g = c + h * h, *zi = g + h * h;
    copy_square(block, h, l, side, h);
    uint8_t found = OP_KERNEL(invert)(&inner, ai, block);
    copy_square(c, h, l + h, side, h);
    copy_square(block, h, l + h * side, side, h);
    set_product(field, g, ai, block, h, h);
    copy_square(block, h, l + h * side + h, side, h);
    add_product(field, block, c, g, h, h);
    found &= OP_KERNEL(invert)(&inner, zi, block);
    oilproof_wipe(block, h * h);
    return found;
}

OP_CALLED void OP_KERNEL(apply)(const op_system_sizes *sizes, uint8_t *x, const uint8_t *factors,
                                const uint8_t *y) {
    const size_t field = sizes->field, h = sizes->side / 2;
    if (!sizes->depth) {
        set_product(field, x, factors, y, sizes->side, 1);
        return;
    }
    const uint8_t *ai = factors, *c = ai + h * h, *g = c + h * h, *zi = g + h * h;
    uint8_t rest[MAX_HALF];
    set_product(field, x, ai, y, h, 1);
    memcpy(rest, y + h, h);
    add_product(field, rest, c, x, h, 1);
    set_product(field, x + h, zi, rest, h, 1);
    add_product(field, x, g, x + h, h, 1);
    oilproof_wipe(rest, h);
}

APART uint8_t solve_nibbles(const op_eliminate_sizes *sizes, uint8_t *x, const uint8_t *l,
                            const uint8_t *y) {
    uint8_t unpacked[OP_MAX_OIL * (OP_MAX_OIL + 1)];
    const size_t field = sizes->field, side = sizes->side;
    unpack(field, unpacked, y, side);
    unpack(field, unpacked + side, l, side * side);
    const uint8_t found = OP_KERNEL(eliminate)(sizes, unpacked, unpacked + side);
    pack(x, unpacked, side);
    oilproof_wipe(unpacked, side * (side + 1));
    return found;
}

static uint8_t solve_plainly(const op_system_sizes *sizes, uint8_t *x, const uint8_t *l,
                             const uint8_t *y) {
    const op_eliminate_sizes plain = {sizes->field, sizes->side, sizes->lead, 1};
    if (op_nibbles(sizes->field))
        return solve_nibbles(&plain, x, l, y);
    memcpy(x, y, sizes->side);
    return OP_KERNEL(eliminate)(&plain, x, l);
}

APART uint8_t solve_by_blocks(const op_system_sizes *sizes, uint8_t *x, const uint8_t *l,
                              const uint8_t *y) {
    uint8_t factors[OP_MAX_OIL * OP_MAX_OIL];
    const uint8_t found = factor_packed(sizes, factors, l);
    apply_packed(sizes, x, factors, y);
    oilproof_wipe(factors, sizes->side * sizes->side);
    return found;
}

OP_CALLED uint8_t OP_KERNEL(solve)(const op_system_sizes *sizes, uint8_t *x, const uint8_t *l,
                                   const uint8_t *y) {
    return sizes->depth ? solve_by_blocks(sizes, x, l, y) : solve_plainly(sizes, x, l, y);
}
