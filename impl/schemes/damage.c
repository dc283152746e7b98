/* A secret key starts with its seed, so most keys are checked by making them again. */
#include "schemes/damage.h"

#include <openssl/crypto.h>

enum { PERIOD = 4 };

/* Byte k of `repeats` is 0xff if the byte k places back equals the one PERIOD before it, and byte k
 * of `sixes` if six such bytes end there. Twelve in a row are blank. */
uint8_t op_blank(const uint8_t *bytes, size_t length) {
    uint64_t repeats = 0, sixes = 0;
    uint8_t found = 0;
    for (size_t i = PERIOD; i < length; i++) {
        repeats = repeats << 8 | op_same(bytes[i], bytes[i - PERIOD]);
        const uint64_t pairs = repeats & repeats >> 8;
        sixes = sixes << 8 | (uint8_t)(pairs & pairs >> 16 & pairs >> 32);
        found |= (uint8_t)(sixes & sixes >> 48);
    }
    return found & 1;
}

uint8_t op_differ(const uint8_t *a, const uint8_t *b, size_t length) {
    return CRYPTO_memcmp(a, b, length) != 0;
}

static uint8_t blank_seeds(const op_set *set, const uint8_t *sk) {
    return op_blank(sk, set->seeded_secret_key ? set->info.secret_key_bytes : OP_SEED_BYTES);
}

static int replay(void *seed, uint8_t *out, size_t length) {
    if (length != OP_SEED_BYTES)
        return 1;
    memcpy(out, *(const uint8_t **)seed, length);
    return 0;
}

static uint8_t differs_from_its_seed(op_work *work, const uint8_t *sk) {
    const oilproof_scheme *info = &work->set->info;
    uint8_t *pk = op_allocate(work, info->public_key_bytes);
    uint8_t *again = op_allocate(work, info->secret_key_bytes);
    if (!pk || !again)
        return 0;
    const oilproof_random *callers = work->random, own_seed = {replay, &sk};
    work->random = &own_seed;
    work->set->format->keygen(work, pk, again);
    work->random = callers;
    return !work->status && op_differ(sk, again, info->secret_key_bytes);
}

int op_check_secret_key(op_work *work, const uint8_t *sk) {
    const op_set *set = work->set;
    op_uses_stack(work, OP_ANY_STACK);
    const uint8_t damaged = set->seeded_secret_key ? blank_seeds(set, sk)
                            : set->format->damaged ? set->format->damaged(work, sk)
                                                   : differs_from_its_seed(work, sk);
    return op_check(work, !oilproof_publish(damaged), OILPROOF_BAD_KEY);
}

int op_check_seeds(op_work *work, const uint8_t *sk) {
    return !oilproof_publish(blank_seeds(work->set, sk)) || op_check_secret_key(work, sk);
}
