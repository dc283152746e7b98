/* The constants of each field. generate.py computes them, and a leaf defines those that it reads.
 * Each is indexed by the field's number first.
 *
 *   OP_INVERSE             [8][32]  the inverse of each byte, in order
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

#define OP_FIELDS 4

#endif
