// The conversion rounds halves to even, as this format does. The sums of 16 come from the narrowed
// bytes: vpdpbusd adds each four, and two rounds of pairing add the rest.
#include "common/avx512_quantize.h"
#include "q8_K/block.h"

PB_INLINE __m512i add_neighbours(__m512i a, __m512i b) {
    return _mm512_add_epi32(alternate_lanes(a, b, 0), alternate_lanes(a, b, 1));
}

// The first value with this magnitude, which there must be. Where it lies is anyone's guess, so the
// search runs to the end, backward, and never branches.
PB_INLINE float first_with_magnitude(const float *x, float magnitude) {
    const __m512i wanted = (__m512i)_mm512_set1_ps(magnitude);
    __m512i positions = _mm512_set1_epi32(256);
    PB_UNROLL
    for (int first = 240; first >= 0; first -= 16) {
#define POSITION(i) (first + (i))
        const __mmask16 found = _mm512_cmpeq_epi32_mask(load_magnitudes(x + first), wanted);
        positions = _mm512_mask_mov_epi32(positions, found, DWORDS(POSITION));
    }
    return x[_mm512_reduce_min_epi32(positions)];
}

// Stores 64 activations, and returns the sum of each four.
PB_INLINE __m512i quantize_64(const float *x, float r, int8_t *qs) {
    __m512i values[4];
    PB_UNROLL
    for (int v = 0; v < 4; v++)
        values[v] = _mm512_cvtps_epi32(_mm512_loadu_ps(x + 16 * v) * r);
    const __m512i bytes = _mm512_permutexvar_epi32(DWORDS(NARROWED_DWORD), narrow_to_bytes(values));
    _mm512_storeu_si512(qs, bytes);
    return _mm512_dpbusd_epi32(_mm512_setzero_si512(), _mm512_set1_epi8(1), bytes);
}

static void quantize(const float *restrict x, void *restrict blocks, int64_t n) {
    for (block_q8_K *y = blocks; n > 0; n -= 256, x += 256, y++) {
        const float largest = first_with_magnitude(x, largest_of_256(x));
        const float r = largest == 0 ? 0 : -127 / largest;
        y->d = reciprocal_or_zero(r);
        __m512i fours[4];
        PB_UNROLL
        for (int v = 0; v < 4; v++)
            fours[v] = quantize_64(x + 64 * v, r, y->qs + 64 * v);
        const __m512i sums =
            add_neighbours(add_neighbours(fours[0], fours[1]), add_neighbours(fours[2], fours[3]));
        _mm256_storeu_si256((void *)y->sums, _mm512_cvtepi32_epi16(sums));
    }
}
PB_EXPORT(quantize);
