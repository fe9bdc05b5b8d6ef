// Sixteen blocks share one reduction and one division. The sign of each scale is that of the first
// value to reach the largest magnitude, which a comparison mask finds. The multiply and the add
// stay apart, as in the reference.
#include "loops/avx512_batches.h"
#include "q4_0/block.h"

PB_INLINE __m512i nibbles(const float *x, float r) {
    const __m512i codes = _mm512_cvttps_epi32(_mm512_loadu_ps(x) * r + 8.5f);
    return _mm512_min_epi32(codes, _mm512_set1_epi32(15));
}

// The first of 32 values with this magnitude, which there must be; +0 for either zero.
PB_INLINE float first_with_magnitude(const float *x, float magnitude) {
    const __m512i wanted = (__m512i)_mm512_set1_ps(magnitude);
    const __mmask32 found =
        _mm512_kunpackw(_mm512_cmpeq_epi32_mask(load_magnitudes(x + 16), wanted),
                        _mm512_cmpeq_epi32_mask(load_magnitudes(x), wanted));
    return x[__builtin_ctz(found)] + 0.0f;
}

PB_INLINE void quantize_batch(const float *x, void *out, int blocks) {
    block_q4 *y = out;
    float largest[AVX512_BATCH];
    _mm512_storeu_ps(largest, largest_of_batch(x, 32, blocks));
    __asm__("" : "+m"(largest), "+r"(x)); // loading both again is cheaper than keeping them
    for (int b = 0; b < blocks; b++)
        largest[b] = first_with_magnitude(x + 32 * b, largest[b]);
    BatchScales scales;
    set_batch_scales(&scales, _mm512_loadu_ps(largest) * -0.125f);
    for (int b = 0; b < blocks; b++, x += 32) {
        const float r = scales.reciprocals[b];
        y[b].d = scales.halves[b];
        store_low_bytes(y[b].qs, add_digits(nibbles(x, r), nibbles(x + 16, r), 16));
    }
}

static void quantize(const float *x, void *y, int64_t n) {
    quantize_batches(quantize_batch, 32, sizeof(block_q4), x, y, n);
}
PB_EXPORT(quantize);
