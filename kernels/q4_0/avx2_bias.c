// Bias-subtract. Dequant gets all 32 nibbles into one vector first, so that one subtraction serves
// the block. Dot does not subtract from the nibbles at all: see avx2_steps.h.
#include "q4_0/avx2_steps.h"

enum { WIDEN_FACTOR = 1 << 24 };

PB_INLINE void widen(const Block *x, __m256i dwords[4]) {
    const __m256i dealt = _mm256_castps_si256(_mm256_permutevar_ps(
        _mm256_castsi256_ps(repeat_16(x->qs)), _mm256_setr_epi32(0, 2, 0, 2, 1, 3, 1, 3)));
    const __m256i nibbles =
        mask_bytes(_mm256_srlv_epi64(dealt, _mm256_setr_epi64x(0, 4, 0, 4)), 0x0f);
    const __m256i values = _mm256_sub_epi8(nibbles, _mm256_set1_epi8(8));
    PB_UNROLL
    for (int j = 0; j < 4; j++)
        dwords[j] = quarter_as_top_bytes(values, j);
}

#include "q8_0/avx2_dequant.h"

PB_EXPORT_DOT(row_dot);
PB_EXPORT_GEMV(gemv_as_stored);
