/* A plain classic UOV over GF(256) with the NIST interface, and the faults that it can have.
 *
 * Define VARIABLES and EQUATIONS. The environment variable ZOO names one fault; without it the
 * code is right. Nothing here is constant time: it is a peer for the tests of `compare`. */

#include <openssl/evp.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { N = VARIABLES, M = EQUATIONS, V = N - M };
enum { SEED = 32, PUBLIC_SEED = 16, SALT = 16, RATE = 136, TRIES = 255 };

typedef unsigned long long length;
typedef uint8_t row[M]; /* one coefficient of every equation */

typedef struct {
    row P1[V * (V + 1) / 2], P2[V][M], P3[M * (M + 1) / 2];
} public_key;

typedef struct {
    uint8_t seed[SEED], O[M][V];
    row P1[V * (V + 1) / 2], S[V][M];
} secret_key;

typedef struct {
    uint8_t w[N], salt[SALT];
} signature;

int randombytes(uint8_t *out, length count);

static uint8_t product[256][256], inverse[256];
static bool drops_odd_lane;

static bool has(const char *fault) {
    const char *chosen = getenv("ZOO");
    return chosen && !strcmp(chosen, fault);
}

__attribute__((constructor)) static void start(void) {
    for (int a = 0; a < 256; a++) {
        for (int b = 1; b < 256; b++) {
            uint8_t half = product[a][b / 2];
            product[a][b] = (half << 1) ^ (half >> 7) * 0x1b ^ (b & 1) * a;
            if (product[a][b] == 1)
                inverse[a] = b;
        }
    }
    drops_odd_lane = has("odd-lane");
}

/* sum += factor * x */
static void add(uint8_t *restrict sum, uint8_t factor, const uint8_t *restrict x, int count) {
    if (drops_odd_lane)
        count -= count % 2;
    for (int i = 0; i < count; i++)
        sum[i] ^= product[factor][x[i]];
}

/* Where an upper triangle of this side has the entry (i, j), or else (j, i). */
static int at(int side, int i, int j) {
    return i > j ? at(side, j, i) : i * side - i * (i + 1) / 2 + j;
}

static void shake(void *out, size_t count, const uint8_t *message, size_t size, const void *tail,
                  size_t tail_size) {
    if (has("block-boundary") && size && size % RATE == 0)
        size -= RATE;
    if (has("16-bit-length"))
        size = (uint16_t)size;
    EVP_MD_CTX *hash = EVP_MD_CTX_new();
    EVP_DigestInit_ex(hash, EVP_shake256(), NULL);
    EVP_DigestUpdate(hash, message, size);
    EVP_DigestUpdate(hash, tail, tail_size);
    EVP_DigestFinalXOF(hash, out, count);
    EVP_MD_CTX_free(hash);
}

int zoo_keypair(public_key *pk, secret_key *sk) {
    uint8_t drawn[PUBLIC_SEED + sizeof sk->O], zero[16] = {0};
    randombytes(sk->seed, SEED);
    shake(drawn, sizeof drawn, sk->seed, SEED, "", 0);
    memcpy(sk->O, drawn + PUBLIC_SEED, sizeof sk->O);

    int written;
    EVP_CIPHER_CTX *aes = EVP_CIPHER_CTX_new();
    memset(pk, 0, sizeof *pk);
    EVP_EncryptInit_ex(aes, EVP_aes_128_ctr(), NULL, drawn, zero);
    EVP_EncryptUpdate(aes, (uint8_t *)pk, &written, (uint8_t *)pk, sizeof pk->P1 + sizeof pk->P2);
    EVP_CIPHER_CTX_free(aes);
    memcpy(sk->P1, pk->P1, sizeof pk->P1);
    memcpy(sk->S, pk->P2, sizeof pk->P2);

    for (int i = 0; i < V; i++) {
        for (int c = 0; c < M; c++) {
            /* S holds P1 O + P2 when P3 takes from it, and only then gains P1' O. */
            for (int j = i; j < V; j++)
                add(sk->S[i][c], sk->O[c][j], pk->P1[at(V, i, j)], M);
            for (int r = 0; r < M; r++)
                add(pk->P3[at(M, r, c)], sk->O[r][i], sk->S[i][c], M);
            for (int j = 0; j <= i; j++)
                add(sk->S[i][c], sk->O[c][j], pk->P1[at(V, j, i)], M);
        }
    }
    return 0;
}

/* Gauss-Jordan elimination, which leaves the solution in the last column. */
static bool solve(uint8_t L[M][M + 1]) {
    for (int i = 0; i < M; i++) {
        int end = M;
        if (has("pivot-window") && i + 8 < M)
            end = i + 8;
        if (has("block-inversion") && i < M / 2)
            end = M / 2;
        if (has("no-pivoting"))
            end = i;
        for (int j = i + 1; j < end && !L[i][i]; j++)
            add(L[i], 1, L[j], M + 1);
        if (!L[i][i] && !has("singular-unnoticed"))
            return false;
        uint8_t scale = inverse[L[i][i]];
        for (int c = 0; c <= M; c++)
            L[i][c] = product[scale][L[i][c]];
        for (int j = 0; j < M; j++)
            if (j != i)
                add(L[j], L[j][i], L[i], M + 1);
    }
    return true;
}

