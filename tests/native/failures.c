/* What each function does with a NULL, and what each failure leaves behind: failures SET... */
#include "check.h"

enum { FILL = 0xa5, MOST_KEY_BYTES = 1 << 20, TEXT_BYTES = 300 };

static uint8_t pk[MOST_KEY_BYTES], sk[MOST_KEY_BYTES], out[MOST_KEY_BYTES], other[MOST_KEY_BYTES];
static uint8_t signature[MOST_SIGNATURE_BYTES];
static const oilproof_message text = {(const uint8_t *)"text", 4, NULL}, lost = {NULL, 4, NULL};
static const oilproof_config *config;
static size_t pk_bytes, sk_bytes, length;

static int refuse(void *state, uint8_t *bytes, size_t count) {
    (void)state, (void)bytes, (void)count;
    return 1;
}

static const oilproof_random refusing = {refuse, NULL}, no_draw = {NULL, NULL};

/* The call gives this status, and has set just the first `zeros` bytes of `out` to zero. */
#define FAILS(call, status, zeros)                         \
    do {                                                   \
        memset(out, FILL, (zeros) + 1);                    \
        CHECK((call) == (status));                         \
        CHECK(all_zero(out, zeros) && out[zeros] == FILL); \
    } while (0)

#define BAD(call, zeros) FAILS(call, OILPROOF_BAD_ARGUMENT, zeros)

static void without_a_set(void) {
    oilproof_drbg drbg;
    CHECK(!oilproof_find(NULL) && !oilproof_prepared_scheme(NULL) && !oilproof_token_bytes(NULL));
    CHECK(!oilproof_pool_count(NULL) && !oilproof_scheme_at(SIZE_MAX));
    oilproof_wipe(NULL, 0), oilproof_wipe(NULL, 16);
    oilproof_message_end(NULL), oilproof_pool_free(NULL);
    BAD(oilproof_drbg_seed(NULL, other), 0);
    BAD(oilproof_drbg_seed((oilproof_drbg *)out, NULL), sizeof drbg);
    OK(oilproof_drbg_seed(&drbg, other));
    FAILS(oilproof_drbg_draw(NULL, out, 16), 1, 16);
    FAILS(oilproof_drbg_draw(&drbg, NULL, 16), 1, 0);
    CHECK(!oilproof_drbg_draw(&drbg, NULL, 0));
    BAD(oilproof_pool_fill(NULL, 1, NULL), 0);
    BAD(oilproof_pool_sign(NULL, out, &text), 0);
}

static void refused_configuration(const oilproof_config *refused, oilproof_status status) {
    const oilproof_signed item = {text, signature, length};
    oilproof_pool *pool = (oilproof_pool *)out;
    FAILS(oilproof_keygen(refused, out, other, NULL), status, 0);
    FAILS(oilproof_check_secret_key(refused, sk, sk_bytes), status, 0);
    FAILS(oilproof_sign(refused, out, &text, sk, sk_bytes, NULL), status, 0);
    FAILS(oilproof_verify(refused, &text, signature, length, pk, pk_bytes), status, 0);
    FAILS(oilproof_verify_many(refused, out, &item, 1, pk, pk_bytes), status, 1);
    FAILS(oilproof_prepare_public_key(refused, out, pk, pk_bytes), status, 0);
    FAILS(oilproof_prepare_secret_key(refused, out, sk, sk_bytes), status, 0);
    CHECK(oilproof_pool_new(&pool, refused, 1, sk, sk_bytes) == status && !pool);
}

static void keys(void) {
    const oilproof_scheme *prepared = oilproof_prepared_scheme(config->scheme);
    BAD(oilproof_keygen(config, out, NULL, NULL), pk_bytes);
    BAD(oilproof_keygen(config, NULL, out, NULL), sk_bytes);
    BAD(oilproof_keygen(config, other, out, &no_draw), sk_bytes);
    BAD(oilproof_check_secret_key(config, NULL, sk_bytes), 0);
    BAD(oilproof_prepare_public_key(config, NULL, pk, pk_bytes), 0);
    BAD(oilproof_prepare_secret_key(config, NULL, sk, sk_bytes), 0);
    BAD(oilproof_prepare_public_key(config, out, NULL, pk_bytes), prepared->public_key_bytes);
    BAD(oilproof_prepare_secret_key(config, out, NULL, sk_bytes), prepared->secret_key_bytes);
}

