/* oilproof: oil-and-vinegar signatures with proved kernels. A reference for research and testing.
 * Rainbow and Circulant UOV are broken; each set's `status` says what is known of it.
 *
 * Conventions
 *   - A result is an oilproof_status, and must be checked. On failure an output holds zeros, or is
 *     untouched if the configuration itself was refused. A failure never changes a message.
 *   - A NULL that a function cannot use is OILPROOF_BAD_ARGUMENT. An empty buffer may be NULL.
 *   - Outputs have the sizes in oilproof_scheme. Inputs come with their lengths.
 *   - Buffers need no alignment. A signature may overlap its message; nothing else may overlap.
 *   - Any function may run on many threads at once, on a stack of 128 KB. Keys, messages and pools
 *     may be shared between them; a generator may if its `draw` allows that.
 *   - No secret steers a branch or an address, beyond whether a solver rejected a system, whether a
 *     secret key is damaged and, in Circulant UOV, which hash bytes were skipped.
 */
#ifndef OILPROOF_H
#define OILPROOF_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define OILPROOF_CHECKED __attribute__((warn_unused_result))

/* The Python binding reads the declarations from here ... */

typedef enum {
    OILPROOF_OK = 0,
    OILPROOF_INVALID_SIGNATURE = 1,
    OILPROOF_BAD_ARGUMENT = 2,
    OILPROOF_BAD_KEY_LENGTH = 3,
    OILPROOF_BAD_KEY = 4,
    OILPROOF_UNSUPPORTED_BACKEND = 5,
    OILPROOF_UNSUPPORTED_SOLVER = 6,
    OILPROOF_UNSUPPORTED_OPERATION = 7,
    OILPROOF_SIGNING_FAILED = 8,
    OILPROOF_RANDOM_FAILED = 9,
    OILPROOF_LIBCRYPTO_FAILED = 10,
    OILPROOF_OUT_OF_MEMORY = 11,
    OILPROOF_POOL_EMPTY = 12,
    OILPROOF_POOL_FORKED = 13,
    OILPROOF_POOL_UNGUARDED = 14
} oilproof_status;

/* One line that says what a status means. */
const char *oilproof_describe(oilproof_status status);

/* Sets bytes to zero, in a way that no compiler removes. NULL is allowed. */
void oilproof_wipe(void *bytes, size_t length);

/* ---- Parameter sets and back ends ---- */

/* Only the library makes these. */
typedef struct {
    const char *name, *status;
    size_t public_key_bytes, secret_key_bytes, signature_bytes;
} oilproof_scheme;

/* The set of this name in any letter case, or at this position. NULL if there is none. */
const oilproof_scheme *oilproof_find(const char *name);
const oilproof_scheme *oilproof_scheme_at(size_t index);

/* `make backends` writes this from backends.txt. */
typedef enum {
    OILPROOF_FASTEST = 0,
    OILPROOF_PORTABLE = 1,
    OILPROOF_AVX2 = 2,
    OILPROOF_GFNI = 3,
    OILPROOF_AVX512 = 4
} oilproof_backend;
/* End of what `make backends` writes. */

/* 1 if this CPU can run the back end, else 0. */
int oilproof_has_backend(oilproof_backend backend);

/* Gaussian elimination gives the official bytes. Block inversion, at depth 1 or 2, needs layers
 * whose size is a multiple of 2 or 4. Now and then it gives another valid signature, which has a
 * vinegar of its own. */
typedef enum { OILPROOF_GAUSS = 0, OILPROOF_BMI1 = 1, OILPROOF_BMI2 = 2 } oilproof_solver;

/* Zero is the default of each member after the first. */
typedef struct {
    const oilproof_scheme *scheme;
    oilproof_backend backend;
    oilproof_solver solver;
} oilproof_config;

/* ---- Randomness ---- */

/* `draw` fills `out` and returns 0, or returns anything else to stop the operation. Wherever a
 * function takes a generator, NULL stands for the operating system's. */
typedef struct {
    int (*draw)(void *state, uint8_t *out, size_t length);
    void *state;
} oilproof_random;

/* NIST's generator for known answers; {oilproof_drbg_draw, &drbg} is an oilproof_random. It is for
 * tests: two messages signed from one state can reveal the secret key, and a copy or a fork repeats
 * the state. Threads may share one. */
typedef struct {
    uint8_t state[48];
} oilproof_drbg;
OILPROOF_CHECKED oilproof_status oilproof_drbg_seed(oilproof_drbg *drbg, const uint8_t seed[48]);
int oilproof_drbg_draw(void *drbg, uint8_t *out, size_t length);

/* ---- Messages ---- */

/* A message in memory is {bytes, length, NULL}. One of any length is streamed with
 * oilproof_message_start, then _add for each piece; it can then be signed or verified any number
 * of times under that set, until oilproof_message_end frees it. An _add that fails ends it. */
typedef struct {
    const uint8_t *bytes;
    size_t length;
    void *stream;
} oilproof_message;

OILPROOF_CHECKED oilproof_status oilproof_message_start(oilproof_message *message,
                                                        const oilproof_scheme *scheme);
OILPROOF_CHECKED oilproof_status oilproof_message_add(oilproof_message *message,
                                                      const uint8_t *bytes, size_t length);
void oilproof_message_end(oilproof_message *message);

/* ---- Keys and signatures ---- */

OILPROOF_CHECKED oilproof_status oilproof_keygen(const oilproof_config *config, uint8_t *public_key,
                                                 uint8_t *secret_key,
                                                 const oilproof_random *random);

/* OILPROOF_BAD_KEY if a secret key is damaged: it is not what its seed gives, or it is a blank
 * seed. One message signed under a key and under a damaged copy can give the key away, so call this
 * once on each key that is loaded. It costs up to a key generation.
 *
 * It cannot see a change in a key that is only seeds, nor in the central map of a Rainbow key that
 * was made with a seeded public key. For Rainbow, verify each signature before it leaves. */
