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

/* Vinegars and salts come from one stream, which the message fixes. */
typedef struct {
    op_work *work;
    uint8_t *signature;
    const uint8_t *key;
    int layers; /* how many the last salt solved */
    int looked; /* whether `ahead` is the stream after a salt that has been tried */
    oilproof_drbg stream, ahead;
    uint8_t digest[OP_MAX_HASH_BYTES];
    _Alignas(32) uint8_t state[OP_MAX_STATE];
} signer;

static int solve(signer *s, const op_key_sizes *sizes, const uint8_t *t) {
    const uint8_t flags = s->work->kernels->complete(sizes, s->signature, s->key, s->state, t);
    return !op_solved(flags, 1) ? 0 : op_solved(flags, 2) ? 2 : 1;
}

/* A solver that rejected more than elimination does would sign with a vinegar that another had
 * used, or had published as its salt. So elimination has the last word, and a message has one
 * signature. */
static void solve_with_next_salt(signer *s, oilproof_drbg *stream) {
    op_work *work = s->work;
    uint8_t t[OP_MAX_OIL], *salt = s->signature + work->at.variables;
    op_prng_draw(work, stream, salt, work->set->salt_bytes);
    target_of(work, t, s->digest, salt);
    if (work->status)
        return;
    s->layers = solve(s, &work->sizes, t);
    if (s->layers < 2 && work->sizes.depth)
        s->layers = solve(s, &work->set->sizes, t);
}

/* The format draws a salt only once layer 1 is known to be invertible. One call solves both layers
 * here, so the first salt is drawn from a copy of the stream. */
static int try_vinegar(void *context, uint8_t counter) {
    signer *s = context;
    op_work *work = s->work;
    const op_layout *at = &work->at;
    (void)counter;
    op_prng_draw(work, &s->stream, s->state, at->vinegar);
    if (work->status)
        return 1;
    work->kernels->substitute(&work->set->sizes, s->state + at->vinegar, s->key + at->maps,
                              s->state);
    s->ahead = s->stream;
    solve_with_next_salt(s, &s->ahead);
    return work->status || s->layers;
}

static int try_salt(void *context, uint8_t counter) {
    signer *s = context;
    (void)counter;
    if (s->looked)
        s->stream = s->ahead;
    else
        solve_with_next_salt(s, &s->stream);
    s->looked = 0;
    return s->work->status || s->layers == 2;
}

static void sign(op_work *work, uint8_t *signature, const oilproof_message *message,
                 const uint8_t *sk) {
    uint8_t seed[OP_MAX_HASH_BYTES];
    if (work->set->seeded_secret_key) {
        uint8_t *prepared = op_allocate(work, op_grown_bytes(work));
        if (!prepared)
            return;
        op_rainbow_prepare_secret_key(work, prepared, sk);
        sk = prepared;
    }
    signer s;
    s.work = work, s.signature = signature, s.key = sk + OP_SEED_BYTES;
    s.layers = 0, s.looked = 1;
    digest_of(work, s.digest, message);
    op_hash(work, seed, sk, OP_SEED_BYTES, s.digest, op_hash_bytes(work->set));
    op_prng(work, &s.stream, seed, op_hash_bytes(work->set));
    const size_t vinegars = op_retry(work, OP_PRNG_TRIES - 1, try_vinegar, &s);
    op_retry(work, OP_PRNG_TRIES - vinegars, try_salt, &s);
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