static void draw_vinegar(uint8_t u[V], const secret_key *sk, const uint8_t *message, length size,
                         const uint8_t salt[SALT], int try) {
    uint8_t tail[SALT + SEED + 1];
    memcpy(tail, salt, SALT);
    memcpy(tail + SALT, sk->seed, SEED);
    tail[SALT + SEED] = has("counter-skips") ? 2 * try : has("counter-stuck")
        ? try > 0 : try;
    shake(u, V, message, size, tail, sizeof tail);

    if (has("vinegar-cached") && try == 0) {
        static uint8_t owner[SEED], cached[V];
        if (memcmp(owner, sk->seed, SEED))
            memcpy(cached, u, V);
        memcpy(owner, sk->seed, SEED);
        memcpy(u, cached, V);
    }
    if (has("vinegar-fixed"))
        shake(u, V, sk->seed, SEED, &try, 1);
    if (has("vinegar-short"))
        memset(u + V / 4, 0, V - V / 4);
    if (has("vinegar-doubled"))
        memcpy(u + V / 2, u, V / 2);
    uint32_t state = u[0] | u[1] << 8 | u[2] << 16 | (uint32_t)u[3] << 24;
    for (int i = 0; i < V; i++) {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        u[i] = has("vinegar-xorshift") ? state : has("vinegar-7-bits") ? u[i] & 0x7f : u[i];
    }
}

/* One try, with the vinegar at the start of w. */
static bool complete(uint8_t w[N], const secret_key *sk, const row target) {
    row y, columns[M] = {0};
    memcpy(y, target, M);
    for (int i = 0; i < V; i++) {
        for (int j = i; j < V; j++)
            add(y, product[w[i]][w[j]], sk->P1[at(V, i, j)], M);
        for (int c = 0; c < M; c++)
            add(columns[c], w[i], sk->S[i][c], M);
    }
    uint8_t L[M][M + 1];
    for (int k = 0; k < M; k++)
        for (int c = 0; c <= M; c++)
            L[k][c] = c < M ? columns[c][k] : y[k];
    if (!solve(L))
        return false;
    for (int c = 0; c < M; c++)
        add(w, w[V + c] = L[c][M], sk->O[c], V);
    return true;
}

int zoo_sign(uint8_t *sm, length *sm_size, const uint8_t *message, length size,
             const secret_key *sk) {
    if (has("empty-message") && !size)
        return -1;
    signature *out = (signature *)(sm + size);
    memmove(sm, message, size);
    *sm_size = size + sizeof *out;
    row target;
    randombytes(out->salt, SALT);
    shake(target, M, sm, size, out->salt, SALT);
    for (int try = 0; try < TRIES; try++) {
        draw_vinegar(out->w, sk, sm, size, out->salt, try);
        if (complete(out->w, sk, target))
            return 0;
    }
    return has("failure-ignored") ? 0 : -1;
}

static const uint8_t *coefficient(const public_key *pk, int i, int j) {
    return j < V ? pk->P1[at(V, i, j)] : i < V ? pk->P2[i][j - V] : pk->P3[at(M, i - V, j - V)];
}

/* The stale cache knows a key by its first bytes. */
static const public_key *remembered(const public_key *pk) {
    static public_key cached;
    if (memcmp(&cached, pk, PUBLIC_SEED))
        cached = *pk;
    return &cached;
}

int zoo_verify(const signature *given, length given_size, const uint8_t *message, length size,
               const public_key *pk) {
    if (has("trailing-bytes") ? given_size < sizeof *given : given_size != sizeof *given)
        return -1;
    if (has("key-cached"))
        pk = remembered(pk);
    int mask = has("8-bit-index") ? 0xff : -1;
    row errors;
    shake(errors, M, message, size, given->salt, SALT);
    for (int i = 0; i < N; i++)
        for (int j = i; j < N; j++)
            add(errors, product[given->w[i]][given->w[j & mask]], coefficient(pk, i, j), M);

    uint8_t wrong = 0;
    for (int k = 0; k < M - has("last-equation"); k++)
        wrong = has("xor-for-or") ? wrong ^ errors[k] : wrong | errors[k];
    return (has("signed-compare") ? (int8_t)wrong > 0 : wrong > 0) ? -1 : 0;
}

int zoo_open(uint8_t *message, length *size, const uint8_t *sm, length sm_size,
             const public_key *pk) {
    if (sm_size < sizeof(signature) && !has("short-input"))
        return -1;
    *size = sm_size - sizeof(signature);
    if (zoo_verify((const signature *)(sm + *size), sizeof(signature), sm, *size, pk))
        return -1;
    memmove(message, sm, *size);
    return 0;
}
