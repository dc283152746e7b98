/* Hashes and AES. A failure of libcrypto goes to the work's status, and the output is zeros. */
#ifndef OILPROOF_SYMMETRIC_H
#define OILPROOF_SYMMETRIC_H

#include "schemes/scheme.h"

/* A work has one running hash. It starts empty, or with the set's hash of a message so far. */
void op_hash_start(op_work *work, op_hash_name name);
void op_hash_message(op_work *work, const oilproof_message *message);
void op_hash_add(op_work *work, const void *bytes, size_t length);

/* Ends the hash. `length` is the digest's, or anything for SHAKE256. */
void op_hash_end(op_work *work, uint8_t *out, size_t length);

/* What op_hash_end would give after `suffix`. The hash runs on without it. */
void op_hash_peek(op_work *work, uint8_t *out, size_t length, const uint8_t *suffix,
                  size_t suffix_length);

/* The length of H, the set's hash. SHAKE256 is cut to 64 bytes. */
size_t op_hash_bytes(const op_set *set);

/* out = H(a | b). */
void op_hash(op_work *work, uint8_t *out, const uint8_t *a, size_t a_length, const uint8_t *b,
             size_t b_length);

/* Ends the running hash of x as H*(x) = H(x) | H(H(x)) | ... */
void op_hash_chain(op_work *work, uint8_t *out, size_t length);

/* PRNG(seed) = DRBG((seed | H(seed))[:48]), and one draw from it, for secrets. */
void op_prng(op_work *work, oilproof_drbg *drbg, const uint8_t *seed, size_t length);
void op_prng_draw(op_work *work, oilproof_drbg *drbg, uint8_t *out, size_t length);

/* A work has one stream of public bytes, which can be read in any pieces: AES-128 in counter
 * mode, or the draws of PRNG(seed). The end of a draw means nothing to the former. */
void op_stream_aes128(op_work *work, const uint8_t key[16]);
void op_stream_prng(op_work *work, const uint8_t seed[OP_SEED_BYTES]);
void op_stream_read(op_work *work, uint8_t *out, size_t length);
void op_stream_end_draw(op_work *work);

#endif
