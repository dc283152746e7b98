/* The leaves: the few kernels that each back end writes for itself. The conventions of kernels.h
 * hold. OP_BACKEND names the back end that is being compiled.
 *
 * A scalar s acts on a byte b as mul(s, b): the product in GF(256), or over GF(16) the low nibble
 * of s times each nibble of b. That action is linear over GF(2), and a multiplier is a back end's
 * table of it, so that a leaf can multiply without the field. backends.txt gives each its form:
 *
 *   bits       8 bytes: byte k is mul(s, 1 << k)
 *   nibbles   32 bytes: byte k is mul(s, k), and byte 16 + k is mul(s, k << 4)
 *   matrix     8 bytes: bit k of byte 7 - r is bit r of mul(s, 1 << k)
 */
#ifndef OILPROOF_LEAVES_H
#define OILPROOF_LEAVES_H

#include <string.h>

#include "backends.inc"
#include "kernels/kernels.h"

#define OP_JOIN_(a, b, c) a##b##_##c
#define OP_JOIN(a, b, c) OP_JOIN_(a, b, c)
#define OP_KERNEL(name) OP_JOIN(oilproof_, OP_BACKEND, name)

/* These mark a part of a kernel that takes sizes and buffers as a kernel does, and has a lemma of
 * its own in SAW. The library inlines a step, and keeps the other a call. For SAW both are calls.
 */
#ifndef OP_STEP
#define OP_STEP static inline __attribute__((always_inline))
#define OP_OWN_FRAME static __attribute__((noinline))
#endif

#define OP_MULTIPLIER_BYTES OP_JOIN(OP_MULTIPLIER, _BYTES, OP_BACKEND)

/* `count` rows of `width` bytes, which start `stride` bytes apart. */
typedef struct {
    size_t count, width, stride;
} op_rows_sizes;

/* `count` rows of `width` bytes with no gaps, and four lists of multipliers which start `spacing`
 * multipliers apart. */
typedef struct {
    size_t field, count, width, spacing;
} op_tile_sizes;

/* Four rows of a quadratic map, as in op_band_sizes. */
typedef struct {
    size_t columns, triangular, width;
} op_four_rows_sizes;

/* A column of `width` bytes, of which those from `start` up to `end` are searched. */
typedef struct {
    size_t field, width, start, end;
} op_search_sizes;

/* `count` columns of `width` bytes, which start `stride` bytes apart. */
typedef struct {
    size_t field, count, width, stride;
} op_select_sizes;

/* At most OP_MAX_SPREAD columns of `width` bytes with no gaps, and the number of a row. */
enum { OP_MAX_SPREAD = 64 };
typedef struct {
    size_t field, count, width, pivot;
} op_spread_sizes;

/* Columns of `width` bytes, of which the low nibbles count, or the `high` ones if that is 1. */
typedef struct {
    size_t width, high;
} op_pair_sizes;

/* multipliers[k] = the multiplier of scalars[k], which are unpacked. */
void OP_KERNEL(prepare)(const op_run_sizes *sizes, uint8_t *multipliers, const uint8_t *scalars);

/* out += sum over k of multipliers[k] * rows[k]. The rows may overlap each other. */
void OP_KERNEL(combine)(const op_rows_sizes *sizes, uint8_t *out, const uint8_t *multipliers,
                        const uint8_t *rows);

/* out[r] += sum over k of multipliers[r][k] * rows[k], for four rows of `out` with no gaps. */
void OP_KERNEL(combine4)(const op_tile_sizes *sizes, uint8_t *out, const uint8_t *multipliers,
                         const uint8_t *rows);

/* out[r] += sum over j of multipliers[j] * band[r][j], for four rows of `out` with no gaps. The
 * width is 16 to 64, and there are at least four columns in a triangle. */
void OP_KERNEL(combine_band)(const op_four_rows_sizes *sizes, uint8_t *out,
                             const uint8_t *multipliers, const uint8_t *band);

/* The next four are the leaves of elimination. Their width is 32, 64, 96 or 128. */
enum { OP_MAX_HEIGHT = 128 };

/* The pivot search. mask[k] = 0xff if start <= k < end and column[start..k) is all zero, and else
 * 0. The pivot is the sum of mask[k] & column[k]: the first searched byte that is not zero, or 0.
 * `inverse` gets its inverse, and the flag says that it is not zero. inverse(0) = 0, and over
 * GF(16) it reads the low nibble. */
uint8_t OP_KERNEL(search)(const op_search_sizes *sizes, uint8_t *mask, uint8_t *inverse,
                          const uint8_t *column);

/* out[j] = scalar * (the sum over k of mask[k] & columns[j][k]). The count is a multiple of 16. */
void OP_KERNEL(select)(const op_select_sizes *sizes, uint8_t *out, const uint8_t *scalar,
                       const uint8_t *mask, const uint8_t *columns);

/* columns[j][k] += mul(c[k], row[j]): each row of the matrix gains its own multiple of a packed
 * row. But row `pivot` becomes that row. `row` is padded to a multiple of 16 bytes. */
void OP_KERNEL(spread)(const op_spread_sizes *sizes, uint8_t *columns, const uint8_t *row,
                       const uint8_t *c);

/* out[k] = that nibble of a[k], with that nibble of b[k] above it. */
void OP_KERNEL(pair)(const op_pair_sizes *sizes, uint8_t *out, const uint8_t *a, const uint8_t *b);

/* out += in, for `width` bytes. */
typedef struct {
    size_t width;
} op_add_sizes;
void OP_KERNEL(add)(const op_add_sizes *sizes, uint8_t *out, const uint8_t *in);

/* Gauss-Jordan elimination of the rows of [L y]: y becomes L^-1 y. L is Col(side, side) and y is
 * Col(side, count), both unpacked. It is written once, on the leaves. With c for column i, step i
 * is
 *
 *   p = the sum of the rows from i down to the pivot of c, divided by that pivot;
 *   row k += c[k] * p for every k;   row i = p
 *
 * where the search ends at row `lead` if i < lead, and else at `side`. The flag says that every
 * step found a pivot. Its rows are packed, and it is kept by columns of bytes: over GF(16) each of
 * those is a pair of its columns. Only the columns after i need the step. */
typedef struct {
    size_t field, side, lead, count;
} op_eliminate_sizes;
uint8_t OP_KERNEL(eliminate)(const op_eliminate_sizes *sizes, uint8_t *y, const uint8_t *l);

/* `unpack` of kernels.h is a leaf too. This is its plain form. */
static inline void op_unpack_bytewise(const op_run_sizes *sizes, uint8_t *out, const uint8_t *in) {
    const size_t count = sizes->count;
    if (!op_nibbles(sizes->field)) {
        memcpy(out, in, count);
        return;
    }
    for (size_t i = 0; i < count / 2; i++) {
        const uint8_t pair = in[i];
        out[2 * i] = pair & 15;
        out[2 * i + 1] = pair >> 4;
    }
}

#define OP_DECLARE_KERNEL(name) op_##name OP_KERNEL(name);
OP_KERNELS(OP_DECLARE_KERNEL)

#endif
