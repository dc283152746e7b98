/* Under valgrind, with all randomness marked as uninitialised: a branch or an address that depends
 * on a secret is then an error. With LEAK defined, this program has one such branch itself. */
#include <valgrind/memcheck.h>

#include "check.h"

static int draw_secret(void *drbg, uint8_t *out, size_t length) {
    const int failed = oilproof_drbg_draw(drbg, out, length);
    (void)VALGRIND_MAKE_MEM_UNDEFINED(out, length);
    return failed;
}

static void *test(void *given) {
    oilproof_config config = *(oilproof_config *)given;
    const oilproof_scheme *scheme = config.scheme;
    const size_t pk_bytes = scheme->public_key_bytes, sk_bytes = scheme->secret_key_bytes;
    uint8_t *pk = malloc(pk_bytes), *sk = malloc(sk_bytes), signature[MOST_SIGNATURE_BYTES];
    const oilproof_message message = {(const uint8_t *)"text", 4, NULL};
    oilproof_drbg drbg = {{0}};
    const oilproof_random random = {draw_secret, &drbg};
    OK(oilproof_keygen(&config, pk, sk, &random));
    (void)VALGRIND_MAKE_MEM_DEFINED(pk, pk_bytes);
    (void)VALGRIND_MAKE_MEM_UNDEFINED(sk, sk_bytes);
    OK(oilproof_check_secret_key(&config, sk, sk_bytes));
    sk[0] ^= 1;
    CHECK(oilproof_check_secret_key(&config, sk, sk_bytes) ==
          (sk_bytes > 64 ? OILPROOF_BAD_KEY : OILPROOF_OK));
    sk[0] ^= 1;
    for (; config.solver <= OILPROOF_BMI2; config.solver++) {
        const oilproof_status status =
            oilproof_sign(&config, signature, &message, sk, sk_bytes, &random);
        if (status == OILPROOF_UNSUPPORTED_SOLVER && config.solver)
            break;
        OK(status);
#ifdef LEAK
        if (signature[0] & 1)
            fflush(stdout);
#endif
        if (oilproof_token_bytes(scheme)) {
            oilproof_pool *pool;
            OK(oilproof_pool_new(&pool, &config, 2, sk, sk_bytes));
            OK(oilproof_pool_fill(pool, 2, &random));
            OK(oilproof_pool_sign(pool, signature, &message));
            oilproof_pool_free(pool);
        }
        (void)VALGRIND_MAKE_MEM_DEFINED(signature, sizeof signature);
        OK(oilproof_verify(&config, &message, signature, scheme->signature_bytes, pk, pk_bytes));
    }
    free(pk);
    free(sk);
    return NULL;
}

int main(int count, char **arguments) {
    CHECK(count > 1 && RUNNING_ON_VALGRIND);
    for_each_config(arguments + 1, OILPROOF_PORTABLE, 8 * SMALL_STACK, test);
    return 0;
}
