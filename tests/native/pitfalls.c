/* Every operation, on buffers of exact sizes at odd addresses: pitfalls FIRST_BACKEND SET...
 * Built plainly it runs on a 128 KB stack, and under the sanitizers it finds stray accesses. */
#include "check.h"

#ifndef STACK
#define STACK SMALL_STACK
#endif

/* Each buffer starts one byte further into its allocation than the last, and ends where it ends. */
static uint8_t *blocks[4096];
static size_t taken;

static uint8_t *exactly(size_t length, const uint8_t *content) {
    const size_t offset = taken % 32 + 1;
    CHECK(taken < 4096 && (blocks[taken] = malloc(offset + length)));
    uint8_t *start = blocks[taken++] + offset;
    return content ? memcpy(start, content, length) : memset(start, 0xa5, length);
}

static int refuse(void *state, uint8_t *out, size_t length) {
    (void)state, (void)out, (void)length;
    return 1;
}

typedef struct {
    oilproof_config config;
    size_t pk_bytes, sk_bytes, length;
    uint8_t *pk, *sk, *signature;
    oilproof_message message;
    oilproof_random random;
} signer;

static oilproof_status verify(const signer *s, const uint8_t *signature, size_t length) {
    return oilproof_verify(&s->config, &s->message, signature, length, s->pk, s->pk_bytes);
}

static oilproof_status sign(const signer *s, uint8_t *signature, const oilproof_message *message) {
    return oilproof_sign(&s->config, signature, message, s->sk, s->sk_bytes, &s->random);
}

static void wrong_lengths(const signer *s) {
    const size_t lengths[] = {0, 1, s->length - 1, s->length + 1, s->length + 64};
    uint8_t padded[MOST_SIGNATURE_BYTES] = {0};
    memcpy(padded, s->signature, s->length);
    for (size_t i = 0; i < 5; i++)
        CHECK(verify(s, exactly(lengths[i], padded), lengths[i]) == OILPROOF_INVALID_SIGNATURE);
    CHECK(oilproof_verify(&s->config, &s->message, s->signature, s->length,
                          exactly(s->pk_bytes - 1, s->pk),
                          s->pk_bytes - 1) == OILPROOF_BAD_KEY_LENGTH);
    CHECK(oilproof_sign(&s->config, padded, &s->message, exactly(s->sk_bytes - 1, s->sk),
                        s->sk_bytes - 1, NULL) == OILPROOF_BAD_KEY_LENGTH);
    CHECK(all_zero(padded, s->length));
}

static void messages(const signer *s) {
    uint8_t *signature = exactly(s->length, NULL);
    signer empty = *s;
    empty.message = (oilproof_message){NULL, 0, NULL};
    OK(sign(s, signature, &empty.message));
    OK(verify(&empty, signature, s->length));
    CHECK(verify(s, signature, s->length) == OILPROOF_INVALID_SIGNATURE);

    oilproof_message streamed;
    OK(oilproof_message_start(&streamed, s->config.scheme));
    OK(oilproof_message_add(&streamed, s->message.bytes, 7));
    OK(oilproof_message_add(&streamed, s->message.bytes + 7, s->message.length - 7));
    OK(sign(s, signature, &streamed));
    OK(verify(s, signature, s->length));
    oilproof_message_end(&streamed);
    CHECK(sign(s, signature, &streamed) == OILPROOF_BAD_ARGUMENT);

    uint8_t *both = exactly(s->message.length, s->message.bytes);
    OK(sign(s, both, &(oilproof_message){both, s->message.length, NULL}));
    OK(verify(s, both, s->length));
}

