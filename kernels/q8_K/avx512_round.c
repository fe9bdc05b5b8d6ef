// Sixteen blocks share one reduction and two divisions. The conversion rounds halves to even, as
// this format does. The sums of 16 come from the narrowed bytes: vpdpbusd adds each four, and two
// rounds of pairing add the rest.
#include "loops/avx512_batches.h"
#include "q8_K/block.h"

PB_INLINE __m512i add_neighbours(__m512i a, __m512i b) {
    return _mm512_add_epi32(alternate_lanes(a, b, 0), alternate_lanes(a, b, 1));
}

// Stores 64 activations, and returns the sum of each four.
PB_INLINE __m512i quantize_64(const float *x, float r, int8_t *qs) {
    __m512i values[4];
    PB_UNROLL
    for (int v = 0; v < 4; v++)
        values[v] = _mm512_cvtps_epi32(load_fetching_ahead(x + 16 * v) * r);
    const __m512i bytes = _mm512_permutexvar_epi32(DWORDS(NARROWED_DWORD), narrow_to_bytes(values));
    _mm512_storeu_si512(qs, bytes);
    return _mm512_dpbusd_epi32(_mm512_setzero_si512(), _mm512_set1_epi8(1), bytes);
}

PB_INLINE __m512 quotients_or_zero(float numerator, __m512 values) {
    return _mm512_maskz_div_ps(_mm512_cmpneq_ps_mask(values, _mm512_setzero_ps()),
                               _mm512_set1_ps(numerator), values);
}

PB_INLINE void quantize_batch(const float *x, void *out, int blocks) {
    block_q8_K *y = out;
    float multipliers[AVX512_BATCH], scales[AVX512_BATCH];
    const __m512 multiplier = quotients_or_zero(-127, first_of_largest_of_batch(x, 256, blocks));
    _mm512_storeu_ps(multipliers, multiplier);
    _mm512_storeu_ps(scales, quotients_or_zero(1, multiplier));
    for (int b = 0; b < blocks; b++, x += 256, y++) {
        const float r = multipliers[b];
        y->d = scales[b];
        __m512i fours[4];
        PB_UNROLL
        for (int v = 0; v < 4; v++)
            fours[v] = quantize_64(x + 64 * v, r, y->qs + 64 * v);
        const __m512i sums =
            add_neighbours(add_neighbours(fours[0], fours[1]), add_neighbours(fours[2], fours[3]));
        _mm256_storeu_si256((void *)y->sums, _mm512_cvtepi32_epi16(sums));
    }
}

static void quantize(const float *x, void *y, int64_t n) {
    quantize_batches(quantize_batch, 256, sizeof(block_q8_K), x, y, n);
}
PB_EXPORT(quantize);
