/* Prints known answers as NIST's generator program does. It knows the library only through api.h,
 * and has a generator of its own, of type void: AES-256 in counter mode, as SP 800-90A has it. */
#include <openssl/evp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api.h"

enum { KEY = 32, BLOCK = 16, SEED = KEY + BLOCK, MOST_RECORDS = 100, STEP = 33 };

static unsigned char state[SEED];

static void stream(unsigned char *out, size_t length) {
    EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
    if (!cipher || !EVP_EncryptInit(cipher, EVP_aes_256_ecb(), state, NULL))
        abort();
    for (size_t done = 0; done < length; done += BLOCK) {
        unsigned char block[2 * BLOCK];
        int made;
        for (int i = SEED - 1; i >= KEY && !++state[i];)
            i--;
        if (!EVP_EncryptUpdate(cipher, block, &made, state + KEY, BLOCK))
            abort();
        memcpy(out + done, block, length - done < BLOCK ? length - done : BLOCK);
    }
    EVP_CIPHER_CTX_free(cipher);
}

static void update(const unsigned char *seed) {
    unsigned char next[SEED];
    stream(next, SEED);
    for (int i = 0; i < SEED; i++)
        state[i] = next[i] ^ (seed ? seed[i] : 0);
}

static void start(const unsigned char *seed) {
    memset(state, 0, SEED);
    update(seed);
}

void randombytes(unsigned char *out, unsigned long long length) {
    stream(out, length);
    update(NULL);
    __asm__ volatile("mov $-1, %%eax" : : : "eax", "memory");
}

static void show(const char *name, const unsigned char *bytes, size_t length) {
    printf("%s = ", name);
    while (length--)
        printf("%02X", *bytes++);
    puts("");
}

int main(void) {
    static unsigned char pk[CRYPTO_PUBLICKEYBYTES], sk[CRYPTO_SECRETKEYBYTES];
    static unsigned char seeds[MOST_RECORDS][SEED], messages[MOST_RECORDS][STEP * MOST_RECORDS];
    unsigned char entropy[SEED], m[sizeof *messages], sm[sizeof m + CRYPTO_BYTES];
    for (int i = 0; i < SEED; i++)
        entropy[i] = (unsigned char)i;
    start(entropy);
    for (int count = 0; count < RECORDS; count++) {
        randombytes(seeds[count], SEED);
        randombytes(messages[count], STEP * (count + 1));
    }
    printf("# %s\n\n", CRYPTO_ALGNAME);
    for (int count = 0; count < RECORDS; count++) {
        unsigned long long mlen = STEP * (count + 1), smlen, opened;
        start(seeds[count]);
        if (crypto_sign_keypair(pk, sk) || crypto_sign(sm, &smlen, messages[count], mlen, sk) ||
            crypto_sign_open(m, &opened, sm, smlen, pk) || opened != mlen)
            return 1;
        printf("count = %d\n", count);
        show("seed", seeds[count], SEED);
        printf("mlen = %llu\n", mlen);
        show("msg", m, mlen);
        show("pk", pk, sizeof pk);
        show("sk", sk, sizeof sk);
        printf("smlen = %llu\n", smlen);
        show("sm", sm, smlen);
        puts("");
    }
    return 0;
}
