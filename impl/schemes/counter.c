/* Counting for NIST's DRBG, whose counter is secret. */
#include "schemes/counter.h"

#include "kernels/kernels.h"

OP_CALLED void oilproof_count(uint8_t *out, uint8_t last[OP_BLOCK_BYTES], size_t count) {
    op_counter value = op_read_counter(last);
    for (size_t k = 0; k < count; k++) {
        /* Hidden from the optimiser, which would else end the loop by comparing counters. */
        __asm__("" : "+r"(value));
        op_write_counter(out + k * OP_BLOCK_BYTES, ++value);
    }
    op_write_counter(last, value);
}
