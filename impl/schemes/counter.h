/* The counter of AES: a number of 128 bits, with its top byte first. */
#ifndef OILPROOF_COUNTER_H
#define OILPROOF_COUNTER_H

#include <stdint.h>
#include <string.h>

enum { OP_BLOCK_BYTES = 16 };

__extension__ typedef unsigned __int128 op_counter;

/* A word with its top byte first in memory, or the reverse. */
static inline uint64_t op_big_endian(uint64_t word) {
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? word : __builtin_bswap64(word);
}

static inline op_counter op_read_counter(const uint8_t *block) {
    uint64_t halves[2];
    memcpy(halves, block, sizeof halves);
    return (op_counter)op_big_endian(halves[0]) << 64 | op_big_endian(halves[1]);
}

static inline void op_write_counter(uint8_t *block, op_counter value) {
    const uint64_t high = op_big_endian((uint64_t)(value >> 64)),
                   low = op_big_endian((uint64_t)value);
    memcpy(block, &high, 8);
    memcpy(block + 8, &low, 8);
}

/* Writes the `count` counters that follow `last`, which becomes the last of them. They may be
 * secret. */
void oilproof_count(uint8_t *out, uint8_t last[OP_BLOCK_BYTES], size_t count);

#endif