static void wiped_seed(void) {
    const size_t prepared = oilproof_prepared_scheme(config->scheme)->secret_key_bytes;
    oilproof_pool *pool = (oilproof_pool *)out;
    memset(memcpy(other, sk, sk_bytes), 0, 32);
    FAILS(oilproof_check_secret_key(config, other, sk_bytes), OILPROOF_BAD_KEY, 0);
    FAILS(oilproof_sign(config, out, &text, other, sk_bytes, NULL), OILPROOF_BAD_KEY, length);
    FAILS(oilproof_prepare_secret_key(config, out, other, sk_bytes), OILPROOF_BAD_KEY, prepared);
    if (!oilproof_token_bytes(config->scheme))
        return;
    CHECK(oilproof_pool_new(&pool, config, 1, other, sk_bytes) == OILPROOF_BAD_KEY && !pool);
    CHECK(oilproof_pool_new_unchecked(&pool, config, 1, other, sk_bytes) == OILPROOF_BAD_KEY);
}

static void signatures(void) {
    const oilproof_signed items[] = {{text, signature, length}, {lost, signature, length}};
    BAD(oilproof_sign(config, NULL, &text, sk, sk_bytes, NULL), 0);
    BAD(oilproof_sign(config, out, NULL, sk, sk_bytes, NULL), length);
    BAD(oilproof_sign(config, out, &lost, sk, sk_bytes, NULL), length);
    BAD(oilproof_sign(config, out, &text, NULL, sk_bytes, NULL), length);
    BAD(oilproof_sign(config, out, &text, sk, sk_bytes, &no_draw), length);
    BAD(oilproof_verify(config, NULL, signature, length, pk, pk_bytes), 0);
    BAD(oilproof_verify(config, &lost, signature, length, pk, pk_bytes), 0);
    BAD(oilproof_verify(config, &text, NULL, length, pk, pk_bytes), 0);
    BAD(oilproof_verify(config, &text, signature, length, NULL, pk_bytes), 0);
    CHECK(oilproof_verify(config, &text, NULL, 0, pk, pk_bytes) == OILPROOF_INVALID_SIGNATURE);
    BAD(oilproof_verify_many(config, NULL, items, 1, pk, pk_bytes), 0);
    BAD(oilproof_verify_many(config, out, NULL, 2, pk, pk_bytes), 2);
    BAD(oilproof_verify_many(config, out, items, 2, pk, pk_bytes), 2);
    BAD(oilproof_verify_many(config, out, items, 1, NULL, pk_bytes), 1);
    OK(oilproof_verify_many(config, NULL, NULL, 0, pk, pk_bytes));
}

/* A length that is right in its low 8, 16 or 32 bits alone is wrong. */
static void long_lengths(void) {
    for (size_t bits = 8; bits <= 32; bits *= 2) {
        const size_t more = (size_t)1 << bits;
        const oilproof_status wrong = OILPROOF_BAD_KEY_LENGTH;
        CHECK(oilproof_verify(config, &text, signature, length + more, pk, pk_bytes) ==
              OILPROOF_INVALID_SIGNATURE);
        CHECK(oilproof_verify(config, &text, signature, length, pk, pk_bytes + more) == wrong);
        CHECK(oilproof_check_secret_key(config, sk, sk_bytes + more) == wrong);
        FAILS(oilproof_sign(config, out, &text, sk, sk_bytes + more, NULL), wrong, length);
    }
}

static void streams(void) {
    oilproof_message streamed;
    BAD(oilproof_message_start(NULL, config->scheme), 0);
    BAD(oilproof_message_add(NULL, other, 1), 0);
    BAD(oilproof_message_start(&streamed, NULL), 0);
    BAD(oilproof_message_add(&streamed, other, 1), 0);
    BAD(oilproof_sign(config, out, &streamed, sk, sk_bytes, NULL), length);
    OK(oilproof_message_start(&streamed, config->scheme));
    OK(oilproof_message_add(&streamed, NULL, 0));
    BAD(oilproof_message_add(&streamed, NULL, 1), 0);
    BAD(oilproof_sign(config, out, &streamed, sk, sk_bytes, NULL), length);
    oilproof_message_end(&streamed);
}

