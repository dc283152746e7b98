/* The bytes of MQ-Sign. Both keys end in the key hash and a zero byte. */
#include "schemes/blocks.h"

static void keygen(op_work *work, uint8_t *pk, uint8_t *sk) {
    const op_set *set = work->set;
    const op_layout *at = &work->at;
    uint8_t *maps = sk + OP_SEED_BYTES, *central = maps + at->maps;
    oilproof_drbg prng;
    op_draw(work, sk, OP_SEED_BYTES);
    op_prng(work, &prng, sk, OP_SEED_BYTES);
    op_prng_draw(work, &prng, maps, at->maps);
    op_prng_draw(work, &prng, central, at->f12);
    op_prng_draw(work, &prng, central + at->f12, at->central - at->f12);
    op_derive_triangle(work, pk, sk);

    const size_t trailer = set->key_hash_bytes + 1, p = set->info.public_key_bytes - trailer;
    const size_t skipped = set->key_hash_skips ? at->f12 : 0;
    if (set->key_hash_bytes)
        op_hash(work, pk + p, pk + skipped, p - skipped, NULL, 0);
    pk[p + set->key_hash_bytes] = 0;
    memcpy(central + at->central, pk + p, trailer);
}

static void target(op_work *work, uint8_t *t, const oilproof_message *message, const uint8_t *salt,
                   const uint8_t *key_end) {
    const op_set *set = work->set;
    op_hash_message(work, message);
    op_hash_add(work, salt, set->salt_bytes);
    op_hash_add(work, key_end - 1 - set->key_hash_bytes, set->key_hash_bytes);
    op_hash_chain(work, t, work->at.equations);
}

/* `out` is the signature, for the target t, or else the token. */
typedef struct {
    op_work *work;
    uint8_t *out;
    const uint8_t *sk, *t;
    oilproof_drbg vinegars;
} signer;

/* The salt of 32 random bytes, and the generator of its vinegars. */
static void start(signer *s, uint8_t *salt, const uint8_t *r) {
    op_work *work = s->work;
    uint8_t digest[OP_MAX_HASH_BYTES];
    op_hash(work, digest, r, OP_SEED_BYTES, NULL, 0);
    memcpy(salt, digest, work->set->salt_bytes);
    op_hash(work, digest, s->sk, OP_SEED_BYTES, salt, work->set->salt_bytes);
    op_prng(work, &s->vinegars, digest, op_hash_bytes(work->set));
}

static int try_signature(void *context, uint8_t counter) {
    signer *s = context;
    op_work *work = s->work;
    _Alignas(32) uint8_t state[OP_MAX_STATE];
    const op_layout *at = &work->at;
    const uint8_t *key = s->sk + OP_SEED_BYTES;
    (void)counter;
    op_prng_draw(work, &s->vinegars, state, at->vinegar);
    if (work->status)
        return 1;
    work->kernels->substitute(&work->set->sizes, state + at->vinegar, key + at->maps, state);
    return op_solved(work->kernels->complete(&work->sizes, s->out, key, state, s->t), 1);
}

static void sign(op_work *work, uint8_t *signature, const oilproof_message *message,
                 const uint8_t *sk) {
    uint8_t t[OP_MAX_OIL], r[OP_SEED_BYTES], *salt = signature + work->at.variables;
    signer s = {.work = work, .out = signature, .sk = sk, .t = t};
    op_draw(work, r, sizeof r);
    start(&s, salt, r);
    target(work, t, message, salt, sk + work->set->info.secret_key_bytes);
    op_retry(work, OP_PRNG_TRIES, try_signature, &s);
}

static int try_token(void *context, uint8_t counter) {
    signer *s = context;
    op_work *work = s->work;
    uint8_t vinegar[OP_MAX_VINEGAR];
    const uint8_t *central = s->sk + OP_SEED_BYTES + work->at.maps;
    (void)counter;
    op_prng_draw(work, &s->vinegars, vinegar, work->at.vinegar);
    return work->status ||
           oilproof_publish(work->kernels->offline(&work->sizes, s->out, central, vinegar));
}

static void offline(op_work *work, uint8_t *token, uint8_t *salt, const uint8_t *sk,
                    const uint8_t *r) {
    signer s = {.work = work, .out = token, .sk = sk};
    start(&s, salt, r);
    op_retry(work, OP_PRNG_TRIES, try_token, &s);
}

const op_format op_mqsign_format = {
    .keygen = keygen,
    .sign = sign,
    .target = target,
    .blocks = op_one_triangle,
    .offline = offline,
};