OILPROOF_CHECKED oilproof_status oilproof_check_secret_key(const oilproof_config *config,
                                                           const uint8_t *secret_key,
                                                           size_t key_length);

/* Checks the key only if its seed is blank, as after a wipe. A degenerate key, for which no try
 * gives an invertible system, is OILPROOF_SIGNING_FAILED. */
OILPROOF_CHECKED oilproof_status oilproof_sign(const oilproof_config *config, uint8_t *signature,
                                               const oilproof_message *message,
                                               const uint8_t *secret_key, size_t key_length,
                                               const oilproof_random *random);

/* OILPROOF_OK only if the signature is valid. One of the wrong length is invalid. */
OILPROOF_CHECKED oilproof_status oilproof_verify(const oilproof_config *config,
                                                 const oilproof_message *message,
                                                 const uint8_t *signature, size_t signature_length,
                                                 const uint8_t *public_key, size_t key_length);

typedef struct {
    oilproof_message message;
    const uint8_t *signature;
    size_t signature_length;
} oilproof_signed;

/* Sets valid[i] to 1 or 0 for each item, exactly as oilproof_verify would judge it, in one pass
 * over the key for every 64 items. The result is OILPROOF_OK only if all are valid. */
OILPROOF_CHECKED oilproof_status oilproof_verify_many(const oilproof_config *config, uint8_t *valid,
                                                      const oilproof_signed *items, size_t count,
                                                      const uint8_t *public_key, size_t key_length);

/* ---- Prepared keys ----
 *
 * A key that is stored as a seed grows again in every operation. Preparing does that once: the
 * output is the same key in the set that oilproof_prepared_scheme names, which has the same
 * signatures. A set without such keys is its own prepared set. A secret key is checked first. */
const oilproof_scheme *oilproof_prepared_scheme(const oilproof_scheme *scheme);
OILPROOF_CHECKED oilproof_status oilproof_prepare_public_key(const oilproof_config *config,
                                                             uint8_t *prepared,
                                                             const uint8_t *public_key,
                                                             size_t key_length);
OILPROOF_CHECKED oilproof_status oilproof_prepare_secret_key(const oilproof_config *config,
                                                             uint8_t *prepared,
                                                             const uint8_t *secret_key,
                                                             size_t key_length);

/* ---- Precomputation ----
 *
 * A pool holds a copy of a secret key and up to `capacity` tokens for it, at most 2^20. A token is
 * the work of a signature that needs no message. Using one twice would give away the key, so
 * tokens never leave their pool: each is spent once, whether or not signing succeeds, and wiped.
 * In a forked child every call but oilproof_pool_free is OILPROOF_POOL_FORKED. Where a child
 * could go unnoticed, or a core dump would hold the tokens, making a pool is
 * OILPROOF_POOL_UNGUARDED. */
typedef struct oilproof_pool oilproof_pool;

/* Checks the key first. */
OILPROOF_CHECKED oilproof_status oilproof_pool_new(oilproof_pool **pool,
                                                   const oilproof_config *config, size_t capacity,
                                                   const uint8_t *secret_key, size_t key_length);

/* Checks no more than oilproof_sign does: for a key that has passed oilproof_check_secret_key, or
 * that a test vector has changed on purpose. */
OILPROOF_CHECKED oilproof_status oilproof_pool_new_unchecked(oilproof_pool **pool,
                                                             const oilproof_config *config,
                                                             size_t capacity,
                                                             const uint8_t *secret_key,
                                                             size_t key_length);

/* The offline phase: makes `count` tokens, or fewer if the pool becomes full. */
OILPROOF_CHECKED oilproof_status oilproof_pool_fill(oilproof_pool *pool, size_t count,
                                                    const oilproof_random *random);

/* The online phase: spends a token, or is OILPROOF_POOL_EMPTY. */
OILPROOF_CHECKED oilproof_status oilproof_pool_sign(oilproof_pool *pool, uint8_t *signature,
                                                    const oilproof_message *message);

/* The tokens that are ready. */
size_t oilproof_pool_count(oilproof_pool *pool);

/* Wipes the key and the tokens. No other call on the pool may be running. NULL is allowed. */
void oilproof_pool_free(oilproof_pool *pool);

/* The bytes in a token, its salt included; 0 for a set without precomputation. */
size_t oilproof_token_bytes(const oilproof_scheme *scheme);

/* ... to here. */

/* ---- NIST's interface ----
 *
 * oilproof_nist.h declares these three for each set, as oilproof_uov_r2_ip_classic_crypto_sign and
 * so on. They return an oilproof_status, and `sm` is the message and then the signature; `m` may
 * overlap it. Randomness comes from the program's `randombytes` if it has one, as NIST's harness
 * does, and else from the operating system. */
#define OILPROOF_DECLARE_NIST(set)                                                            \
    OILPROOF_C_LINKAGE int set##_crypto_sign_keypair(unsigned char *pk, unsigned char *sk);   \
    OILPROOF_C_LINKAGE int set##_crypto_sign(unsigned char *sm, unsigned long long *smlen,    \
                                             const unsigned char *m, unsigned long long mlen, \
                                             const unsigned char *sk);                        \
    OILPROOF_C_LINKAGE int set##_crypto_sign_open(                                            \
        unsigned char *m, unsigned long long *mlen, const unsigned char *sm,                  \
        unsigned long long smlen, const unsigned char *pk);

#ifdef __cplusplus
#define OILPROOF_C_LINKAGE extern "C"
}
#else
#define OILPROOF_C_LINKAGE
#endif

#endif
