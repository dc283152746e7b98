/* The leaves for any CPU. Where a row is not whole blocks, its last block ends where the row ends,
 * so it may overlap the one before. */
#include "portable/block.h"

static const uint8_t inverses[OP_FIELDS][8][32] = OP_INVERSE;
static const uint8_t basis[OP_ACTIONS][8][BLOCK] = OP_BITS_BASIS;

/* 0xff if the byte is zero. A compiler that could see the result is a comparison might branch on
 * it, so the value passes through memory that it must take as unknown. */
static inline uint8_t zero_mask(uint8_t byte) {
    volatile uint8_t hidden = (uint8_t)(((uint32_t)byte - 1) >> 8);
    return hidden;
}

/* A multiplier is linear in its scalar. */
INLINE void multiplier_of(size_t field, uint8_t *multiplier, uint8_t scalar) {
    linear_map of_scalar;
    EACH_BIT(bit) of_scalar.of_bit[bit] = load(basis[field][bit]);
    const block twice = times(&of_scalar, splat(scalar));
    memcpy(multiplier, &twice, 8);
}

/* The whole table is read. */
OP_STEP void inverse_of(const size_t *field, uint8_t *inverse, const uint8_t *scalar) {
    block found = {0}, k = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    for (size_t at = 0; at < 256; at += BLOCK, k += BLOCK)
        found ^= load(inverses[*field][at / 32] + at % 32) & (block)(k == splat(*scalar));
    *inverse = sum_of_bytes(found);
}

/* The inverse of the pivot, and whether it is not zero. */
OP_STEP void pivot_of(const size_t *field, uint8_t *inverse, uint8_t *found, const uint8_t *pivot) {
    inverse_of(field, inverse, pivot);
    *found = (uint8_t)~zero_mask(*pivot);
}

/* out += multiplier * row. Every such product is a call of `combine` on one row, so that a proof
 * follows its bytes once for each width, and not once for each count of rows. */
OP_STEP void add_multiple(const op_add_sizes *sizes, uint8_t *out, const uint8_t *multiplier,
                          const uint8_t *row) {
    OP_KERNEL(combine)(&(op_rows_sizes){1, sizes->width, sizes->width}, out, multiplier, row);
}

INLINE void combine_one(size_t width, uint8_t *out, const uint8_t *multiplier, const uint8_t *row) {
    const linear_map m = load_multiplier(multiplier);
    if (width < BLOCK) {
        uint8_t padded[BLOCK] = {0};
        memcpy(padded, row, width);
        store(padded, times(&m, load(padded)));
        for (size_t i = 0; i < width; i++)
            out[i] ^= padded[i];
        return;
    }
    const block last = load(out + width - BLOCK) ^ times(&m, load(row + width - BLOCK));
    for (size_t i = 0; i + BLOCK < width; i += BLOCK)
        store(out + i, load(out + i) ^ times(&m, load(row + i)));
    store(out + width - BLOCK, last);
}

/* `prepare`, on 1 scalar. */
OP_STEP void prepare_few(const op_run_sizes *sizes, uint8_t *multiplier, const uint8_t *scalar) {
    multiplier_of(sizes->field, multiplier, *scalar);
}

/* out[j] = the sum over k of mask[k] & columns[j][k]. */
OP_STEP void masked_sums(const op_rows_sizes *sizes, uint8_t *out, const uint8_t *mask,
                         const uint8_t *columns) {
    for (size_t j = 0; j < sizes->count; j++) {
        block sum = {0};
        for (size_t k = 0; k < sizes->width; k += BLOCK)
            sum ^= load(mask + k) & load(columns + j * sizes->stride + k);
        out[j] = sum_of_bytes(sum);
    }
}

OP_CALLED void OP_KERNEL(unpack)(const op_run_sizes *sizes, uint8_t *out, const uint8_t *in) {
    op_unpack_bytewise(sizes, out, in);
}

OP_CALLED void OP_KERNEL(prepare)(const op_run_sizes *sizes, uint8_t *multipliers,
                                  const uint8_t *scalars) {
    const op_run_sizes one = {sizes->field, 1};
    for (size_t k = 0; k < sizes->count; k++)
        prepare_few(&one, multipliers + 8 * k, scalars + k);
}

OP_CALLED void OP_KERNEL(combine)(const op_rows_sizes *sizes, uint8_t *out,
                                  const uint8_t *multipliers, const uint8_t *rows) {
    const op_add_sizes one = {sizes->width};
    if (sizes->count == 1) {
        combine_one(one.width, out, multipliers, rows);
        return;
    }
    for (size_t k = 0; k < sizes->count; k++)
        add_multiple(&one, out, multipliers + 8 * k, rows + k * sizes->stride);
}

