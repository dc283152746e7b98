/* The constants of each field. generate.py computes them, and a leaf defines those that it reads.
 * Each is indexed by an action first. That is a field's number, for the map from b to mul(s, b), or
 * `op_transposed` of it, for the map from b to mul(b, s).
 *
 *   OP_INVERSE             [8][32]  the inverse of each byte, in order; only for a field
 *   OP_AES_MAPS            [2][8]   the matrices of an isomorphism onto the field of AES, and back;
 *                                   only for a field of 256 elements
 *   OP_BITS_BASIS          [8][16]  the multiplier of 1 << b, twice
 *   OP_NIBBLES_BASIS,      [8][32]  the multiplier of 1 << b, repeated to fill a vector.
 *   OP_MATRIX_BASIS                 A multiplier is linear in its scalar.
 *   OP_NIBBLES_LOW, _HIGH  [4][32]  for each value of a scalar's low or high nibble, its share of
 *                                   mul(s, 1 << k) in lane 0 and of mul(s, 16 << k) in lane 1
 *   OP_MATRIX_ROWS         [4][32]  the matrices that send s to byte k of its multiplier in lane 0,
 *                                   and to byte 4 + k in lane 1
 */
#ifndef OILPROOF_FIELDS_H
#define OILPROOF_FIELDS_H

#include "fields.inc"
#include "kernels/kernels.h"

enum { OP_FIELDS = 4, OP_ACTIONS = 6 };

/* Over GF(256) the two actions are one. */
static inline size_t op_transposed(size_t field) {
    return op_nibbles(field) ? OP_FIELDS + field / 2 : field;
}

#endif
