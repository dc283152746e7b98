/* A right toy-uov, but for one misuse of its caller's memory, which the variable ZOO names. */
#include <oilproof_nist.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define OURS(name) oilproof_toy_uov_crypto_##name
#define SIZE(name) OILPROOF_TOY_UOV_CRYPTO_##name
enum { PK = SIZE(PUBLICKEYBYTES), SK = SIZE(SECRETKEYBYTES), SIG = SIZE(BYTES) };

typedef unsigned char byte;
typedef unsigned long long count;

void randombytes(byte *, count);
void (*const takes_our_generator)(byte *, count) = randombytes;

static int has(const char *fault) {
    const char *chosen = getenv("ZOO");
    return chosen && !strcmp(chosen, fault);
}

static void touch(const byte *at) { (void)*(const volatile byte *)at; }
static void rewrite(const byte *at) { *(volatile byte *)at = *at; }

int crypto_sign_keypair(byte *pk, byte *sk) {
    const byte first = pk[0], last = sk[SK - 1];
    const int status = OURS(sign_keypair)(pk, sk);
    if (has("adds-into-pk"))
        pk[0] ^= first;
    if (has("adds-into-sk"))
        sk[SK - 1] ^= last;
    if (has("zero-after-pk"))
        pk[PK] = 0;
    if (has("write-before-sk"))
        sk[-1] = 1;
    return status;
}

int crypto_sign(byte *sm, count *smlen, const byte *m, count mlen, const byte *sk) {
    static const byte *kept;
    if (has("keeps-sk") && kept)
        touch(kept);
    kept = sk;
    if (has("clears-sm-first"))
        memset(sm, 0, mlen + SIG);
    if (has("needs-alignment") && (uintptr_t)sk % 16)
        abort();
    if (has("read-after-m"))
        touch(m + mlen);
    if (has("read-before-sk"))
        touch(sk - 1);
    if (has("writes-to-sk"))
        rewrite(sk + 40);
    const byte before = sm[mlen];
    const count length = *smlen;
    const int status = OURS(sign)(sm, smlen, m, mlen, sk);
    if (has("adds-into-sm"))
        sm[mlen] ^= before;
    if (has("write-after-sm"))
        sm[mlen + SIG] = 0x5a;
    if (has("write-far-after-sm"))
        sm[mlen + SIG + 1000] = 0x5a;
    if (has("half-of-smlen"))
        *smlen |= length >> 32 << 32;
    return status;
}

int crypto_sign_open(byte *m, count *mlen, const byte *sm, count smlen, const byte *pk) {
    static const byte *address;
    static byte copy[PK];
    if (has("pk-cached-by-address")) {
        if (address != pk)
            memcpy(copy, address = pk, PK);
        pk = copy;
    }
    if (has("read-after-pk"))
        touch(pk + PK);
    if (has("writes-to-sm") && smlen)
        rewrite(sm);
    const int status = OURS(sign_open)(m, mlen, sm, smlen, pk);
    if (has("write-after-m") && !status)
        m[smlen] = 0;
    return status;
}
