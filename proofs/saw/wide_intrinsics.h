/* Models in C of the intrinsics of AVX-512 that SAW cannot run. SAW runs these in their place, so
 * they are assumptions like those of intrinsics.saw, and tests/saw holds each against the CPU. */
#define WIDE_MODEL static inline __attribute__((always_inline))

typedef union {
    __m512i whole;
    __m256i halves[2];
    unsigned long long words[8];
    unsigned char bytes[64];
} wide_parts;

/* A byte that the mask leaves out is neither read nor written. */
WIDE_MODEL __m512i wide_maskz_loadu_epi8(unsigned long long mask, const void *at) {
    wide_parts x;
    for (int k = 0; k < 64; k++)
        x.bytes[k] = mask >> k & 1 ? ((const unsigned char *)at)[k] : 0;
    return x.whole;
}

WIDE_MODEL void wide_mask_storeu_epi8(void *at, __mmask64 mask, __m512i x) {
    const wide_parts given = {x};
    for (int k = 0; k < 64; k++)
        if (mask >> k & 1)
            ((unsigned char *)at)[k] = given.bytes[k];
}

WIDE_MODEL __m512i wide_permutexvar_epi64(__m512i index, __m512i x) {
    const wide_parts places = {index}, given = {x};
    wide_parts out;
    for (int k = 0; k < 8; k++)
        out.words[k] = given.words[places.words[k] % 8];
    return out.whole;
}

#define wide_gf2p8affine_epi64_epi8(x, matrices, constant)                                 \
    ({                                                                                     \
        const wide_parts a = {x}, b = {matrices};                                          \
        (wide_parts){                                                                      \
            .halves = {_mm256_gf2p8affine_epi64_epi8(a.halves[0], b.halves[0], constant),  \
                       _mm256_gf2p8affine_epi64_epi8(a.halves[1], b.halves[1], constant)}} \
            .whole;                                                                        \
    })

#undef _mm512_gf2p8affine_epi64_epi8
#define _mm_maskz_loadu_epi8(mask, at) \
    _mm512_castsi512_si128(wide_maskz_loadu_epi8((__mmask16)(mask), at))
#define _mm512_maskz_loadu_epi8 wide_maskz_loadu_epi8
#define _mm512_mask_storeu_epi8 wide_mask_storeu_epi8
#define _mm512_permutexvar_epi64 wide_permutexvar_epi64
#define _mm512_gf2p8affine_epi64_epi8 wide_gf2p8affine_epi64_epi8