OP_CALLED void OP_KERNEL(combine4)(const op_tile_sizes *sizes, uint8_t *out,
                                   const uint8_t *multipliers, const uint8_t *rows) {
    const op_rows_sizes one = {sizes->count, sizes->width, sizes->width};
    for (size_t r = 0; r < 4; r++)
        OP_KERNEL(combine)(&one, out + r * one.width, multipliers + 8 * r * sizes->spacing, rows);
}

OP_CALLED void OP_KERNEL(combine_band)(const op_four_rows_sizes *sizes, uint8_t *out,
                                       const uint8_t *multipliers, const uint8_t *band) {
    const size_t width = sizes->width;
    for (size_t r = 0; r < 4; r++) {
        const size_t skipped = sizes->triangular * r;
        const op_rows_sizes row = {sizes->columns - skipped, width, width};
        OP_KERNEL(combine)(&row, out + r * width, multipliers + 8 * skipped, band);
        band += row.count * width;
    }
}

/* Over GF(16), the low nibble of a byte of the row scales c, and the high one scales c moved up. */
OP_STEP void split_nibbles(const op_add_sizes *sizes, uint8_t *parts, const uint8_t *c) {
    for (size_t k = 0; k < sizes->width; k += BLOCK) {
        store(parts + k, load(c + k) & 15);
        store(parts + sizes->width + k, load(c + k) << 4);
    }
}

/* `spread` on one column, from `count` parts of c. */
OP_STEP void spread_parts(const op_spread_sizes *sizes, uint8_t *column, const uint8_t *entry,
                          const uint8_t *parts) {
    uint8_t multipliers[2 * 8];
    const uint8_t scalars[2] = {*entry, *entry >> 4};
    const op_rows_sizes both = {sizes->count, sizes->width, sizes->width};
    OP_KERNEL(prepare)(&(op_run_sizes){sizes->field, sizes->count}, multipliers, scalars);
    OP_KERNEL(combine)(&both, column, multipliers, parts);
    column[sizes->pivot] = *entry;
}

OP_CALLED void OP_KERNEL(spread)(const op_spread_sizes *sizes, uint8_t *columns, const uint8_t *row,
                                 const uint8_t *c) {
    uint8_t parts[2 * OP_MAX_HEIGHT];
    op_spread_sizes one = *sizes;
    one.count = op_nibbles(sizes->field) ? 2 : 1;
    if (one.count == 2) {
        split_nibbles(&(op_add_sizes){one.width}, parts, c);
        c = parts;
    }
    for (size_t j = 0; j < sizes->count; j++)
        spread_parts(&one, columns + j * one.width, row + j, c);
}

OP_CALLED void OP_KERNEL(pair)(const op_pair_sizes *sizes, uint8_t *out, const uint8_t *a,
                               const uint8_t *b) {
    for (size_t k = 0; k < sizes->width; k += BLOCK) {
        const block x = load(a + k), y = load(b + k);
        store(out + k, sizes->high ? x >> 4 ^ (y & 0xf0) : (x & 15) ^ y << 4);
    }
}

OP_CALLED uint8_t OP_KERNEL(search)(const op_search_sizes *sizes, uint8_t *mask, uint8_t *inverse,
                                    const uint8_t *column) {
    uint8_t pivot = 0, searching = 0xff;
    memset(mask, 0, sizes->width);
    for (size_t k = sizes->start; k < sizes->end; k++) {
        mask[k] = searching;
        pivot ^= column[k] & searching;
        searching &= zero_mask(column[k]);
    }
    uint8_t found;
    pivot_of(&sizes->field, inverse, &found, &pivot);
    return found;
}

OP_CALLED void OP_KERNEL(select)(const op_select_sizes *sizes, uint8_t *out, const uint8_t *scalar,
                                 const uint8_t *mask, const uint8_t *columns) {
    const op_rows_sizes sixteen = {BLOCK, sizes->width, sizes->stride};
    uint8_t multiplier[8];
    multiplier_of(sizes->field, multiplier, *scalar);
    const linear_map m = load_multiplier(multiplier);
    for (size_t j = 0; j < sizes->count; j += BLOCK) {
        masked_sums(&sixteen, out + j, mask, columns + j * sizes->stride);
        store(out + j, times(&m, load(out + j)));
    }
}

OP_CALLED void OP_KERNEL(add)(const op_add_sizes *sizes, uint8_t *out, const uint8_t *in) {
    const size_t width = sizes->width;
    size_t i = 0;
    for (; i + BLOCK <= width; i += BLOCK)
        store(out + i, load(out + i) ^ load(in + i));
    for (; i < width; i++)
        out[i] ^= in[i];
}
