/* A program for NIST's interface. It names no set and no library: the build chooses both. */

#include "api.h"
#include <stdio.h>
#include <string.h>

static unsigned char pk[CRYPTO_PUBLICKEYBYTES], sk[CRYPTO_SECRETKEYBYTES];

int main(void) {
    const unsigned char message[] = "hello";
    unsigned char sm[sizeof message + CRYPTO_BYTES], opened[sizeof sm];
    unsigned long long smlen, mlen;

    if (crypto_sign_keypair(pk, sk) || crypto_sign(sm, &smlen, message, sizeof message, sk))
        return 1;
    if (crypto_sign_open(opened, &mlen, sm, smlen, pk) || memcmp(opened, message, sizeof message))
        return 1;
    sm[0] ^= 1;
    if (crypto_sign_open(opened, &mlen, sm, smlen, pk) == 0)
        return 1;
    printf("%s: signed, opened, and rejected a change\n", CRYPTO_ALGNAME);
    return 0;
}
