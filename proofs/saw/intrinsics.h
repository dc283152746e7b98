/* Comes before each source file when it is compiled for SAW. SAW knows LLVM's own vector
 * instructions but none of x86's, so each of those becomes a call, for which intrinsics.saw assumes
 * the model in Intrinsics.cry. An intrinsic that is missing here stops the proof with its name. */
#ifdef __AVX2__
#include <immintrin.h>

#define MODEL __attribute__((const, nothrow)) __m256i
MODEL model_shuffle_epi8(__m256i table, __m256i index);
MODEL model_slli_epi16(__m256i x, int count);
MODEL model_srli_epi16(__m256i x, int count);
MODEL model_srlv_epi32(__m256i x, __m256i counts);
MODEL model_adds_epu8(__m256i a, __m256i b);
MODEL model_permutevar8x32_epi32(__m256i x, __m256i index);
MODEL model_gf2p8affine_epi64_epi8(__m256i x, __m256i matrices, int constant);
MODEL model_gf2p8affineinv_epi64_epi8(__m256i x, __m256i matrices, int constant);
#undef MODEL

#undef _mm256_gf2p8affine_epi64_epi8
#undef _mm256_gf2p8affineinv_epi64_epi8
#define _mm256_shuffle_epi8 model_shuffle_epi8
#define _mm256_slli_epi16 model_slli_epi16
#define _mm256_srli_epi16 model_srli_epi16
#define _mm256_srlv_epi32 model_srlv_epi32
#define _mm256_adds_epu8 model_adds_epu8
#define _mm256_permutevar8x32_epi32 model_permutevar8x32_epi32
#define _mm256_gf2p8affine_epi64_epi8 model_gf2p8affine_epi64_epi8
#define _mm256_gf2p8affineinv_epi64_epi8 model_gf2p8affineinv_epi64_epi8

#ifdef __AVX512F__
#include "wide_intrinsics.h"
#endif

/* A hint reads nothing and may point past a buffer, but SAW rejects even making such an address. */
#define __builtin_prefetch(address) ((void)0)

/* SAW cannot read assembly. The one statement in the leaves is empty, and only picks a register. */
#define __asm__(...)
#endif

/* The only pragmas ask to unroll loops. SAW runs a loop faster than it reads eight copies of it. */
#pragma clang diagnostic ignored "-Wbuiltin-macro-redefined"
#define _Pragma(text)
