/* What the scheme code shares: a parameter set, a byte format, and one operation's working state.
 * This code hashes and moves bytes. All field arithmetic is in the kernels. */
#ifndef OILPROOF_SCHEME_H
#define OILPROOF_SCHEME_H

#include <oilproof.h>
#include <openssl/types.h>
#include <string.h>

#include "kernels/layout.h"
#include "schemes/secrets.h"
#include "vaes/vaes.h"

enum { OP_SEED_BYTES = 32, OP_MAX_SALT_BYTES = 32, OP_MAX_HASH_BYTES = 64 };

typedef enum { OP_SHA256, OP_SHA384, OP_SHA512, OP_SHAKE256 } op_hash_name;

typedef struct op_format op_format;

/* A row of spec/parameters.toml. A pointer to its `info` is a pointer to it. */
typedef struct op_set {
    oilproof_scheme info;
    const op_format *format;
    const struct op_set *prepared; /* the classic variant, or NULL if the table has none */
    op_key_sizes sizes;
    size_t minus, salt_bytes, key_hash_bytes, solvers;
    op_hash_name hash;
    int key_hash_skips, seeded_public_key, seeded_secret_key;
} op_set;

/* Public bytes from AES in counter mode: ours if there is a `keystream`, and else libcrypto's. */
typedef struct {
    op_keystream *keystream;
    EVP_CIPHER_CTX *cipher;
    size_t drawn;  /* the bytes given in this draw */
    int has_draws; /* whether it is a DRBG, and so AES-256 */
    uint8_t schedule[(OP_MAX_ROUNDS + 1) * OP_BLOCK_BYTES], counter[OP_BLOCK_BYTES];
    uint8_t spare[OP_SHORT_RUN]; /* the run in which the last read ended */
} op_stream;

/* One call of the public interface. The first failure stays in `status`: after it, hashes and
 * generators give zeros, so that a format can run straight on and the caller checks once. */
typedef struct {
    oilproof_status status;
    const op_set *set;
    oilproof_backend backend;
    const op_kernels *kernels;
    op_key_sizes sizes; /* the set's, with the depth of the solver */
    op_layout at;
    const oilproof_random *random;
    EVP_MD_CTX *hash, *hash_copy;
    EVP_CIPHER_CTX *cipher;
    op_stream stream;
    void *borrowed; /* the list of op_allocate */
    size_t stack;   /* the bytes below the exported function in which secrets may be left */
} op_work;

/* The kernels of a back end, or NULL if this CPU cannot run it. */
const op_kernels *oilproof_kernels_of(oilproof_backend backend);

/* Starts an operation, and returns 0 if the configuration is refused. A generator that cannot draw
 * is a failure like any later one. */
int op_begin(op_work *work, const oilproof_config *config, const oilproof_random *random);

/* Wipes and frees what the operation took, and returns its status. */
oilproof_status op_end(op_work *work);

/* How deep the stack gets: in any step with secrets; in signing from a stored key by Gaussian
 * elimination, with two layers and with one; and in online signing with one layer. The prover
 * checks each. */
enum {
    OP_ANY_STACK = 96 << 10,
    OP_LAYERS_STACK = 52 << 10,
    OP_SIGNING_STACK = 36 << 10,
    OP_ONLINE_STACK = 10 << 10
};

static inline void op_uses_stack(op_work *work, size_t bytes) {
    if (work->stack < bytes)
        work->stack = bytes;
}

/* op_end for an operation with secrets. The frames that it has left hold buffers, and registers
 * that the compiler or libcrypto put there. So the exported function itself takes that room and
 * wipes it, and nothing that it calls need wipe its own. */
static inline __attribute__((always_inline)) oilproof_status op_end_with_secrets(op_work *work) {
    const oilproof_status status = op_end(work);
    oilproof_wipe(__builtin_alloca(work->stack), work->stack);
    return status;
}

/* Records `failure` unless `holds`. Returns whether all is well so far. */
static inline int op_check(op_work *work, int holds, oilproof_status failure) {
    if (!holds && work->status == OILPROOF_OK)
        work->status = failure;
    return work->status == OILPROOF_OK;
}

/* Checks a key, or a message, that the caller gave. */
int op_check_key(op_work *work, const uint8_t *key, size_t length, size_t expected);
int op_check_message(op_work *work, const oilproof_message *message);

/* Bytes on a cache line of their own that last until op_end, or NULL if the work has failed. */
uint8_t *op_allocate(op_work *work, size_t bytes);

/* One draw from the caller's generator. */
void op_draw(op_work *work, uint8_t *out, size_t length);

/* Leaves zeros in an output, except where it is also the input. Either may be NULL. */
void op_clear_output(uint8_t *out, size_t length, const uint8_t *in, size_t in_length);

/* Moves a signature from where it was made to the caller. After a failure the caller gets zeros,
 * except where the message lies. */
void op_release_signature(const op_work *work, uint8_t *signature, uint8_t *made,
                          const oilproof_message *message);

/* A part of a public map: the coefficients of x[row..row + rows) times x[column..column + columns),
 * as a Tri if row = column and else as a Rect. Each batch is bytes [offset, offset + width) of the
 * equations. If `bytes` is NULL, the block is the next draw of the work's stream. */
typedef struct {
    size_t row, rows, column, columns, offset, width;
    const uint8_t *bytes;
} op_block;

enum { OP_MAX_BLOCKS = 12 };

/* The bytes of the keys and signatures of a family. docs/formats.md defines each. */
struct op_format {
    void (*keygen)(op_work *work, uint8_t *pk, uint8_t *sk);
    void (*sign)(op_work *work, uint8_t *signature, const oilproof_message *message,
                 const uint8_t *sk);

    /* A secret 1 if a secret key that is stored whole is damaged, and else 0. Without this, a key
     * must be what `keygen` makes of its seed. */
    uint8_t (*damaged)(op_work *work, const uint8_t *sk);

    /* Returns 1 if a signature of the right length is valid. Only a format outside characteristic
     * 2 has this, and it has none of the rest. */
    int (*verify)(op_work *work, const oilproof_message *message, const uint8_t *signature,
                  const uint8_t *pk);

    /* `key_end` is the end of either key: MQ-Sign keeps the key hash there. */
    void (*target)(op_work *work, uint8_t *target, const oilproof_message *message,
                   const uint8_t *salt, const uint8_t *key_end);

    /* Lists the blocks of a public key, starts the stream of a seeded one, and returns their
     * number. A key without a seed is Tri(n) or else Tri(v), Rect(v, o), Tri(o). */
    size_t (*blocks)(op_work *work, op_block blocks[OP_MAX_BLOCKS], const uint8_t *pk);

    /* The classic form of a seeded key. */
    void (*prepare_public_key)(op_work *work, uint8_t *prepared, const uint8_t *pk);
    void (*prepare_secret_key)(op_work *work, uint8_t *prepared, const uint8_t *sk);

    /* The offline phase, from a prepared secret key and 32 random bytes. */
    void (*offline)(op_work *work, uint8_t *token, uint8_t *salt, const uint8_t *sk,
                    const uint8_t *r);
};

extern const op_format op_uov_format, op_rainbow_format, op_mqsign_format;
extern const op_format op_circulant_format __attribute__((weak));

#endif
