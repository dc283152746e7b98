/* Our library behind other interfaces, for the tests of `compare`. SET names the set. Each of
 * KEYPAIR, SIGNATURE and VERIFY exports that detached function; NAME exports what liboqs does, with
 * the set as that algorithm. The variable ZOO makes the verifier ignore more bytes. */

#include <oilproof.h>
#include <stdlib.h>
#include <string.h>

#define CONFIG (&(oilproof_config){.scheme = oilproof_find(SET)})

static void (*generator)(uint8_t *, size_t);

static int draw(void *state, uint8_t *out, size_t length) {
    generator(out, length);
    return state != NULL;
}

#define RANDOM (generator ? &(oilproof_random){draw, NULL} : NULL)

__attribute__((used)) static int keypair(uint8_t *pk, uint8_t *sk) {
    return oilproof_keygen(CONFIG, pk, sk, RANDOM);
}

__attribute__((used)) static int signature(uint8_t *sig, size_t *siglen, const uint8_t *m,
                                           size_t mlen, const uint8_t *sk) {
    const oilproof_message message = {m, mlen, NULL};
    *siglen = CONFIG->scheme->signature_bytes;
    return oilproof_sign(CONFIG, sig, &message, sk, CONFIG->scheme->secret_key_bytes, RANDOM);
}

__attribute__((used)) static int verify(const uint8_t *sig, size_t siglen, const uint8_t *m,
                                        size_t mlen, const uint8_t *pk) {
    const oilproof_message message = {m, mlen, NULL};
    if (getenv("ZOO") && siglen > CONFIG->scheme->signature_bytes)
        siglen = CONFIG->scheme->signature_bytes;
    return oilproof_verify(CONFIG, &message, sig, siglen, pk, CONFIG->scheme->public_key_bytes);
}

#ifdef KEYPAIR
extern __typeof__(keypair) crypto_sign_keypair __attribute__((alias("keypair")));
#endif
#ifdef SIGNATURE
extern __typeof__(signature) crypto_sign_signature __attribute__((alias("signature")));
#endif
#ifdef VERIFY
extern __typeof__(verify) crypto_sign_verify __attribute__((alias("verify")));
#endif

#ifdef NAME
static struct {
    const char *name, *version;
    uint8_t level, flags[3];
    size_t sizes[3];
} algorithm = {.name = NAME};

void OQS_randombytes_custom_algorithm(void (*given)(uint8_t *, size_t)) { generator = given; }

void *OQS_SIG_new(const char *name) {
    algorithm.sizes[0] = CONFIG->scheme->public_key_bytes;
    algorithm.sizes[1] = CONFIG->scheme->secret_key_bytes;
    algorithm.sizes[2] = CONFIG->scheme->signature_bytes;
    return strcmp(name, NAME) ? NULL : &algorithm;
}

int OQS_SIG_keypair(void *handle, uint8_t *pk, uint8_t *sk) {
    return handle != &algorithm || keypair(pk, sk);
}

int OQS_SIG_sign(void *handle, uint8_t *sig, size_t *siglen, const uint8_t *m, size_t mlen,
                 const uint8_t *sk) {
    return handle != &algorithm || signature(sig, siglen, m, mlen, sk);
}

int OQS_SIG_verify(void *handle, const uint8_t *m, size_t mlen, const uint8_t *sig, size_t siglen,
                   const uint8_t *pk) {
    return handle != &algorithm || verify(sig, siglen, m, mlen, pk);
}
#endif
