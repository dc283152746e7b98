/* The signatures of Rainbow, as in NIST's round 3. Rainbow is broken. With one layer this is the
 * format of the uov-slk sets. */
#include "schemes/rainbow.h"

static void digest_of(op_work *work, uint8_t *digest, const oilproof_message *message) {
    op_hash_message(work, message);
    op_hash_end(work, digest, op_hash_bytes(work->set));
}

static void target_of(op_work *work, uint8_t *t, const uint8_t *digest, const uint8_t *salt) {
    op_hash_start(work, work->set->hash);
    op_hash_add(work, digest, op_hash_bytes(work->set));
    op_hash_add(work, salt, work->set->salt_bytes);
    op_hash_chain(work, t, work->at.equations);
}

static void target(op_work *work, uint8_t *t, const oilproof_message *message, const uint8_t *salt,
                   const uint8_t *key_end) {
    uint8_t digest[OP_MAX_HASH_BYTES];
    (void)key_end;
    digest_of(work, digest, message);
    target_of(work, t, digest, salt);
}

/* Vinegars and salts come from one stream, which the message fixes. A solver that rejected more
 * than elimination does would sign with a vinegar that another had used, or had published as its
 * salt. So elimination has the last word, and a message has one signature. */
static uint8_t complete(op_work *work, uint8_t *w, const uint8_t *key, const uint8_t *state,
                        const uint8_t *t) {
    const uint8_t flags = op_publish(work->kernels->complete(&work->sizes, w, key, state, t));
    if (flags == OP_SOLVED || !work->sizes.depth)
        return flags;
    return op_publish(work->kernels->complete(&work->set->sizes, w, key, state, t));
}

/* The format draws a salt only once layer 1 is known to be invertible. One call solves both layers
 * here, so the salt is drawn ahead, and given back if layer 1 is singular. */
static void sign(op_work *work, uint8_t *signature, const oilproof_message *message,
                 const uint8_t *sk) {
    _Alignas(32) uint8_t state[OP_MAX_STATE];
    uint8_t t[OP_MAX_OIL], digest[OP_MAX_HASH_BYTES], seed[OP_MAX_HASH_BYTES], flags = 0;
    const op_layout *at = &work->at;
    if (work->set->seeded_secret_key) {
        uint8_t *prepared = op_allocate(work, op_grown_bytes(work));
        if (!prepared)
            return;
        op_rainbow_prepare_secret_key(work, prepared, sk);
        sk = prepared;
    }
    const uint8_t *key = sk + OP_SEED_BYTES;
    uint8_t *salt = signature + at->variables;
    oilproof_drbg prng, before_salt;
    digest_of(work, digest, message);
    op_hash(work, seed, sk, OP_SEED_BYTES, digest, op_hash_bytes(work->set));
    op_prng(work, &prng, seed, op_hash_bytes(work->set));
    for (size_t draws = 0; flags != OP_SOLVED && !work->status;) {
        if (!(flags & OP_LAYER1_SOLVED)) {
            op_prng_draw(work, &prng, state, at->vinegar);
            work->kernels->substitute(&work->set->sizes, state + at->vinegar, key + at->maps,
                                      state);
            draws++;
        }
        if (!op_check(work, draws < OP_PRNG_TRIES, OILPROOF_SIGNING_FAILED))
            break;
        before_salt = prng;
        op_prng_draw(work, &prng, salt, work->set->salt_bytes);
        target_of(work, t, digest, salt);
        flags = complete(work, signature, key, state, t);
        if (flags & OP_LAYER1_SOLVED)
            draws++;
        else
            prng = before_salt;
    }
    oilproof_wipe(seed, sizeof seed);
    oilproof_wipe(&prng, sizeof prng);
    oilproof_wipe(&before_salt, sizeof before_salt);
    oilproof_wipe(state, at->vinegar + at->layer1 + at->layer2);
}

const op_format op_rainbow_format = {
    .keygen = op_rainbow_keygen,
    .sign = sign,
    .damaged = op_rainbow_damaged,
    .target = target,
    .blocks = op_rainbow_blocks,
    .prepare_public_key = op_rainbow_prepare_public_key,
    .prepare_secret_key = op_rainbow_prepare_secret_key,
    .offline = op_offline_by_hash,
};
