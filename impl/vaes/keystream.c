/* The keystream of vaes.h. This file is compiled for vectors of 256 and of 512 bits: OP_BITS. */
#include <immintrin.h>

#include "vaes/vaes.h"

#if OP_BITS == 256
#define KEYSTREAM oilproof_vaes_keystream_256
#define REPEATED _mm256_broadcastsi128_si256
#define WIDE(name) _mm256_##name
typedef __m256i vector;
#else
#define KEYSTREAM oilproof_vaes_keystream_512
#define REPEATED _mm512_broadcast_i32x4
#define WIDE(name) _mm512_##name
typedef __m512i vector;
#endif

/* So many vectors are in flight, to hide the latency of a round. */
enum { AT_ONCE = 8, LANES = sizeof(vector) / OP_BLOCK_BYTES };
#define EACH(j) _Pragma("GCC unroll 8") for (size_t j = 0; j < AT_ONCE; j++)
#define EIGHT(f, x) f(0, x), f(1, x), f(2, x), f(3, x), f(4, x), f(5, x), f(6, x), f(7, x)

/* Word j of each lane is the number of the block in that lane of vector j. */
#define NUMBER(j, lane) (j * LANES + lane)
static const uint16_t numbers[] = {EIGHT(NUMBER, 0), EIGHT(NUMBER, 1), EIGHT(NUMBER, 2),
                                   EIGHT(NUMBER, 3)};

/* Shuffle j gives the high byte of word j fifteen times, and then its low byte. */
#define FIVE(k) k, k, k, k, k
#define SHUFFLE(j, _) FIVE(2 * j + 1), FIVE(2 * j + 1), FIVE(2 * j + 1), 2 * j
static const uint8_t shuffles[AT_ONCE * OP_BLOCK_BYTES] = {EIGHT(SHUFFLE, 0)};

#define INLINE static inline __attribute__((always_inline))

INLINE vector repeated(const uint8_t *block) {
    return REPEATED(_mm_loadu_si128((const __m128i_u *)block));
}

INLINE void take_rounds(vector state[AT_ONCE], const uint8_t *schedule, size_t from, size_t to) {
#pragma GCC unroll 9
    for (size_t round = from; round < to; round++) {
        const vector key = repeated(schedule + round * OP_BLOCK_BYTES);
        EACH(j) state[j] = WIDE(aesenc_epi128)(state[j], key);
    }
}

/* A run has at most 256 blocks, so the counter's last byte wraps at most once. The other bytes are
 * those of the first counter until then, and those of `beyond` afterwards. A word that starts at
 * the last byte less 256 holds both: that byte, and a mask that ends when it wraps. */
OP_CALLED void KEYSTREAM(size_t rounds, size_t length, uint8_t *out, const uint8_t *schedule,
                         uint8_t *counter) {
    static const uint8_t last_byte[OP_BLOCK_BYTES] = {[OP_BLOCK_BYTES - 1] = 0xff};
    uint8_t beyond[OP_BLOCK_BYTES];
    const op_counter first = op_read_counter(counter);
    op_write_counter(beyond, first + 256);
    const vector last = repeated(last_byte), after = repeated(beyond) & ~last;
    const vector change = (repeated(counter) | last) ^ after, base = after ^ repeated(schedule);
    vector words;
    memcpy(&words, numbers, sizeof words);
    words = WIDE(add_epi16)(words, WIDE(set1_epi16)((short)(counter[OP_BLOCK_BYTES - 1] - 256)));
    op_write_counter(counter, first + length / OP_BLOCK_BYTES);
    for (size_t at = 0; at < length; at += AT_ONCE * sizeof(vector)) {
        vector state[AT_ONCE];
        EACH(j) {
            const vector shuffle = repeated(shuffles + j * OP_BLOCK_BYTES);
            state[j] = base ^ (change & WIDE(shuffle_epi8)(words, shuffle));
        }
        words = WIDE(add_epi16)(words, WIDE(set1_epi16)(AT_ONCE * LANES));
        take_rounds(state, schedule, 1, 10);
        if (rounds > 10)
            take_rounds(state, schedule, 10, OP_MAX_ROUNDS);
        const vector key = repeated(schedule + rounds * OP_BLOCK_BYTES);
        EACH(j) {
            const vector blocks = WIDE(aesenclast_epi128)(state[j], key);
            memcpy(out + at + j * sizeof blocks, &blocks, sizeof blocks);
        }
    }
}
