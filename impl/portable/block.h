/* Sixteen bytes at a time, in the compiler's generic vectors. They ask nothing of the CPU, and
 * unlike a loop that is left to the vectoriser they need no test of where the buffers lie.
 * A bit of a secret becomes a mask, never a branch. */
#ifndef OILPROOF_BLOCK_H
#define OILPROOF_BLOCK_H

#include "kernels/fields.h"
#include "kernels/leaves.h"

#define INLINE static inline __attribute__((always_inline))
#define EACH_BIT(bit) _Pragma("GCC unroll 8") for (int bit = 7; bit >= 0; bit--)

enum { BLOCK = 16 };
typedef uint8_t block __attribute__((vector_size(BLOCK)));
typedef int8_t signed_block __attribute__((vector_size(BLOCK)));
typedef uint64_t two_words __attribute__((vector_size(BLOCK)));

/* A map that is linear over GF(2), in each byte: the images of the eight bits. */
typedef struct {
    block of_bit[8];
} linear_map;

INLINE block load(const uint8_t *at) {
    block x;
    memcpy(&x, at, BLOCK);
    return x;
}

INLINE void store(uint8_t *at, block x) { memcpy(at, &x, BLOCK); }

INLINE block splat(uint8_t byte) { return (block){0} + byte; }

/* Each bit in turn is doubled into the sign, where one comparison makes a mask of it. */
INLINE block times(const linear_map *map, block x) {
    block sum = {0};
    EACH_BIT(bit) {
        sum ^= map->of_bit[bit] & (block)((signed_block)x < 0);
        x += x;
    }
    return sum;
}

INLINE linear_map load_multiplier(const uint8_t *multiplier) {
    linear_map map;
    EACH_BIT(bit) map.of_bit[bit] = splat(multiplier[bit]);
    return map;
}

INLINE uint8_t sum_of_bytes(block x) {
    uint64_t sum = ((two_words)x)[0] ^ ((two_words)x)[1];
    sum ^= sum >> 32;
    sum ^= sum >> 16;
    return (uint8_t)(sum ^ sum >> 8);
}

#endif
