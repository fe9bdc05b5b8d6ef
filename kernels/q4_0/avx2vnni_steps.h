// q4_0's step on 256-bit lanes: two blocks, one to each half of a vector, so that they share one
// conversion and one multiply-add. 8 times the activations' sum comes off each integer sum first.
#pragma once

#include "common/avx2vnni_lanes.h"
#include "q4_0/block.h"
#include "q8_0/avx512_activations.h"

typedef block_q4 Block;
enum { BLOCK_WEIGHTS = 32, STEP_WEIGHTS = 64, BIAS = 8 };

typedef struct {
    __m256i low, high, start;
    __m256 scales;
} Activations;

// 16 bytes of each block of a step; zeros in place of a second block that the row lacks.
PB_INLINE __m256i load_pair(const void *first, size_t block_bytes, int n) {
    if (n < STEP_WEIGHTS)
        return _mm256_zextsi128_si256(_mm_loadu_si128(first));
    return _mm256_loadu2_m128i((const void *)((const char *)first + block_bytes), first);
}

// Blocks of both kinds open with their scale. A lone block's stands in for the missing one.
PB_INLINE __m256 load_scales(const void *first, size_t block_bytes, int n) {
    const char *second = (const char *)first + (n < STEP_WEIGHTS ? 0 : block_bytes);
    const __m128i pair =
        _mm_blend_epi32(_mm_loadu_si128(first), _mm_broadcastd_epi32(_mm_loadu_si32(second)), 2);
    const __m128i spread = _mm_setr_epi16(0x100, 0x100, 0x100, 0x100, 0x504, 0x504, 0x504, 0x504);
    return _mm256_cvtph_ps(_mm_shuffle_epi8(pair, spread));
}

PB_INLINE Activations load_activations(const block_q8_0 *y, int n) {
    const __m256i zero = _mm256_setzero_si256(), bias = _mm256_set1_epi8(BIAS);
    const __m256i low = load_pair(y->qs, sizeof *y, n), high = load_pair(y->qs + 16, sizeof *y, n);
    const __m256i excess = add_products(add_products(zero, bias, low), bias, high);
    return (Activations){low, high, _mm256_sub_epi32(zero, excess), load_scales(y, sizeof *y, n)};
}

PB_INLINE __m256 add_step(__m256 total, const block_q4 *x, const Activations *y, int n) {
    const __m256i bytes = load_pair(x->qs, sizeof *x, n);
    const __m256i low_sums = add_products(y->start, field(bytes, 0, 4), y->low);
    return add_scaled(total, add_products(low_sums, field(bytes, 4, 4), y->high),
                      load_scales(x, sizeof *x, n) * y->scales);
}

#include "common/avx512_rows.h"
