/* What the scheme code of Circulant UOV shares. docs/formats.md defines the bytes. */
#ifndef OILPROOF_CIRCULANT_FORMAT_H
#define OILPROOF_CIRCULANT_FORMAT_H

#include "circulant/gf31.h"
#include "limits.inc"
#include "schemes/symmetric.h"

/* Every back end but the portable one shares the kernels of AVX2, on a CPU that has it. */
static inline const op_gf31_kernels *op_gf31(const op_work *work) {
#ifdef __x86_64__
    if (work->backend != OILPROOF_PORTABLE && oilproof_has_backend(OILPROOF_AVX2))
        return &oilproof_avx2_gf31_kernels;
#endif
    (void)work;
    return &oilproof_portable_gf31_kernels;
}

/* The sizes of a set: v + o = n variables, and m of the o equations are public. */
typedef struct {
    size_t v, o, n, m;
} op_gf31_shape;

static inline op_gf31_shape op_gf31_shape_of(const op_set *set) {
    const size_t v = set->sizes.vinegar, o = set->sizes.oil1;
    return (op_gf31_shape){v, o, v + o, o - set->minus};
}

static inline size_t op_gf31_packed(size_t count) { return (5 * count + 7) / 8; }

/* Pack: five bits for each of `count` elements from 0 to 30, and zeros to the end of a byte. */
void op_gf31_encode(uint8_t *out, const uint8_t *elements, size_t count);

/* The reverse. Returns 0 unless `in` is what op_gf31_encode writes for some elements. */
int op_gf31_decode(const op_work *work, uint8_t *elements, const uint8_t *in, size_t count);

/* Sample: `count` uniform elements from the running hash, followed by `suffix`. */
void op_gf31_sample(op_work *work, uint8_t *elements, size_t count, const uint8_t *suffix,
                    size_t suffix_length);

void op_circulant_keygen(op_work *work, uint8_t *pk, uint8_t *sk);

/* A signer with an unpacked key. `attempt` is one try, and has the form of the kernel `sign`. */
typedef struct {
    op_gf31_shape shape;
    const uint8_t *seed, *key;
    op_gf31_sign *attempt;
    size_t scratch;
} op_gf31_signer;

/* Draws a salt, hashes, and tries one vinegar after another. */
void op_gf31_run(op_work *work, uint8_t *signature, const oilproof_message *message,
                 const op_gf31_signer *signer);

op_gf31_signer op_circulant_signer(const op_work *work, const uint8_t *seed, const uint8_t *key);

#endif
