/* Elements of GF(31) to bytes and back, and from a hash. */
#include "circulant/format.h"

enum { RUN_BYTES = OP_GF31_RUN / 8 * 5, UNBIASED = 8 * 31, SHORT_HASH = 1024 };

void op_gf31_encode(uint8_t *out, const uint8_t *elements, size_t count) {
    for (size_t i = 0; i < count; i += 8) {
        const size_t taken = count - i < 8 ? count - i : 8;
        uint64_t bits = 0;
        for (size_t k = 0; k < taken; k++)
            bits |= (uint64_t)elements[i + k] << 5 * k;
        for (size_t k = 0; k < op_gf31_packed(taken); k++)
            *out++ = (uint8_t)(bits >> 8 * k);
    }
}

int op_gf31_decode(const op_work *work, uint8_t *elements, const uint8_t *in, size_t count) {
    const op_gf31_run_sizes run = {OP_GF31_RUN};
    uint8_t valid = 0xff, last_in[RUN_BYTES] = {0}, last[OP_GF31_RUN];
    for (; count >= OP_GF31_RUN; count -= OP_GF31_RUN, elements += OP_GF31_RUN, in += RUN_BYTES)
        valid &= op_gf31(work)->unpack(&run, elements, in);

    const size_t bytes = op_gf31_packed(count);
    memcpy(last_in, in, bytes);
    valid &= op_gf31(work)->unpack(&run, last, last_in);
    memcpy(elements, last, count);
    const uint8_t padding = last_in[5 * count / 8] >> 5 * count % 8;
    oilproof_wipe(last_in, sizeof last_in);
    oilproof_wipe(last, sizeof last);
    return !oilproof_publish((uint8_t)~valid | padding);
}

/* libcrypto cannot go on with an output, so one that is too short is made again, longer. Whether a
 * byte is skipped says nothing about those that are kept. */
void op_gf31_sample(op_work *work, uint8_t *elements, size_t count, const uint8_t *suffix,
                    size_t suffix_length) {
    uint8_t on_stack[SHORT_HASH];
    size_t found = 0;
    for (size_t length = count + count / 24 + 4; found < count; length *= 2) {
        uint8_t *bytes = length <= SHORT_HASH ? on_stack : op_allocate(work, length);
        if (!bytes) {
            memset(elements, 0, count);
            return;
        }
        op_hash_peek(work, bytes, length, suffix, suffix_length);
        found = 0;
        for (size_t i = 0; i < length && found < count; i++)
            if (!oilproof_publish((uint8_t)((bytes[i] + 256 - UNBIASED) >> 8)))
                elements[found++] = op_gf31_reduce(bytes[i]);
        oilproof_wipe(bytes, length);
    }
}
