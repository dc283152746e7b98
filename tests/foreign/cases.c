/* Right and wrong functions of a stranger's library. `how` picks a variant, and is no secret. */
#include "../../docs/example/oil.c"
#include <stdlib.h>

#define SIDE 4
#define ENTRY(i, j) bytes_of(&rows[i])[j]
#define EXPORT __attribute__((noipa))

enum { PLAIN, UNSCALED, ALL_ZERO_MASKS, SHORT, NO_LAST_TEST, NO_LAST_STEP, ODD_MASK, EARLY, SWAPS };

static uint8_t is_zero(uint8_t a) { return (uint8_t)((a - 1u) >> 8); }

static column masked(uint8_t mask, column c) {
    __m256i all = _mm256_set1_epi8((char)mask);
    return (column){{c.half[0] & all, c.half[1] & all}};
}

static column plus(column a, column b) {
    return (column){{a.half[0] ^ b.half[0], a.half[1] ^ b.half[1]}};
}

/* Elimination downwards, and then upwards, of rows that hold more than the matrix. */
static unsigned reduce(column *rows, int how) {
    uint8_t ok = 1, inverses[SIDE];
    for (int i = 0; i < SIDE; i++) {
        uint8_t mask = is_zero(ENTRY(i, i));
        for (int j = i + 1; j < SIDE - (how == SHORT && i == 1); j++) {
            column other = how == SWAPS ? plus(rows[i], rows[j]) : rows[j];
            other = masked(how == ODD_MASK ? is_zero(ENTRY(i, i) & 0x7f) : mask, other);
            rows[i] = plus(rows[i], other);
            rows[j] = how == SWAPS ? plus(rows[j], other) : rows[j];
            mask = how == ALL_ZERO_MASKS ? mask & is_zero(ENTRY(j, i)) : is_zero(ENTRY(i, i));
        }
        ok &= how == NO_LAST_TEST && i == SIDE - 1 ? 1 : ~is_zero(ENTRY(i, i));
        inverses[i] = inverse(ENTRY(i, i));
        column top = add_multiple((column){0}, inverses[i], rows[i]);
        for (int j = i + 1; j < SIDE; j++) {
            rows[j] = how == UNSCALED
                          ? add_multiple(rows[j], times(ENTRY(j, i), inverses[i]), rows[i])
                          : add_multiple(rows[j], ENTRY(j, i), top);
        }
        rows[i] = top;
    }
    if (how == EARLY && !ok) {
        return 0;
    }
    for (int i = SIDE - 1; i > (how == NO_LAST_STEP); i--) {
        for (int j = 0; j < i; j++) {
            rows[j] = add_multiple(rows[j], ENTRY(j, i), rows[i]);
        }
    }
    return ok;
}

/* L is by rows. */
EXPORT unsigned solve(uint8_t *x, const uint8_t *L, const uint8_t *y, int how) {
    column rows[SIDE];
    for (int i = 0; i < SIDE; i++) {
        rows[i] = load(L + i * SIDE, SIDE);
        ENTRY(i, SIDE) = y[i];
    }
    unsigned ok = reduce(rows, how);
    for (int i = 0; i < SIDE; i++) {
        x[i] = ENTRY(i, SIDE);
    }
    return ok;
}

EXPORT unsigned invert(uint8_t *X, const uint8_t *L, int how) {
    column rows[SIDE];
    for (int i = 0; i < SIDE; i++) {
        rows[i] = load(L + i * SIDE, SIDE);
        ENTRY(i, SIDE + i) = 1;
    }
    unsigned ok = reduce(rows, how);
    for (int i = 0; i < SIDE; i++) {
        memcpy(X + i * SIDE, &ENTRY(i, SIDE), SIDE);
    }
    return ok;
}

/* L is by columns. */
EXPORT unsigned solve_by_inverse(uint8_t *x, const uint8_t *L, const uint8_t *y, int how) {
    uint8_t X[SIDE * SIDE];
    unsigned ok = invert(X, L, how);
    oil_product(x, X, y, SIDE, SIDE);
    return ok;
}

static uint8_t plain_times(uint8_t a, uint8_t b, int bits, unsigned modulus) {
    unsigned product = 0, power = a;
    for (int k = 0; k < bits; k++) {
        product ^= power * (b >> k & 1);
        power = power << 1 ^ (power >> (bits - 1)) * modulus;
    }
    return (uint8_t)product;
}

/* y = A x for 2 rows and 3 columns, with the last of eight arguments as the field's modulus. */
EXPORT void plain_product(uint8_t *y, const uint8_t *A, const uint8_t *x, int a, int b, int c,
                          int columns, unsigned modulus) {
    y[0] = y[1] = (uint8_t)(a + b + c);
    for (int k = 0; k < 2 * columns; k++) {
        y[k % 2] ^= plain_times(A[k], x[k / 2], 8, modulus);
    }
}

static uint8_t nibble(const uint8_t *bytes, int k) { return bytes[k / 2] >> k % 2 * 4 & 15; }