static void pools(void) {
    oilproof_pool *pool = (oilproof_pool *)out;
    BAD(oilproof_pool_new(NULL, config, 1, sk, sk_bytes), 0);
    BAD(oilproof_pool_new_unchecked(NULL, config, 1, sk, sk_bytes), 0);
    BAD(oilproof_pool_new(&pool, config, 1, NULL, sk_bytes), 0);
    BAD(oilproof_pool_new_unchecked(&pool, config, 1, NULL, sk_bytes), 0);
    BAD(oilproof_pool_new(&pool, config, ((size_t)1 << 32) + 1, sk, sk_bytes), 0);
    CHECK(!pool);
    OK(oilproof_pool_new(&pool, config, 2, sk, sk_bytes));
    BAD(oilproof_pool_fill(pool, 1, &no_draw), 0);
    FAILS(oilproof_pool_fill(pool, 1, &refusing), OILPROOF_RANDOM_FAILED, 0);
    CHECK(!oilproof_pool_count(pool));
    OK(oilproof_pool_fill(pool, (size_t)1 << 32, NULL));
    BAD(oilproof_pool_sign(pool, NULL, &text), 0);
    BAD(oilproof_pool_sign(pool, out, NULL), length);
    BAD(oilproof_pool_sign(pool, out, &lost), length);
    CHECK(oilproof_pool_count(pool) == 2);
    oilproof_pool_free(pool);
}

/* The signature starts `shift` bytes after the message. Signing fails, and then succeeds. */
static void in_place(ptrdiff_t shift, oilproof_pool *pool) {
    uint8_t *start = out + MOST_SIGNATURE_BYTES, *to = start + shift;
    const oilproof_message message = {start, TEXT_BYTES, NULL}, meant = {other, TEXT_BYTES, NULL};
    memset(other, FILL, TEXT_BYTES);
    memset(out, FILL, 3 * MOST_SIGNATURE_BYTES);
    if (pool)
        CHECK(oilproof_pool_sign(pool, to, &message) == OILPROOF_POOL_EMPTY);
    else
        CHECK(oilproof_sign(config, to, &message, sk, 1, NULL) == OILPROOF_BAD_KEY_LENGTH);
    for (const uint8_t *byte = to; byte != to + length; byte++)
        CHECK(*byte == (byte >= start && byte < start + TEXT_BYTES ? FILL : 0));
    if (pool)
        OK(oilproof_pool_fill(pool, 1, NULL));
    OK(pool ? oilproof_pool_sign(pool, to, &message)
            : oilproof_sign(config, to, &message, sk, sk_bytes, NULL));
    OK(oilproof_verify(config, &meant, to, length, pk, pk_bytes));
}

static void *test(void *given) {
    config = given;
    const oilproof_scheme *scheme = config->scheme;
    oilproof_drbg drbg = {{0}};
    pk_bytes = scheme->public_key_bytes, sk_bytes = scheme->secret_key_bytes;
    length = scheme->signature_bytes;
    OK(oilproof_keygen(config, pk, sk, &(oilproof_random){oilproof_drbg_draw, &drbg}));
    OK(oilproof_sign(config, signature, &text, sk, sk_bytes, NULL));
    without_a_set();
    refused_configuration(NULL, OILPROOF_BAD_ARGUMENT);
    refused_configuration(&(oilproof_config){0}, OILPROOF_BAD_ARGUMENT);
    refused_configuration(&(oilproof_config){scheme, 257, 0}, OILPROOF_UNSUPPORTED_BACKEND);
    refused_configuration(&(oilproof_config){scheme, 0, 256}, OILPROOF_UNSUPPORTED_SOLVER);
    keys(), wiped_seed(), signatures(), long_lengths(), streams();
    oilproof_pool *pool = NULL;
    if (oilproof_token_bytes(scheme)) {
        pools();
        OK(oilproof_pool_new(&pool, config, 1, sk, sk_bytes));
    }
    const ptrdiff_t shifts[] = {-3, 0, 7, TEXT_BYTES - 3, TEXT_BYTES};
    for (size_t i = 0; i < sizeof shifts / sizeof *shifts; i++)
        in_place(shifts[i], NULL), in_place(shifts[i], pool);
    oilproof_pool_free(pool);
    return NULL;
}

int main(int count, char **arguments) {
    CHECK(count > 1);
    for_each_config(arguments + 1, OILPROOF_PORTABLE, 8 << 20, test);
    return 0;
}
