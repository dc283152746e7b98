/* Linear systems: block inversion, and the solvers that are built on it and on elimination. */
#include "kernels/steps.h"

#define MAX_HALF (OP_MAX_OIL / 2)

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
}

APART uint8_t solve_nibbles(const op_eliminate_sizes *sizes, uint8_t *x, const uint8_t *l,
                            const uint8_t *y) {
    uint8_t unpacked[OP_MAX_OIL * (OP_MAX_OIL + 1)];
    const size_t field = sizes->field, side = sizes->side;
    unpack(field, unpacked, y, side);
    unpack(field, unpacked + side, l, side * side);
    const uint8_t found = OP_KERNEL(eliminate)(sizes, unpacked, unpacked + side);
    pack(x, unpacked, side);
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
    return found;
}

OP_CALLED uint8_t OP_KERNEL(solve)(const op_system_sizes *sizes, uint8_t *x, const uint8_t *l,
                                   const uint8_t *y) {
    return sizes->depth ? solve_by_blocks(sizes, x, l, y) : solve_plainly(sizes, x, l, y);
}