/* Two forms in 4 variables over GF(16), by buckets. It skips a variable that is 0, or else 1. */
EXPORT void by_buckets(uint8_t *y, const uint8_t *P, const uint8_t *x, int skipped) {
    uint8_t buckets[16] = {0};
    for (int i = 0; i < 4; P += 4 - i, i++) {
        if (nibble(x, i) != skipped) {
            for (int j = i; j < 4; j++) {
                buckets[plain_times(nibble(x, i), nibble(x, j), 4, 0x13) & 15] ^= P[j - i];
            }
        }
    }
    *y = 0;
    for (uint8_t k = 1; k < 16; k++) {
        *y ^= plain_times(buckets[k] & 15, k, 4, 0x13) | plain_times(buckets[k] >> 4, k, 4, 0x13)
                                                             << 4;
    }
}

/* The same sum of two bytes in two buckets. With `how` it loses one where both are in one. */
EXPORT void two_buckets(uint8_t *y, const uint8_t *a, const uint8_t *x, int how) {
    volatile uint8_t buckets[2] = {0};
    uint8_t early = buckets[x[1] & 1];
    buckets[x[0] & 1] ^= a[0];
    buckets[x[1] & 1] = (how ? early : buckets[x[1] & 1]) ^ a[1];
    *y = buckets[0] ^ buckets[1];
}

enum {
    RIGHT,
    READS_PAST,
    WRITES_PAST,
    READS_BEFORE,
    ALIGNED,
    LOOKS_UP,
    BRANCHES,
    NO_MODEL,
    SPOILS_REST,
    ONE_RARE_BYTE,
    BY_ORDER,
    WRONG_BY_ORDER,
    WRONG_IF_ODD,
    ON_THE_HEAP,
    AFTER_FREE,
    UNINITIALISED,
};

static const uint8_t constants[256] = {1, 2, 3};

/* y = a + b, for 16 bytes. */
EXPORT void add(uint8_t *y, const uint8_t *a, const uint8_t *b, int how) {
    volatile uint8_t seen, never_set;
    __m128i sum = _mm_loadu_si128((const void *)a) ^ _mm_loadu_si128((const void *)b);
    _mm_storeu_si128((void *)y, sum);
    uint8_t *volatile heap;
    switch (how) {
    case READS_PAST:
        seen = a[18];
        break;
    case WRITES_PAST:
        y[16] = 0;
        break;
    case READS_BEFORE:
        seen = a[-1];
        break;
    case ALIGNED:
        __asm__ volatile("vmovdqa %0, %%xmm0" ::"m"(*(const __m128i *)b) : "xmm0");
        break;
    case LOOKS_UP:
        seen = constants[b[3]];
        break;
    case BRANCHES:
        if (b[3]) {
            seen = 1;
        }
        break;
    case NO_MODEL:
        __asm__ volatile("rdtsc" ::: "rax", "rdx");
        break;
    case SPOILS_REST:
        y[16] ^= 1;
        break;
    case ONE_RARE_BYTE:
        y[9] ^= is_zero(a[0] ^ 0x5a) & is_zero(a[1] ^ 0xc3) & is_zero(b[7] ^ 0x77) & 1;
        break;
    case BY_ORDER:
    case WRONG_BY_ORDER:
        if ((uintptr_t)y - (uintptr_t)a == 16) {
            *(volatile uint8_t *)y = a[0] ^ b[0] ^ (how == WRONG_BY_ORDER);
        }
        break;
    case WRONG_IF_ODD:
        if ((uintptr_t)a & 1) {
            *(volatile uint8_t *)y = 0;
        }
        break;
    case ON_THE_HEAP:
    case AFTER_FREE:
        heap = malloc(16);
        memcpy(heap, y, 16);
        y[0] = heap[0];
        free(heap);
        seen = how == AFTER_FREE ? heap[0] : 0;
        break;
    case UNINITIALISED:
        y[0] ^= never_set;
        break;
    }
    (void)seen;
}

/* A product that is wrong at 2 columns. */
EXPORT void flawed_product(uint8_t *y, const uint8_t *A, const uint8_t *x, size_t r, size_t c) {
    oil_product(y, A, x, r, c);
    y[0] ^= c == 2;
}

/* y = A x + B z through a product, for 3 columns and then so many. With `in_place` the first
 * product overwrites its own matrix, which this product allows and no lemma says. */
EXPORT void two_products(uint8_t *y, const uint8_t *A, const uint8_t *x, size_t c, int in_place) {
    uint8_t first[12], second[4];
    memcpy(first, A, 12);
    flawed_product(in_place ? first : y, first, x, 4, 3);
    memcpy(y, in_place ? first : memcpy(second, y, 4), 4);
    flawed_product(second, A + 12, x + 3, 4, c);
    for (int k = 0; k < 4; k++) {
        y[k] ^= second[k];
    }
}

__attribute__((visibility("hidden"), used)) EXPORT void hidden_add(uint8_t *y, const uint8_t *a,
                                                                   const uint8_t *b) {
    add(y, a, b, RIGHT);
}
