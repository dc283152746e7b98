/* A small library of UOV's arithmetic over GF(256), for ../your-library.md. It shares no code with
 * oilproof's own. A matrix is its columns, and no column is longer than 64 bytes. */
#include <immintrin.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    __m256i half[2];
} column;

static column load(const uint8_t *bytes, size_t length) {
    column c = {0};
    memcpy(&c, bytes, length);
    return c;
}

/* s times 0 to 15, and then s times 0x00 to 0xf0. */
static __m256i table(uint8_t s) {
    const __m256i zero = _mm256_setzero_si256();
    const __m128i low = _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    const __m256i factors = _mm256_setr_m128i(low, _mm_slli_epi16(low, 4));
    __m256i power = _mm256_set1_epi8((char)s), sum = zero;
    for (int k = 0; k < 8; k++) {
        __m256i bit = _mm256_set1_epi8((char)(1 << k));
        sum ^= _mm256_cmpeq_epi8(factors & bit, bit) & power;
        __m256i carry = _mm256_cmpgt_epi8(zero, power) & _mm256_set1_epi8(0x1b);
        power = _mm256_add_epi8(power, power) ^ carry;
    }
    return sum;
}

/* sum + s c. */
static column add_multiple(column sum, uint8_t s, column c) {
    const __m256i both = table(s), nibble = _mm256_set1_epi8(15);
    const __m256i low = _mm256_permute2x128_si256(both, both, 0x00);
    const __m256i high = _mm256_permute2x128_si256(both, both, 0x11);
    for (int k = 0; k < 2; k++) {
        sum.half[k] ^= _mm256_shuffle_epi8(low, c.half[k] & nibble) ^
                       _mm256_shuffle_epi8(high, _mm256_srli_epi16(c.half[k], 4) & nibble);
    }
    return sum;
}

static uint8_t *bytes_of(column *c) { return (uint8_t *)c; }

static uint8_t times(uint8_t a, uint8_t b) {
    column product = add_multiple((column){0}, a, load(&b, 1));
    return bytes_of(&product)[0];
}

/* a^254. */
static uint8_t inverse(uint8_t a) {
    uint8_t power = 1;
    for (int k = 0; k < 7; k++) {
        power = times(power, a);
        power = times(power, power);
    }
    return power;
}

/* y = A x, for a matrix of r rows and c columns. */
void oil_product(uint8_t *y, const uint8_t *A, const uint8_t *x, size_t r, size_t c) {
    column sum = {0};
    for (size_t j = 0; j < c; j++) {
        sum = add_multiple(sum, x[j], load(A + j * r, r));
    }
    memcpy(y, &sum, r);
}

/* The values at x of m quadratic forms in n variables, whose triangles are interleaved. */
void oil_evaluate(uint8_t *y, const uint8_t *P, const uint8_t *x, size_t n, size_t m) {
    column sum = {0}, row = {0};
    for (size_t i = 0; i < n; P += (n - i) * m, i++) {
        oil_product(bytes_of(&row), P, x + i, m, n - i);
        sum = add_multiple(sum, x[i], row);
    }
    memcpy(y, &sum, m);
}

/* Solves L x = y by Gauss-Jordan elimination, for a side below 64. It returns 0, or else -1. */
int oil_solve(uint8_t *x, const uint8_t *L, const uint8_t *y, size_t side) {
    column rows[64] = {0};
    uint8_t singular = 0;
    for (size_t i = 0; i < side; i++) {
        for (size_t j = 0; j < side; j++) {
            bytes_of(&rows[i])[j] = L[j * side + i];
        }
        bytes_of(&rows[i])[side] = y[i];
    }
    for (size_t i = 0; i < side; i++) {
        for (size_t j = i + 1; j < side; j++) {
            __m256i pivot = _mm256_set1_epi8((char)bytes_of(&rows[i])[i]);
            __m256i wanted = _mm256_cmpeq_epi8(pivot, _mm256_setzero_si256());
            rows[i].half[0] ^= wanted & rows[j].half[0];
            rows[i].half[1] ^= wanted & rows[j].half[1];
        }
        singular |= (uint8_t)((bytes_of(&rows[i])[i] - 1u) >> 8 & 1);
        rows[i] = add_multiple((column){0}, inverse(bytes_of(&rows[i])[i]), rows[i]);
        for (size_t j = 0; j < side; j++) {
            if (j != i) {
                rows[j] = add_multiple(rows[j], bytes_of(&rows[j])[i], rows[i]);
            }
        }
    }
    for (size_t i = 0; i < side; i++) {
        x[i] = bytes_of(&rows[i])[side];
    }
    return -singular;
}