static void solvers(signer s) {
    uint8_t *signature = exactly(s.length, NULL);
    for (s.config.solver = OILPROOF_GAUSS; s.config.solver <= OILPROOF_BMI2; s.config.solver++) {
        const oilproof_status status = sign(&s, signature, &s.message);
        if (status == OILPROOF_UNSUPPORTED_SOLVER && s.config.solver)
            continue;
        OK(status);
        OK(verify(&s, signature, s.length));
        if (!oilproof_token_bytes(s.config.scheme))
            continue;
        oilproof_pool *pool;
        OK(oilproof_pool_new(&pool, &s.config, 1, s.sk, s.sk_bytes));
        OK(oilproof_pool_fill(pool, 2, &s.random));
        OK(oilproof_pool_sign(pool, signature, &s.message));
        OK(verify(&s, signature, s.length));
        CHECK(oilproof_pool_sign(pool, signature, &s.message) == OILPROOF_POOL_EMPTY);
        CHECK(all_zero(signature, s.length));
        oilproof_pool_free(pool);
    }
}

static void many(const signer *s) {
    enum { COUNT = 5 };
    oilproof_signed items[COUNT];
    uint8_t *valid = exactly(COUNT, NULL), *changed = exactly(s->length, s->signature);
    changed[0] ^= 1;
    for (size_t i = 0; i < COUNT; i++)
        items[i] = (oilproof_signed){s->message, i == 3 ? changed : s->signature, s->length};
    items[1].signature_length = 0;
    CHECK(oilproof_verify_many(&s->config, valid, items, COUNT, s->pk, s->pk_bytes) ==
          OILPROOF_INVALID_SIGNATURE);
    CHECK(!memcmp(valid, (uint8_t[]){1, 0, 1, 0, 1}, COUNT));
}

static void prepared(const signer *s) {
    signer p = *s;
    p.config.scheme = oilproof_prepared_scheme(s->config.scheme);
    p.pk = exactly(p.pk_bytes = p.config.scheme->public_key_bytes, NULL);
    p.sk = exactly(p.sk_bytes = p.config.scheme->secret_key_bytes, NULL);
    OK(oilproof_prepare_public_key(&s->config, p.pk, s->pk, s->pk_bytes));
    OK(oilproof_prepare_secret_key(&s->config, p.sk, s->sk, s->sk_bytes));
    OK(verify(&p, s->signature, s->length));
    uint8_t *signature = exactly(s->length, NULL);
    OK(sign(&p, signature, &s->message));
    OK(verify(s, signature, s->length));
}

static void *test(void *config) {
    oilproof_drbg drbg;
    signer s = {.config = *(oilproof_config *)config, .random = {oilproof_drbg_draw, &drbg}};
    const oilproof_scheme *scheme = s.config.scheme;
    OK(oilproof_drbg_seed(&drbg, exactly(48, NULL)));
    s.pk = exactly(s.pk_bytes = scheme->public_key_bytes, NULL);
    s.sk = exactly(s.sk_bytes = scheme->secret_key_bytes, NULL);
    s.signature = exactly(s.length = scheme->signature_bytes, NULL);
    s.message = (oilproof_message){exactly(333, NULL), 333, NULL};

    CHECK(oilproof_keygen(&s.config, s.pk, s.sk, &(oilproof_random){refuse, NULL}) ==
          OILPROOF_RANDOM_FAILED);
    CHECK(all_zero(s.pk, s.pk_bytes) && all_zero(s.sk, s.sk_bytes));
    OK(oilproof_keygen(&s.config, s.pk, s.sk, &s.random));
    OK(oilproof_check_secret_key(&s.config, s.sk, s.sk_bytes));
    OK(sign(&s, s.signature, &s.message));
    for (size_t offset = 0; offset < (s.pk_bytes < 500000 ? 32 : 1); offset++) {
        signer moved = s;
        moved.pk = exactly(s.pk_bytes, s.pk);
        OK(verify(&moved, exactly(s.length, s.signature), s.length));
        exactly(0, NULL);
    }
    wrong_lengths(&s);
    messages(&s);
    solvers(s);
    many(&s);
    prepared(&s);
    while (taken)
        free(blocks[--taken]);
    return NULL;
}

int main(int count, char **arguments) {
    CHECK(count > 2);
    for_each_config(arguments + 2, (oilproof_backend)atoi(arguments[1]), STACK, test);
    return 0;
}
