/* The counter of NIST's DRBG: a secret number of 128 bits, with its top byte first. */
#include <endian.h>

#include "schemes/symmetric.h"

__extension__ typedef unsigned __int128 counter;

static void write_counter(uint8_t *block, counter value) {
    const uint64_t high = htobe64((uint64_t)(value >> 64)), low = htobe64((uint64_t)value);
    memcpy(block, &high, 8);
    memcpy(block + 8, &low, 8);
}

OP_CALLED void oilproof_count(uint8_t *out, uint8_t last[OP_BLOCK_BYTES], size_t count) {
    uint64_t halves[2];
    memcpy(halves, last, sizeof halves);
    counter value = (counter)be64toh(halves[0]) << 64 | be64toh(halves[1]);
    for (size_t k = 0; k < count; k++) {
        /* Hidden from the optimiser, which would else end the loop by comparing counters. */
        __asm__("" : "+r"(value));
        write_counter(out + k * OP_BLOCK_BYTES, ++value);
    }
    write_counter(last, value);
}
