/* What the leaves on 512-bit vectors share. Their multipliers are those of the gfni back end. */
#ifndef OILPROOF_WIDE_H
#define OILPROOF_WIDE_H

#include "avx2/vector.h"

typedef __m512i wide;

INLINE wide load_wide(const uint8_t *at) { return _mm512_loadu_si512(at); }
INLINE void store_wide(uint8_t *at, wide x) { _mm512_storeu_si512(at, x); }
INLINE vector narrowed(wide x) { return _mm512_castsi512_si256(x); }

INLINE wide load_wide_multiplier(const uint8_t *at) {
    wide m = _mm512_broadcastq_epi64(_mm_loadl_epi64((const __m128i_u *)at));
    IN_A_REGISTER(m);
    return m;
}

/* Each eight bytes of x meet their own matrix. */
INLINE wide times_wide(wide matrices, wide x) {
    return _mm512_gf2p8affine_epi64_epi8(x, matrices, 0);
}

#endif
