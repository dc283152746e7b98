/* NIST's interface through one set's api.h: failures of every kind, and generators of both types.
 */
#include "api.h"
#include "check.h"

enum { TEXT = 5, SIGNED = TEXT + CRYPTO_BYTES, ALL = 1000 };

static unsigned char pk[CRYPTO_PUBLICKEYBYTES], sk[CRYPTO_SECRETKEYBYTES];
static unsigned char new_pk[sizeof pk], new_sk[sizeof sk];
static const unsigned char text[TEXT] = {'h', 'e', 'l', 'l', 'o'};

/* It writes the bytes from `first` to `end`: `fill`, or if that is negative the DRBG's. To the
 * library, a generator of type void is one whose `result` is anything at all. */
static struct behaviour {
    size_t first, end;
    int fill, result;
} now;
static const struct behaviour good = {0, ALL, -1, 0};
static oilproof_drbg drbg;

int randombytes(unsigned char *out, unsigned long long length) {
    unsigned char drawn[ALL];
    CHECK(length <= ALL && !oilproof_drbg_draw(&drbg, drawn, length));
    /* A byte that equals the library's random mark would make the gap before it one longer. */
    if (now.first && now.first < length && drawn[now.first] == out[now.first])
        drawn[now.first] ^= 1;
    for (size_t i = now.first; i < now.end && i < length; i++)
        out[i] = now.fill < 0 ? drawn[i] : (unsigned char)now.fill;
    return now.result;
}

static void a_failed_draw_fails_the_call(struct behaviour bad) {
    unsigned char sm[SIGNED];
    unsigned long long smlen = 1;
    now = bad;
    memset(new_sk, 1, sizeof new_sk);
    CHECK(crypto_sign_keypair(new_pk, new_sk) == -1 && all_zero(new_sk, sizeof new_sk));
    memset(sm, 1, sizeof sm);
    CHECK(crypto_sign(sm, &smlen, text, TEXT, sk) == -1 && !smlen && all_zero(sm, sizeof sm));
    memset(sm, 1, sizeof sm);
    memcpy(sm, text, TEXT);
    CHECK(crypto_sign(sm, &smlen, sm, TEXT, sk) == -1);
    CHECK(!memcmp(sm, text, TEXT) && all_zero(sm + TEXT, CRYPTO_BYTES));
}

/* The key is the one that the library's own interface makes from the same bytes. */
static int plain_draw(void *unused, uint8_t *out, size_t length) {
    (void)unused;
    randombytes(out, length);
    return 0;
}

static void a_whole_draw_is_used_as_it_is(struct behaviour whole) {
    const oilproof_drbg before = drbg;
    now = whole;
    CHECK(!crypto_sign_keypair(new_pk, new_sk));
    drbg = before;
    const oilproof_config config = {.scheme = oilproof_find(SET)};
    OK(oilproof_keygen(&config, pk, sk, &(oilproof_random){plain_draw, NULL}));
    CHECK(!memcmp(sk, new_sk, sizeof sk));
}

static void a_short_gap_is_random(void) {
    const oilproof_drbg before = drbg;
    now = (struct behaviour){7, ALL, -1, 0};
    CHECK(!crypto_sign_keypair(pk, sk));
    drbg = before;
    CHECK(!crypto_sign_keypair(new_pk, new_sk) && memcmp(sk, new_sk, sizeof sk));
}

static void a_null_fails(void) {
    unsigned char sm[SIGNED], m[TEXT];
    unsigned long long length;
    CHECK(crypto_sign_keypair(NULL, new_sk) == -1 && crypto_sign_keypair(new_pk, NULL) == -1);
    CHECK(crypto_sign(NULL, &length, text, TEXT, sk) == -1);
    CHECK(crypto_sign(sm, NULL, text, TEXT, sk) == -1);
    CHECK(crypto_sign(sm, &length, NULL, TEXT, sk) == -1);
    CHECK(crypto_sign(sm, &length, text, TEXT, NULL) == -1);
    CHECK(crypto_sign(sm, &length, text, -1ull, sk) == -1);
    CHECK(!crypto_sign(sm, &length, text, TEXT, sk));
    CHECK(crypto_sign_open(NULL, &length, sm, SIGNED, pk) == -1);
    CHECK(crypto_sign_open(m, NULL, sm, SIGNED, pk) == -1);
    CHECK(crypto_sign_open(m, &length, NULL, SIGNED, pk) == -1);
    CHECK(crypto_sign_open(m, &length, sm, SIGNED, NULL) == -1);
    CHECK(crypto_sign_open(m, &length, sm, -1ull, pk) == -1);
    /* An empty message needs no buffer. */
    CHECK(!crypto_sign(sm, &length, NULL, 0, sk) && length == CRYPTO_BYTES);
    CHECK(!crypto_sign_open(NULL, &length, sm, CRYPTO_BYTES, pk) && !length);
}

/* The output starts at each place from well before the signed message to well after it. */
static void a_forgery_leaves_zeros_and_its_input(void) {
    enum { START = 2 * TEXT, ROOM = SIGNED + 2 * START };
    unsigned char sm[SIGNED], room[ROOM];
    unsigned long long length;
    CHECK(!crypto_sign(sm, &length, text, TEXT, sk));
    CHECK(crypto_sign_open(room, &length, sm, CRYPTO_BYTES - 1, pk) == -1 && !length);
    sm[0] ^= 1;
    for (size_t at = 0; at + TEXT <= ROOM; at++) {
        memset(room, 1, sizeof room);
        memcpy(room + START, sm, SIGNED);
        length = 1;
        CHECK(crypto_sign_open(room + at, &length, room + START, SIGNED, pk) == -1 && !length);
        for (size_t i = 0; i < ROOM; i++)
            CHECK(room[i] == (i - START < SIGNED ? sm[i - START] : i - at >= TEXT));
        room[START] ^= 1;
        CHECK(!crypto_sign_open(room + at, &length, room + START, SIGNED, pk));
        CHECK(length == TEXT && !memcmp(room + at, text, TEXT));
    }
}

int main(void) {
    const int results[] = {0, 1, -1, -5, 32, INT32_MIN};
    for (size_t k = 0; k < sizeof results / sizeof *results; k++) {
        a_whole_draw_is_used_as_it_is((struct behaviour){0, ALL, -1, results[k]});
        a_failed_draw_fails_the_call((struct behaviour){0, 0, -1, results[k]});
        a_failed_draw_fails_the_call((struct behaviour){0, 8, -1, results[k]});
        a_failed_draw_fails_the_call((struct behaviour){8, ALL, -1, results[k]});
    }
    a_failed_draw_fails_the_call((struct behaviour){0, ALL, 0, -1});
    a_failed_draw_fails_the_call((struct behaviour){0, ALL, 0, 1});
    a_failed_draw_fails_the_call((struct behaviour){0, ALL, 0xa5, -1});
    a_whole_draw_is_used_as_it_is((struct behaviour){0, ALL, 0xa5, 32});
    a_whole_draw_is_used_as_it_is((struct behaviour){0, ALL, 0, 0});
    a_short_gap_is_random();
    now = good;
    a_null_fails();
    a_forgery_leaves_zeros_and_its_input();
    return 0;
}
