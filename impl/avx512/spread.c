/* The leaf that adds the pivot row to every other, on 512 bits. A column may end in 32 bytes. Those
 * take a narrow vector and no mask, since the next step cannot load a masked store at once. */
#include "avx2/columns.h"
#include "avx512/wide.h"

/* column = what is kept of it, plus the multiplier of a byte of the row times c. */
OP_STEP void step_wide_column(const op_add_sizes *sizes, uint8_t *column, const uint8_t *table,
                              const wide *c, const wide *kept) {
    const size_t whole = sizes->width / 64;
    const wide m = load_wide_multiplier(table);
    EACH(i, whole) {
        uint8_t *piece = column + 64 * i;
        store_wide(piece, (load_wide(piece) & kept[i]) ^ times_wide(m, c[i]));
    }
    if (sizes->width % 64) {
        uint8_t *piece = column + 64 * whole;
        store(piece,
              (load(piece) & narrowed(kept[whole])) ^ times(narrowed(m), narrowed(c[whole])));
    }
}

/* The pivot's row is treated as in avx2/spread.c. */
OP_STEP void wide_row_factors(const pivot_sizes *sizes, wide *factors, wide *kept,
                              const uint8_t *c) {
    const size_t pieces = sizes->width / 32;
    EACH(i, (pieces + 1) / 2) {
        const uint8_t *at = c + 64 * i;
        const wide given = 2 * i + 1 < pieces ? load_wide(at) : _mm512_zextsi256_si512(load(at));
        kept[i] = load_wide(all_but(sizes->pivot) + 64 * i);
        factors[i] = (given & kept[i]) ^ (~kept[i] & _mm512_set1_epi8(1));
    }
}

INLINE void spread_by(const op_spread_sizes *sizes, uint8_t *columns, const uint8_t *multipliers,
                      const uint8_t *c, size_t pieces) {
    const op_add_sizes one = {32 * pieces};
    wide factors[2], kept[2];
    wide_row_factors(&(pivot_sizes){one.width, sizes->pivot}, factors, kept, c);
    for (size_t j = 0, count = sizes->count; j < count; j++)
        step_wide_column(&one, columns + j * one.width, multipliers + j * OP_MULTIPLIER_BYTES,
                         factors, kept);
}

OP_CALLED void OP_KERNEL(spread)(const op_spread_sizes *sizes, uint8_t *columns, const uint8_t *row,
                                 const uint8_t *c) {
    _Alignas(32) uint8_t multipliers[OP_MAX_SPREAD * OP_MULTIPLIER_BYTES];
    prepare_transposed(sizes, multipliers, row);
#define SPREAD(pieces) spread_by(sizes, columns, multipliers, c, pieces)
    BY_WIDTH(sizes->width, SPREAD);
}
