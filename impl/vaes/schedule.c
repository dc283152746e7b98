/* The key expansion of FIPS 197, section 5.2, four words at a time. */
#include <immintrin.h>

#include "vaes/vaes.h"

/* Each word gains all those before it. */
static __m128i running_sums(__m128i words) {
    words ^= _mm_slli_si128(words, 4);
    return words ^ _mm_slli_si128(words, 8);
}

/* When all four columns are one word, ShiftRows does nothing, and the last round is SubWord. */
OP_CALLED void oilproof_vaes_schedule(size_t rounds, uint8_t *schedule, const uint8_t *key) {
    static const uint8_t rcon[] = {0x01, 0x02, 0x04, 0x08, 0x10, 0x20, 0x40, 0x80, 0x1b, 0x36};
    const __m128i last_word = _mm_set1_epi32(0x0f0e0d0c), rotated = _mm_set1_epi32(0x0c0f0e0d);
    const size_t given = rounds == 10 ? 1 : 2;
    __m128i_u *keys = (__m128i_u *)schedule;
    for (size_t i = 0; i < given; i++)
        keys[i] = ((const __m128i_u *)key)[i];
    for (size_t i = given; i <= rounds; i++) {
        const int rotates = given == 1 || i % 2 == 0;
        const __m128i word = _mm_shuffle_epi8(keys[i - 1], rotates ? rotated : last_word);
        const __m128i constant = _mm_set1_epi32(rotates ? rcon[(i >> (given - 1)) - 1] : 0);
        keys[i] = running_sums(keys[i - given]) ^ _mm_aesenclast_si128(word, constant);
    }
}
