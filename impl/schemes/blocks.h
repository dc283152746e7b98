/* Public maps as lists of blocks, and the steps that the formats in characteristic 2 share. */
#ifndef OILPROOF_BLOCKS_H
#define OILPROOF_BLOCKS_H

#include "schemes/retry.h"
#include "schemes/symmetric.h"

static inline int op_triangular(const op_block *block) { return block->row == block->column; }

static inline size_t op_block_bytes(const op_block *block) {
    return block->width *
           (op_triangular(block) ? op_triangle(block->rows) : block->rows * block->columns);
}

static inline size_t op_variables(const op_work *work) {
    return work->sizes.vinegar + work->sizes.oil1 + work->sizes.oil2;
}

/* The length of a secret key that was grown from its seed. */
static inline size_t op_grown_bytes(const op_work *work) {
    return OP_SEED_BYTES + work->at.maps + work->at.central;
}

/* The `blocks` of a format whose public key starts with Tri(n). */
size_t op_one_triangle(op_work *work, op_block *blocks, const uint8_t *pk);

/* The three blocks of a map with one layer. */
void op_three_blocks(const op_work *work, op_block *blocks, const uint8_t *square,
                     const uint8_t *cross, const uint8_t *corner);

/* Copies a block to its place in Tri(n). */
void op_place(const op_work *work, uint8_t *triangle, const op_block *block);

/* Key derivation for one layer. `corner` is only written. */
void op_derive_layer(op_work *work, uint8_t *cross, uint8_t *corner, const uint8_t *square,
                     const uint8_t *o);

/* pk = Tri(n) of the public map of a secret key with one layer. */
void op_derive_triangle(op_work *work, uint8_t *pk, const uint8_t *sk);

/* The `offline` of the formats whose plain signing takes its vinegar from the message. */
void op_offline_by_hash(op_work *work, uint8_t *token, uint8_t *salt, const uint8_t *sk,
                        const uint8_t *r);

/* Whether a layer is solved, from the result of `complete`. It is public from here on. */
static inline int op_solved(uint8_t flags, int layer) { return oilproof_publish(flags & layer); }

#endif
