// bit_cast. Dequant is in avx2_steps.h. Dot has signed weights and signed activations, but
// vpmaddubsw wants one side unsigned, so the signs move to the activations; 128 x 127 x 2 just
// escapes saturation.
#include "q4_0/block.h"
#include "q4_cast/avx2_steps.h"

typedef block_q4 Block;

PB_INLINE void widen(const Block *x, __m256i dwords[4]) {
    widen_signed_nibbles(repeat_16(x->qs), dwords);
}

#include "q8_0/avx2_dequant.h"

enum { PIECES = 1, CODE_BIAS = 0, CODE_FACTOR = 16, EIGHT_WORDS_FIT = 0 };

PB_INLINE __m256i code_products(const Block *x, int piece, __m256i activations) {
    (void)piece;
    const __m256i values =
        mask_bytes(_mm256_sllv_epi64(repeat_16(x->qs), _mm256_setr_epi64x(4, 4, 0, 0)), 0xf0);
    return _mm256_maddubs_epi16(_mm256_abs_epi8(values), _mm256_sign_epi8(activations, values));
}

#include "q8_0/avx2_rows.h"

EXPORT_DOT_AND_GEMV();
