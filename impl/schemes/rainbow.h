/* Rainbow's keys, which rainbow_keys.c makes for the format in rainbow.c. */
#ifndef OILPROOF_RAINBOW_H
#define OILPROOF_RAINBOW_H

#include "schemes/blocks.h"

void op_rainbow_keygen(op_work *work, uint8_t *pk, uint8_t *sk);
uint8_t op_rainbow_damaged(op_work *work, const uint8_t *sk);
size_t op_rainbow_blocks(op_work *work, op_block *blocks, const uint8_t *pk);
void op_rainbow_prepare_public_key(op_work *work, uint8_t *prepared, const uint8_t *pk);
void op_rainbow_prepare_secret_key(op_work *work, uint8_t *prepared, const uint8_t *sk);

#endif
