/* NIST's crypto_sign interface, on top of ours. Every failure is -1. */
#include "schemes/nist.h"

#include "schemes/damage.h"
#include "schemes/secrets.h"
#include "schemes/system.h"

enum { FAILED = -1, MARK_BYTES = 32, RUN_BYTES = 8 };

/* Some programs define it without a result, and then the result is whatever a register held. */
extern int randombytes(unsigned char *out, unsigned long long length) __attribute__((weak));

/* 1 if the bytes equal the repeated pattern at RUN_BYTES places in a row, else 0. */
static uint8_t has_run(const uint8_t *bytes, size_t length, const uint8_t pattern[MARK_BYTES]) {
    uint64_t last = UINT64_MAX, found = 0; /* the last RUN_BYTES differences */
    for (size_t i = 0; i < length; i++) {
        last = last << 8 | (uint8_t)(bytes[i] - pattern[i % MARK_BYTES]);
        found |= ~last & (last - 1);
    }
    return (uint8_t)(found >> 63);
}

/* A result alone proves nothing, and a second draw would change the known answers. So the buffer is
 * marked first, and a draw has failed if a run of the mark is left, or if it gave blank bytes
 * and a result that reads as an error. The mark is random, so a shorter gap costs no entropy. */
static int draw(void *unused, uint8_t *out, size_t length) {
    static const uint8_t zeros[MARK_BYTES];
    /* The system overwrites this, if it has randomness to give. */
    uint8_t mark[MARK_BYTES] = "randombytes did not write here.";
    op_entropy(mark, sizeof mark, 0);
    (void)unused;
    for (size_t i = 0; i < length; i++)
        out[i] = mark[i % MARK_BYTES];
    const int result = randombytes(out, length);
    const int error = (result == 1) | ((result < 0) & (result >= INT16_MIN));
    const uint8_t blank = has_run(out, length, zeros) | op_blank(out, length);
    const uint8_t failed = has_run(out, length, mark) | (blank & error);
    oilproof_wipe(mark, sizeof mark);
    return oilproof_publish(failed);
}

static const oilproof_random *generator(void) {
    static const oilproof_random programs = {draw, NULL};
    return randombytes ? &programs : NULL;
}

static int fail(uint8_t *out, size_t length, const uint8_t *in, size_t in_length) {
    op_clear_output(out, length, in, in_length);
    return FAILED;
}

int op_nist_keypair(const oilproof_scheme *scheme, uint8_t *pk, uint8_t *sk) {
    return oilproof_keygen(&(oilproof_config){.scheme = scheme}, pk, sk, generator()) ? FAILED : 0;
}

int op_nist_sign(const oilproof_scheme *scheme, uint8_t *sm, unsigned long long *smlen,
                 const uint8_t *m, unsigned long long mlen, const uint8_t *sk) {
    uint8_t signature[OP_MAX_SIGNATURE_BYTES];
    if (smlen)
        *smlen = 0;
    if (mlen > PTRDIFF_MAX - scheme->signature_bytes)
        return FAILED;
    const size_t total = mlen + scheme->signature_bytes;
    if (!sm || !smlen ||
        oilproof_sign(&(oilproof_config){.scheme = scheme}, signature,
                      &(oilproof_message){m, mlen, NULL}, sk, scheme->secret_key_bytes,
                      generator()))
        return fail(sm, total, m, mlen);
    if (mlen)
        memmove(sm, m, mlen);
    memcpy(sm + mlen, signature, scheme->signature_bytes);
    *smlen = total;
    return 0;
}

int op_nist_open(const oilproof_scheme *scheme, uint8_t *m, unsigned long long *mlen,
                 const uint8_t *sm, unsigned long long smlen, const uint8_t *pk) {
    if (mlen)
        *mlen = 0;
    if (smlen < scheme->signature_bytes || smlen > PTRDIFF_MAX)
        return FAILED;
    const size_t length = smlen - scheme->signature_bytes;
    if ((!m && length) || !mlen || !sm ||
        oilproof_verify(&(oilproof_config){.scheme = scheme}, &(oilproof_message){sm, length, NULL},
                        sm + length, scheme->signature_bytes, pk, scheme->public_key_bytes))
        return fail(m, length, sm, smlen);
    if (length)
        memmove(m, sm, length);
    *mlen = length;
    return 0;
}
