// Dequant shifts each lane's bit up to the sign, and flips -d with it.
#include "q1_0/avx2_steps.h"

static void dequant(const void *blocks, float *y, int64_t n) {
    const Block *x = blocks;
    const __m256 sign = _mm256_set1_ps(-0.0f);
    for (const Block *end = x + n / 128; x < end; x++) {
        const __m256 minus_d = _mm256_xor_ps(repeat_half(x->d), sign);
        PB_UNROLL
        for (int j = 0; j < 16; j++, y += 8) {
#define SHIFT(lane) (31 - j % 4 * 8 - (lane))
            const __m256i bits = _mm256_sllv_epi32(repeat_4(x->qs + j / 4 * 4), DWORDS(SHIFT));
            _mm256_storeu_ps(
                y, _mm256_xor_ps(minus_d, _mm256_and_ps(_mm256_castsi256_ps(bits), sign)));
        }
    }
}
PB_EXPORT(dequant);
EXPORT_DOT_AND_GEMV();
