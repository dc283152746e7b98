/* The vector leaves that go along a run of bytes: unpack, prepare and add. Each takes 16 at a time.
 * The last 16 end where the run ends, so they may overlap those before. */
#include "avx2/vector.h"

OP_CALLED void OP_KERNEL(unpack)(const op_run_sizes *sizes, uint8_t *out, const uint8_t *in) {
    const size_t bytes = sizes->count / 2;
    if (!op_nibbles(sizes->field) || bytes < 16) {
        op_unpack_bytewise(sizes, out, in);
        return;
    }
    for (size_t k = 0; k < bytes; k += 16) {
        const size_t start = op_least(k, bytes - 16);
        const half pairs = load_half(in + start), nibble = _mm_set1_epi8(15);
        const half low = pairs & nibble, high = _mm_srli_epi16(pairs, 4) & nibble;
        store_half(out + 2 * start, _mm_unpacklo_epi8(low, high));
        store_half(out + 2 * start + 16, _mm_unpackhi_epi8(low, high));
    }
}

OP_CALLED void OP_KERNEL(prepare)(const op_run_sizes *sizes, uint8_t *multipliers,
                                  const uint8_t *scalars) {
    const op_run_sizes one = {sizes->field, 1}, sixteen = {sizes->field, 16};
    const size_t count = sizes->count;
    if (count < 16) {
        for (size_t k = 0; k < count; k++)
            prepare_few(&one, multipliers + k * OP_MULTIPLIER_BYTES, scalars + k);
        return;
    }
    for (size_t k = 0; k < count; k += 16) {
        const size_t start = op_least(k, count - 16);
        prepare_few(&sixteen, multipliers + start * OP_MULTIPLIER_BYTES, scalars + start);
    }
}

OP_CALLED void OP_KERNEL(add)(const op_add_sizes *sizes, uint8_t *out, const uint8_t *in) {
    const size_t width = sizes->width;
    if (width < 16) {
        for (size_t i = 0; i < width; i++)
            out[i] ^= in[i];
        return;
    }
    const half last = load_half(out + width - 16) ^ load_half(in + width - 16);
    for (size_t i = 0; i + 16 < width; i += 16)
        store_half(out + i, load_half(out + i) ^ load_half(in + i));
    store_half(out + width - 16, last);
}
