/* With no provider of hashes or ciphers every use of them fails, and no failure outlasts its cause.
 */
#include <openssl/provider.h>

#include "check.h"

static void use_everything(oilproof_status expected) {
    static const char *const names[] = {"toy-uov", "toy-rainbow", "toy-mqsign-lr", "toy-circulant"};
    static const uint8_t first_draw[] = {0x91, 0x61, 0x8f, 0xe9}, seed[48];
    static uint8_t pk[1000], sk[1000];
    uint8_t drawn[sizeof first_draw];
    oilproof_drbg drbg;
    oilproof_message message;
    CHECK(oilproof_drbg_seed(&drbg, seed) == expected);
    CHECK(oilproof_drbg_draw(&drbg, drawn, sizeof drawn) == (expected != OILPROOF_OK));
    CHECK(expected ? all_zero(drawn, sizeof drawn) : !memcmp(drawn, first_draw, sizeof drawn));
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const oilproof_config config = {.scheme = oilproof_find(names[i])};
        CHECK(oilproof_keygen(&config, pk, sk, NULL) == expected);
        CHECK(oilproof_message_start(&message, config.scheme) == expected);
        oilproof_message_end(&message);
    }
}

int main(void) {
    /* Once a provider is loaded by name, libcrypto no longer falls back on the default one. */
    CHECK(OSSL_PROVIDER_load(NULL, "null"));
    use_everything(OILPROOF_LIBCRYPTO_FAILED);
    CHECK(OSSL_PROVIDER_load(NULL, "default"));
    use_everything(OILPROOF_OK);
    return 0;
}
