/* Key derivation: a quadratic map after a change of variables, for all equations at once. */
#include "kernels/steps.h"

/* O has `rows` and `columns`, and multiplies `count` batches of `width` bytes. */
typedef struct {
    size_t field, count, width, rows, columns;
} factor_sizes;

/* The same for `taken` whole columns of batches, whose rows start `stride` bytes apart. */
typedef struct {
    size_t field, stride, width, rows, columns, taken;
} column_sizes;

/* The scratch starts with the multipliers of O, so that a caller that aligns it aligns them. Room
 * for a panel of batches from each side follows. */
static uint8_t *room_of(const op_map_sizes *sizes, uint8_t *scratch) {
    return scratch + sizes->first * sizes->second * MULTIPLIER;
}

/* The multipliers of O, given as Col(first, second). */
OP_OWN_FRAME void prepare_factor(const op_map_sizes *sizes, uint8_t *of_o, const uint8_t *o) {
    const size_t rows = sizes->first, column = op_packed(sizes->field, rows);
    for (size_t c = 0; c < sizes->second; c++)
        prepare_packed(sizes->field, of_o + c * rows * MULTIPLIER, o + c * column, rows);
}

/* out[c] += sum over k < count of O[start + k][c] * batches[k]. `of_o` points at O[start][0]. */
OP_OWN_FRAME void times_factor(const factor_sizes *sizes, uint8_t *out, const uint8_t *of_o,
                               const uint8_t *batches) {
    const op_tile_sizes tile = {sizes->field, sizes->count, sizes->width, sizes->rows};
    combine_many(tile, sizes->columns, out, of_o, batches);
}

/* sums = O' * column. The batches are first gathered in `panel`. */
OP_OWN_FRAME void times_column(const column_sizes *sizes, uint8_t *sums, const uint8_t *of_o,
                               const uint8_t *column, uint8_t *panel) {
    const size_t rows = sizes->rows, width = sizes->taken * sizes->width;
    for (size_t i = 0; i < rows; i++)
        memcpy(panel + i * width, column + i * sizes->stride, width);
    memset(sums, 0, sizes->columns * width);
    times_factor(&(factor_sizes){sizes->field, rows, width, rows, sizes->columns}, sums, of_o,
                 panel);
}

/* Neighbouring columns go through a product together, as one wide batch that fills its vectors. */
static size_t panel_columns(size_t left, size_t width) {
    return op_least(left, width > 64 ? 2 : 4);
}

/* corner += Upper(O' * cross). */
OP_OWN_FRAME void add_upper(const op_map_sizes *sizes, uint8_t *corner, const uint8_t *of_o,
                            const uint8_t *cross, uint8_t *room) {
    const size_t oil = sizes->second, width = sizes->width;
    for (size_t first = 0, taken; first < oil; first += taken) {
        taken = panel_columns(oil - first, width);
        const column_sizes panel = {sizes->field, oil * width, width, sizes->first, oil, taken};
        times_column(&panel, room, of_o, cross + first * width, room + oil * taken * width);
        const uint8_t *sum = room;
        for (size_t r = 0; r < oil; r++)
            for (size_t c = first; c < first + taken; c++, sum += width)
                add(corner + (r < c ? op_entry(oil, r, c) : op_entry(oil, c, r)) * width, sum,
                    width);
    }
}

OP_CALLED void OP_KERNEL(derive)(const op_map_sizes *sizes, uint8_t *cross, uint8_t *corner,
                                 const uint8_t *square, const uint8_t *o, uint8_t *scratch) {
    const size_t v = sizes->first, oil = sizes->second, width = sizes->width;
    uint8_t *of_o = scratch, *room = room_of(sizes, scratch);
    prepare_factor(sizes, of_o, o);
    for (size_t i = 0; i < v; i++)
        times_factor(&(factor_sizes){sizes->field, v - i, width, v, oil}, cross + i * oil * width,
                     of_o + i * MULTIPLIER, square + op_entry(v, i, i) * width);
    add_upper(sizes, corner, of_o, cross, room);
    for (size_t i = 0; i < v; i++) {
        triangle_column(room, square, v, i, width);
        times_factor(&(factor_sizes){sizes->field, i + 1, width, v, oil}, cross + i * oil * width,
                     of_o, room);
    }
}

OP_CALLED void OP_KERNEL(derive_layers)(const op_map_sizes *sizes, uint8_t *blocks,
                                        const uint8_t *t, uint8_t *scratch) {
    const size_t field = sizes->field, width = sizes->width;
    const size_t v = sizes->first, o1 = sizes->second, o2 = sizes->third;
    uint8_t *block2 = blocks + op_triangle(v) * width, *block5 = block2 + v * o1 * width;
    uint8_t *block3 = block5 + op_triangle(o1) * width, *block6 = block3 + v * o2 * width;
    uint8_t *block9 = block6 + o1 * o2 * width;
    const op_map_sizes first = {field, v, o1, 0, width}, second = {field, v + o1, o2, 0, width};

    OP_KERNEL(derive)(&first, block2, block5, blocks, t, scratch);
    uint8_t *of_t1 = scratch, *sums = room_of(&first, scratch);
    prepare_factor(&first, of_t1, t);
    for (size_t c = 0, taken; c < o2; c += taken) {
        taken = panel_columns(o2 - c, width);
        const column_sizes panel = {field, o2 * width, width, v, o1, taken};
        times_column(&panel, sums, of_t1, block3 + c * width, sums + o1 * taken * width);
        for (size_t r = 0; r < o1; r++)
            for (size_t k = 0; k < taken; k++)
                add(block6 + (r * o2 + c + k) * width, sums + (r * taken + k) * width, width);
    }

    uint8_t *joined = scratch + op_derive_scratch(&second);
    uint8_t *stacked = joined + op_triangle(v + o1) * width, *to = joined;
    for (size_t i = 0; i < v; i++) {
        memcpy(to, blocks + op_entry(v, i, i) * width, (v - i) * width);
        memcpy(to + (v - i) * width, block2 + i * o1 * width, o1 * width);
        to += (v - i + o1) * width;
    }
    memcpy(to, block5, op_triangle(o1) * width);
    const size_t top = op_packed(field, v), bottom = op_packed(field, o1);
    const uint8_t *x = t + o1 * top, *t3 = x + o2 * top;
    for (size_t c = 0; c < o2; c++) {
        memcpy(stacked + c * (top + bottom), x + c * top, top);
        memcpy(stacked + c * (top + bottom) + top, t3 + c * bottom, bottom);
    }
    OP_KERNEL(derive)(&second, block3, block9, joined, stacked, scratch);
}

/* Form k has Lambda[(i + k) mod v][j] as its coefficient of u[i] * u[j]. So the batch at [i][j] is
 * a run of column j that starts in row i and wraps around, plus its mirror image if i < j. */
OP_CALLED void OP_KERNEL(expand_rotations)(const op_map_sizes *sizes, uint8_t *square,
                                           const uint8_t *lambda) {
    const size_t v = sizes->first, width = sizes->width;
    uint8_t twice[2 * OP_MAX_VINEGAR];
    for (size_t j = v; j-- > 0;) {
        memcpy(twice, lambda + j * v, v);
        memcpy(twice + v, lambda + j * v, v);
        for (size_t i = 0; i <= j; i++)
            memcpy(square + op_entry(v, i, j) * width, twice + i, width);
        for (size_t i = j + 1; i < v; i++)
            add(square + op_entry(v, j, i) * width, twice + i, width);
    }
}
