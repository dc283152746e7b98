/* Offline and online signing. */
#include "schemes/tokens.h"

#include <endian.h>

size_t oilproof_token_bytes(const oilproof_scheme *scheme) {
    const op_set *set = (const op_set *)scheme;
    if (!set || !set->format || !set->format->offline)
        return 0;
    return set->salt_bytes + op_layout_of(&set->sizes).token;
}

void op_offline_by_hash(op_work *work, uint8_t *token, uint8_t *salt, const uint8_t *sk,
                        const uint8_t *r) {
    static const char label[] = "oilproof token";
    uint8_t drawn[OP_MAX_VINEGAR + OP_MAX_SALT_BYTES], found = 0;
    const uint8_t *central = sk + OP_SEED_BYTES + work->at.maps;
    for (uint8_t try = 0; try < OP_COUNTER_TRIES && !found && !work->status; try++) {
        op_hash_start(work, OP_SHAKE256);
        op_hash_add(work, label, sizeof label - 1);
        op_hash_add(work, sk, OP_SEED_BYTES);
        op_hash_add(work, r, OP_SEED_BYTES);
        op_hash_add(work, &try, 1);
        op_hash_end(work, drawn, work->at.vinegar + work->set->salt_bytes);
        memcpy(salt, drawn + work->at.vinegar, work->set->salt_bytes);
        found = op_publish(work->kernels->offline(&work->sizes, token, central, drawn));
    }
    op_check(work, found, OILPROOF_SIGNING_FAILED);
    oilproof_wipe(drawn, sizeof drawn);
}

/* Each token after the first hashes its number into its randomness, so that a generator which
 * repeats itself cannot put one vinegar into a pool twice. */
void op_make_token(op_work *work, uint8_t *token, const uint8_t *sk, uint64_t number) {
    uint8_t r[OP_SEED_BYTES];
    op_draw(work, r, sizeof r);
    if (number) {
        const uint64_t written = htole64(number);
        op_hash_start(work, OP_SHAKE256);
        op_hash_add(work, r, sizeof r);
        op_hash_add(work, &written, sizeof written);
        op_hash_end(work, r, sizeof r);
    }
    work->set->format->offline(work, token + work->set->salt_bytes, token, sk, r);
    oilproof_wipe(r, sizeof r);
}

/* Makes a token of block inversion again, for elimination, which accepts all that it accepts. */
static void change_to_elimination(op_work *work, uint8_t *token, const uint8_t *key) {
    uint8_t vinegar[OP_MAX_VINEGAR];
    memcpy(vinegar, token, work->at.vinegar);
    work->sizes.depth = 0;
    work->kernels->offline(&work->sizes, token, key + work->at.maps, vinegar);
    oilproof_wipe(vinegar, sizeof vinegar);
}

/* Only Rainbow's second layer can fail here. It is tried again with the next salt, under the same
 * vinegar. So elimination has the last word on each salt: two solvers that stopped at different
 * salts would give the key away. */
void op_spend_token(op_work *work, uint8_t *signature, const oilproof_message *message,
                    uint8_t *token, const uint8_t *sk, size_t key_length) {
    const size_t salt_bytes = work->set->salt_bytes;
    uint8_t t[OP_MAX_OIL], *salt = signature + work->at.variables, found = 0;
    const uint8_t *key = sk + OP_SEED_BYTES;
    memcpy(salt, token, salt_bytes);
    token += salt_bytes;
    for (size_t try = 0; try < OP_PRNG_TRIES && !found && !work->status; try++) {
        if (try) {
            op_hash_start(work, OP_SHAKE256);
            op_hash_add(work, salt, salt_bytes);
            op_hash_end(work, salt, salt_bytes);
        }
        work->set->format->target(work, t, message, salt, sk + key_length);
        found = op_publish(work->kernels->online(&work->sizes, signature, key, token, t));
        if (!found && work->sizes.depth) {
            change_to_elimination(work, token, key);
            found = op_publish(work->kernels->online(&work->sizes, signature, key, token, t));
        }
    }
    op_check(work, found, OILPROOF_SIGNING_FAILED);
}
