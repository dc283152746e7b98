/* AES in counter mode on the CPU's vector AES instructions. Only public seeds go through it. */
#ifndef OILPROOF_VAES_H
#define OILPROOF_VAES_H

#include "kernels/kernels.h"
#include "schemes/counter.h"

/* A keystream comes in runs of two lengths, so that two proofs cover every use. */
enum { OP_SHORT_RUN = 512, OP_LONG_RUN = 4096, OP_MAX_ROUNDS = 14 };

/* The rounds + 1 round keys of AES-128 or AES-256, which have 10 or 14 rounds. */
void oilproof_vaes_schedule(size_t rounds, uint8_t *schedule, const uint8_t *key);

/* A run of `length` bytes: AES of `counter` and of its successors. `counter` moves past them. */
typedef void op_keystream(size_t rounds, size_t length, uint8_t *out, const uint8_t *schedule,
                          uint8_t *counter);
op_keystream oilproof_vaes_keystream_256, oilproof_vaes_keystream_512;

/* The keystream on the vectors of a back end that this CPU can run, or NULL if it has none. */
op_keystream *oilproof_keystream_of(oilproof_backend backend);

#endif
