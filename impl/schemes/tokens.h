/* The two phases of signing. Only pool.c calls them, so that it alone holds tokens. */
#ifndef OILPROOF_TOKENS_H
#define OILPROOF_TOKENS_H

#include "schemes/blocks.h"

/* Makes the token with this number in its pool, under a prepared key: the salt, then the token of
 * the kernels. */
void op_make_token(op_work *work, uint8_t *token, const uint8_t *sk, uint64_t number);

/* Signs with it. The caller must wipe the token, whatever the status. */
void op_spend_token(op_work *work, uint8_t *signature, const oilproof_message *message,
                    uint8_t *token, const uint8_t *sk, size_t key_length);

#endif
