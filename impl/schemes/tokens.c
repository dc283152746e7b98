/* Offline and online signing. */
#include "schemes/tokens.h"

size_t oilproof_token_bytes(const oilproof_scheme *scheme) {
    const op_set *set = (const op_set *)scheme;
    if (!set || !set->format || !set->format->offline)
        return 0;
    return set->salt_bytes + op_layout_of(&set->sizes).token;
}

typedef struct {
    op_work *work;
    uint8_t *token, *salt;
    const uint8_t *sk, *r;
} maker;

static int try_counter(void *context, uint8_t counter) {
    static const char label[] = "oilproof token";
    const maker *m = context;
    op_work *work = m->work;
    uint8_t drawn[OP_MAX_VINEGAR + OP_MAX_SALT_BYTES];
    const uint8_t *central = m->sk + OP_SEED_BYTES + work->at.maps;
    op_hash_start(work, OP_SHAKE256);
    op_hash_add(work, label, sizeof label - 1);
    op_hash_add(work, m->sk, OP_SEED_BYTES);
    op_hash_add(work, m->r, OP_SEED_BYTES);
    op_hash_add(work, &counter, 1);
    op_hash_end(work, drawn, work->at.vinegar + work->set->salt_bytes);
    memcpy(m->salt, drawn + work->at.vinegar, work->set->salt_bytes);
    return work->status ||
           oilproof_publish(work->kernels->offline(&work->sizes, m->token, central, drawn));
}

void op_offline_by_hash(op_work *work, uint8_t *token, uint8_t *salt, const uint8_t *sk,
                        const uint8_t *r) {
    op_retry(work, OP_COUNTER_TRIES, try_counter, &(maker){work, token, salt, sk, r});
}

/* Each token after the first hashes its number into its randomness, so that a generator which
 * repeats itself cannot put one vinegar into a pool twice. */
void op_make_token(op_work *work, uint8_t *token, const uint8_t *sk, uint64_t number) {
    uint8_t r[OP_SEED_BYTES];
    op_draw(work, r, sizeof r);
    if (number) {
        const uint64_t written = __builtin_bswap64(op_big_endian(number));
        op_hash_start(work, OP_SHAKE256);
        op_hash_add(work, r, sizeof r);
        op_hash_add(work, &written, sizeof written);
        op_hash_end(work, r, sizeof r);
    }
    work->set->format->offline(work, token + work->set->salt_bytes, token, sk, r);
}

/* Makes a token of block inversion again, for elimination, which accepts all that it accepts. */
static void change_to_elimination(op_work *work, uint8_t *token, const uint8_t *key) {
    uint8_t vinegar[OP_MAX_VINEGAR];
    memcpy(vinegar, token, work->at.vinegar);
    work->sizes.depth = 0;
    work->kernels->offline(&work->sizes, token, key + work->at.maps, vinegar);
}

typedef struct {
    op_work *work;
    uint8_t *signature, *token;
    const oilproof_message *message;
    const uint8_t *key, *key_end;
} spender;

static int solve(const spender *s, const uint8_t *t) {
    const op_work *work = s->work;
    return oilproof_publish(work->kernels->online(&work->sizes, s->signature, s->key, s->token, t));
}

/* Only Rainbow's second layer can fail here. It is tried again with the next salt, under the same
 * vinegar. So elimination has the last word on each salt: two solvers that stopped at different
 * salts would give the key away. */
static int try_salt(void *context, uint8_t counter) {
    const spender *s = context;
    op_work *work = s->work;
    uint8_t t[OP_MAX_OIL], *salt = s->signature + work->at.variables;
    (void)counter;
    work->set->format->target(work, t, s->message, salt, s->key_end);
    if (work->status || solve(s, t))
        return 1;
    if (work->sizes.depth) {
        change_to_elimination(work, s->token, s->key);
        if (solve(s, t))
            return 1;
    }
    op_hash_start(work, OP_SHAKE256);
    op_hash_add(work, salt, work->set->salt_bytes);
    op_hash_end(work, salt, work->set->salt_bytes);
    return work->status != OILPROOF_OK;
}

void op_spend_token(op_work *work, uint8_t *signature, const oilproof_message *message,
                    uint8_t *token, const uint8_t *sk, size_t key_length) {
    const size_t salt_bytes = work->set->salt_bytes;
    spender s = {work, signature, token + salt_bytes, message, sk + OP_SEED_BYTES, sk + key_length};
    memcpy(signature + work->at.variables, token, salt_bytes);
    op_retry(work, OP_PRNG_TRIES, try_salt, &s);
}
