// Dequant shifts each lane's code to the bottom, and vpermilps picks its scaled value: no mask, no
// conversion, no multiply.
#include "q2_0/avx2_steps.h"

static void dequant(const void *blocks, float *y, int64_t n) {
    const Block *x = blocks;
    for (const Block *end = x + n / 64; x < end; x++) {
        const __m256 scaled = scaled_codes(x->d);
        PB_UNROLL
        for (int j = 0; j < 8; j++, y += 8) {
#define SHIFT(lane) (j % 2 * 16 + 2 * (lane))
            const __m256i codes = _mm256_srlv_epi32(repeat_4(x->qs + j / 2 * 4), DWORDS(SHIFT));
            _mm256_storeu_ps(y, _mm256_permutevar_ps(scaled, codes));
        }
    }
}
PB_EXPORT(dequant);
EXPORT_DOT_AND_GEMV();
