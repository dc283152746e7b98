/* What no call from outside can reach: inside WHAT. It is linked to the library's objects, but
 * compiles the pool and the choice of a back end itself, the latter for a CPU that has everything.
 */
#define __builtin_cpu_supports(feature) 1
#include "check.h"
#include "circulant/format.h"
#include "schemes/backends.c"
#include "schemes/pool.c"

static void own_table(oilproof_backend backend, const op_kernels *binary,
                      const op_gf31_kernels *odd) {
    op_work work;
    CHECK(op_begin(&work, &(oilproof_config){oilproof_find("toy-uov"), backend, 0}, NULL));
    CHECK(work.kernels == binary && op_gf31(&work) == odd);
}

#define OWN_TABLE(name, number, runs, bits)                                 \
    own_table(number, last = &oilproof_##name##_kernels,                    \
              number == OILPROOF_PORTABLE ? &oilproof_portable_gf31_kernels \
                                          : &oilproof_avx2_gf31_kernels);

static void tables(void) {
    const op_kernels *last;
    OP_BACKENDS(OWN_TABLE)
    own_table(OILPROOF_FASTEST, last, &oilproof_avx2_gf31_kernels);
}

static int counting(void *state, uint8_t *out, size_t length) {
    for (size_t i = 0; i < length; i++)
        out[i] = (uint8_t)i;
    return (void)state, 0;
}

/* Prints the salts of three tokens from this number on, under a generator that is stuck. */
static void salts(uint64_t number) {
    static uint8_t pk[1000], sk[1000], signature[MOST_SIGNATURE_BYTES];
    const oilproof_config config = {oilproof_find("toy-mqsign-lr"), OILPROOF_PORTABLE, 0};
    const oilproof_random stuck = {counting, NULL};
    oilproof_pool *pool;
    OK(oilproof_keygen(&config, pk, sk, &stuck));
    OK(oilproof_pool_new(&pool, &config, 1, sk, config.scheme->secret_key_bytes));
    pool->vault->made = number;
    for (size_t k = 0; k < 3; k++) {
        OK(oilproof_pool_fill(pool, 1, &stuck));
        OK(oilproof_pool_sign(pool, signature, &(oilproof_message){NULL, 0, NULL}));
        for (size_t i = 32; i > 0; i--)
            printf("%02x", signature[config.scheme->signature_bytes - i]);
        puts("");
    }
    oilproof_pool_free(pool);
}

int main(int count, char **arguments) {
    CHECK(count == 2);
    if (strcmp(arguments[1], "tables"))
        salts(strtoull(arguments[1], NULL, 10));
    else
        tables();
    return 0;
}
