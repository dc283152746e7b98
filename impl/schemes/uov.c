/* The bytes of UOV, as in NIST's rounds 2 and 3. */
#include "schemes/blocks.h"

enum { PK_SEED_BYTES = 16 };

static size_t corner_bytes(const op_work *work) {
    return op_triangle(work->sizes.oil1) * work->at.width1;
}

/* Grows sk_seed into pk_seed and sk_seed | O | P1 | P2: a secret key with P2 in the place of S. */
static void grow(op_work *work, uint8_t *grown, uint8_t *pk_seed, const uint8_t *sk_seed) {
    uint8_t *o = grown + OP_SEED_BYTES;
    op_hash_start(work, OP_SHAKE256);
    op_hash_add(work, sk_seed, OP_SEED_BYTES);
    op_hash_end(work, o - PK_SEED_BYTES, PK_SEED_BYTES + work->at.maps);
    memcpy(pk_seed, o - PK_SEED_BYTES, PK_SEED_BYTES);
    op_declassify(pk_seed, PK_SEED_BYTES);
    memcpy(grown, sk_seed, OP_SEED_BYTES);
    op_stream_aes128(work, pk_seed);
    op_stream_read(work, o + work->at.maps, work->at.central);
}

/* Turns P2 into S, and writes P3. */
static void derive(op_work *work, uint8_t *grown, uint8_t *p3) {
    uint8_t *o = grown + OP_SEED_BYTES, *p1 = o + work->at.maps;
    op_derive_layer(work, p1 + work->at.f12, p3, p1, o);
}

static void keygen(op_work *work, uint8_t *pk, uint8_t *sk) {
    const op_set *set = work->set;
    uint8_t sk_seed[OP_SEED_BYTES];
    uint8_t *grown = set->seeded_secret_key ? op_allocate(work, op_grown_bytes(work)) : sk;
    if (!grown)
        return;
    op_draw(work, sk_seed, sizeof sk_seed);
    grow(work, grown, pk, sk_seed);
    memcpy(sk, sk_seed, sizeof sk_seed);
    if (!set->seeded_public_key)
        memcpy(pk, grown + OP_SEED_BYTES + work->at.maps, work->at.central);
    derive(work, grown, pk + set->info.public_key_bytes - corner_bytes(work));
}

static void prepare_secret_key(op_work *work, uint8_t *prepared, const uint8_t *sk) {
    uint8_t pk_seed[PK_SEED_BYTES], *p3 = op_allocate(work, corner_bytes(work));
    if (p3) {
        grow(work, prepared, pk_seed, sk);
        derive(work, prepared, p3);
    }
}

static void prepare_public_key(op_work *work, uint8_t *prepared, const uint8_t *pk) {
    op_stream_aes128(work, pk);
    op_stream_read(work, prepared, work->at.central);
    memcpy(prepared + work->at.central, pk + PK_SEED_BYTES, corner_bytes(work));
}

static size_t blocks(op_work *work, op_block *list, const uint8_t *pk) {
    if (work->set->seeded_public_key) {
        op_stream_aes128(work, pk);
        op_three_blocks(work, list, NULL, NULL, pk + PK_SEED_BYTES);
    } else
        op_three_blocks(work, list, pk, pk + work->at.f12, pk + work->at.central);
    return 3;
}

static void target(op_work *work, uint8_t *t, const oilproof_message *message, const uint8_t *salt,
                   const uint8_t *key_end) {
    (void)key_end;
    op_hash_message(work, message);
    op_hash_add(work, salt, work->set->salt_bytes);
    op_hash_end(work, t, work->at.equations);
}

typedef struct {
    op_work *work;
    uint8_t *signature;
    const uint8_t *sk, *t;
} signer;

/* A seeded key is not derived: one vinegar needs far less than all of S. */
static int try_counter(void *context, uint8_t counter) {
    const signer *s = context;
    op_work *work = s->work;
    _Alignas(32) uint8_t state[OP_MAX_STATE];
    uint8_t suffix[OP_SEED_BYTES + 1], *system = state + work->at.vinegar;
    const uint8_t *key = s->sk + OP_SEED_BYTES, *central = key + work->at.maps;
    memcpy(suffix, s->sk, OP_SEED_BYTES);
    suffix[OP_SEED_BYTES] = counter;
    op_hash_peek(work, state, work->at.vinegar, suffix, sizeof suffix);
    if (work->status)
        return 1;
    if (work->set->seeded_secret_key)
        work->kernels->substitute_public(&work->set->sizes, system, central, key, state);
    else
        work->kernels->substitute(&work->set->sizes, system, central, state);
    return op_solved(work->kernels->complete(&work->sizes, s->signature, key, state, s->t), 1);
}

static void sign(op_work *work, uint8_t *signature, const oilproof_message *message,
                 const uint8_t *sk) {
    uint8_t t[OP_MAX_OIL], *salt = signature + work->at.variables;
    if (work->set->seeded_secret_key) {
        uint8_t pk_seed[PK_SEED_BYTES], *grown = op_allocate(work, op_grown_bytes(work));
        if (!grown)
            return;
        grow(work, grown, pk_seed, sk);
        sk = grown;
    }
    op_draw(work, salt, work->set->salt_bytes);
    op_hash_message(work, message);
    op_hash_add(work, salt, work->set->salt_bytes);
    op_hash_peek(work, t, work->at.equations, NULL, 0);
    op_retry(work, OP_COUNTER_TRIES, try_counter, &(signer){work, signature, sk, t});
}

const op_format op_uov_format = {
    .keygen = keygen,
    .sign = sign,
    .target = target,
    .blocks = blocks,
    .prepare_public_key = prepare_public_key,
    .prepare_secret_key = prepare_secret_key,
    .offline = op_offline_by_hash,
};
