/* What the library takes from the heap, and what it leaves there and on the stack: memory SET...
 * This program stands in for the allocator. libcrypto's own requests go around it. */
#define _GNU_SOURCE
#include <malloc.h>
#include <openssl/crypto.h>

#include "check.h"

void *__libc_malloc(size_t), *__libc_realloc(void *, size_t), *__libc_memalign(size_t, size_t);
void __libc_free(void *);

enum { PIECE = 16, SECRETS = 3 };
static volatile size_t requests, refuse_after = SIZE_MAX, watching, sightings;
static uint8_t secrets[SECRETS][PIECE];

static size_t count_secrets(const void *bytes, size_t length) {
    size_t found = 0;
    for (size_t i = 0; i < SECRETS; i++)
        found += memmem(bytes, length, secrets[i], PIECE) != NULL;
    return found;
}

void *malloc(size_t bytes) { return requests++ >= refuse_after ? NULL : __libc_malloc(bytes); }

void *aligned_alloc(size_t unit, size_t bytes) {
    return requests++ >= refuse_after ? NULL : __libc_memalign(unit, bytes);
}

void free(void *block) {
    if (block && watching)
        sightings += count_secrets(block, malloc_usable_size(block));
    __libc_free(block);
}

static void *crypto_malloc(size_t bytes, const char *file, int line) {
    return (void)file, (void)line, __libc_malloc(bytes);
}

static void *crypto_realloc(void *block, size_t bytes, const char *file, int line) {
    return (void)file, (void)line, __libc_realloc(block, bytes);
}

static void crypto_free(void *block, const char *file, int line) {
    (void)file, (void)line, free(block);
}

/* Looks at the stack that the last call used, and then clears it. */
static __attribute__((noinline)) size_t secrets_on_stack(void) {
    uint8_t below[SMALL_STACK], *volatile hidden = below;
    const size_t found = count_secrets(hidden, sizeof below);
    oilproof_wipe(hidden, sizeof below);
    return found;
}

static __attribute__((noinline)) void leave_a_secret(void) {
    volatile uint8_t copy[4096];
    for (size_t i = 0; i < sizeof copy; i++)
        copy[i] = secrets[0][i % PIECE];
}

static void *test(void *given) {
    const oilproof_config *config = given;
    const oilproof_scheme *scheme = config->scheme, *grown = oilproof_prepared_scheme(scheme);
    const size_t pk_bytes = scheme->public_key_bytes, sk_bytes = scheme->secret_key_bytes;
    const size_t length = scheme->signature_bytes;
    uint8_t *pk = malloc(pk_bytes), *sk = malloc(sk_bytes), *key = malloc(grown->secret_key_bytes);
    uint8_t signature[MOST_SIGNATURE_BYTES], valid[2];
    const oilproof_message message = {(const uint8_t *)"text", 4, NULL};
    oilproof_drbg drbg = {{0}};
    const oilproof_random random = {oilproof_drbg_draw, &drbg};

    /* Each allocation of key generation fails in turn. */
    oilproof_status status = OILPROOF_OUT_OF_MEMORY;
    size_t allowed = 0;
    for (; status == OILPROOF_OUT_OF_MEMORY; allowed++) {
        drbg = (oilproof_drbg){{0}};
        refuse_after = requests + allowed;
        status = oilproof_keygen(config, pk, sk, &random);
        refuse_after = SIZE_MAX;
        CHECK(status == OILPROOF_OK || (all_zero(pk, pk_bytes) && all_zero(sk, sk_bytes)));
    }
    CHECK(status == OILPROOF_OK && allowed > 1);

    /* So does each of the check, which must then call the key neither sound nor damaged. */
    allowed = 0;
    do {
        refuse_after = requests + allowed++;
        status = oilproof_check_secret_key(config, sk, sk_bytes);
        refuse_after = SIZE_MAX;
    } while (status == OILPROOF_OUT_OF_MEMORY);
    CHECK(status == OILPROOF_OK && (allowed > 1 || sk_bytes <= 64));

    /* The seed, the start of the secret maps, and some of the central map. */
    OK(oilproof_prepare_secret_key(config, key, sk, sk_bytes));
    memcpy(secrets[0], key, PIECE);
    memcpy(secrets[1], key + 32, PIECE);
    memcpy(secrets[2], key + grown->secret_key_bytes - 100, PIECE);
    leave_a_secret();
    CHECK(secrets_on_stack() == 1);
    sightings = 0, watching = 1;
    drbg = (oilproof_drbg){{0}};
    OK(oilproof_keygen(config, pk, sk, &random));
    CHECK(!secrets_on_stack());
    OK(oilproof_check_secret_key(config, sk, sk_bytes));
    CHECK(!secrets_on_stack());
    OK(oilproof_sign(config, signature, &message, sk, sk_bytes, &random));
    CHECK(!secrets_on_stack() && !sightings);
    free(key);
    CHECK(sightings == SECRETS);
    watching = 0;

    oilproof_pool *pool = NULL;
    if (oilproof_token_bytes(scheme)) {
        OK(oilproof_pool_new(&pool, config, 1, sk, sk_bytes));
        OK(oilproof_pool_fill(pool, 1, &random));
    }
    const oilproof_signed items[2] = {{message, signature, length}, {message, signature, length}};
    const size_t before = requests;
    if (pool)
        OK(oilproof_pool_sign(pool, signature, &message));
    OK(oilproof_verify(config, &message, signature, length, pk, pk_bytes));
    OK(oilproof_verify_many(config, valid, items, 2, pk, pk_bytes));
    CHECK(requests == before);
    oilproof_pool_free(pool);
    free(pk);
    free(sk);
    return NULL;
}

int main(int count, char **arguments) {
    CHECK(count > 1 && CRYPTO_set_mem_functions(crypto_malloc, crypto_realloc, crypto_free));
    for_each_config(arguments + 1, OILPROOF_PORTABLE, 8 * SMALL_STACK, test);
    return 0;
}
