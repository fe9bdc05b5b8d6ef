// Dequant widens eight bytes once, and for each field shifts it to the bottom, where vpermilps
// picks its scaled value: no mask, no conversion, no multiply.
#include "tq2_0/avx2_steps.h"

// Shifts compete with vpermilps for ports on AMD, so the multiplier does some of them.
PB_INLINE __m256i shift_down(__m256i bytes, int field) {
    if (field % 2)
        return _mm256_mulhi_epu16(bytes, _mm256_set1_epi16((short)(65536 >> 2 * field)));
    return field ? _mm256_srli_epi32(bytes, 2 * field) : bytes;
}

static void dequant(const void *blocks, float *y, int64_t n) {
    const Block *x = blocks;
    for (const Block *end = x + n / 256; x < end; x++) {
        const __m256 scaled = scaled_codes(x->d);
        PB_UNROLL
        for (int half = 0; half < 2; half++) {
            __m256i bytes[4];
            PB_UNROLL
            for (int j = 0; j < 4; j++)
                bytes[j] = widen_8(x->qs + 32 * half + 8 * j);
            PB_UNROLL
            for (int j = 0; j < 16; j++, y += 8)
                _mm256_storeu_ps(y, _mm256_permutevar_ps(scaled, shift_down(bytes[j % 4], j / 4)));
        }
    }
}
PB_EXPORT(dequant);
EXPORT_DOT_AND_GEMV();
