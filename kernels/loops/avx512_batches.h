// The loop of quantisers that take 16 blocks at a time, so that they share
// one reduction and one division.
#pragma once

#include "common/avx512_quantize.h"

// Blocks whose scales are found together, one to a lane.
enum { AVX512_BATCH = 16 };

PB_INLINE __m512i signed_maximums(__m512i a, __m512i b) {
    return _mm512_max_epi32(a, b);
}

PB_INLINE __m512i unsigned_maximums(__m512i a, __m512i b) {
    return _mm512_max_epu32(a, b);
}

// Lane b combines all of v[b]. Each round halves both the vectors and the lanes that a block takes
// up: three instructions a block, where reducing one alone takes eight.
PB_INLINE __m512i combine_batch(__m512i v[AVX512_BATCH], __m512i (*combine)(__m512i, __m512i)) {
    PB_UNROLL
    for (int round = 1; round <= 4; round++) {
        PB_UNROLL
        for (int i = 0; i < AVX512_BATCH / 2; i++)
            if (i < AVX512_BATCH >> round)
                v[i] = combine(alternate_lanes(v[2 * i], v[2 * i + 1], 0),
                               alternate_lanes(v[2 * i], v[2 * i + 1], 1));
    }
    return v[0];
}

// Lane b is the largest magnitude of block b.
PB_INLINE __m512 largest_of_batch(const float *x, int block_weights, int blocks) {
    __m512i v[AVX512_BATCH];
    PB_UNROLL
    for (int b = 0; b < AVX512_BATCH; b++)
        v[b] = b < blocks ? largest_in_each_lane(x + b * block_weights, block_weights)
                          : _mm512_setzero_si512();
    return (__m512)combine_batch(v, signed_maximums);
}

// The first value with this magnitude, which there must be.
PB_INLINE float first_with_magnitude(const float *x, float magnitude) {
    __mmask16 found;
    while (
        !(found = _mm512_cmpeq_epi32_mask(load_magnitudes(x), (__m512i)_mm512_set1_ps(magnitude))))
        x += 16;
    return x[__builtin_ctz(found)];
}

// Lane b is the first value of block b to reach its largest magnitude; +0 for either zero.
//
// Floats of one sign order as their bits do. As signed integers, the largest is the highest value.
// As unsigned ones it is the lowest, if any is negative. Only where the two are as large does their
// order matter, and that is rare.
PB_INLINE __m512 first_of_largest_of_batch(const float *x, int block_weights, int blocks) {
    __m512i highest[AVX512_BATCH] = {0}, lowest[AVX512_BATCH] = {0};
    PB_UNROLL
    for (int b = 0; b < AVX512_BATCH; b++) {
        if (b >= blocks)
            continue;
        highest[b] = lowest[b] = _mm512_loadu_si512(x + b * block_weights);
        for (int i = 16; i < block_weights; i += 16) {
            __m512i values = _mm512_loadu_si512(x + b * block_weights + i);
            __asm__("" : "+v"(values)); // one load, not two
            highest[b] = signed_maximums(highest[b], values);
            lowest[b] = unsigned_maximums(lowest[b], values);
        }
    }
    const __m512i sign = _mm512_set1_epi32(INT32_MIN),
                  above = combine_batch(highest, signed_maximums);
    const __m512i below = combine_batch(lowest, unsigned_maximums) ^ sign,
                  magnitude = signed_maximums(above, below);
    const __mmask16 nonzero = _mm512_test_epi32_mask(magnitude, magnitude);
    __m512 largest = (__m512)_mm512_mask_or_epi32(
        magnitude, _mm512_mask_cmpgt_epi32_mask(nonzero, below, above), magnitude, sign);
    for (unsigned tied = _mm512_mask_cmpeq_epi32_mask(nonzero, above, below);
         __builtin_expect(tied, 0); tied &= tied - 1) {
        const int b = __builtin_ctz(tied);
        const float first = first_with_magnitude(x + b * block_weights, ((__m512)magnitude)[b]);
        largest = _mm512_mask_mov_ps(largest, (__mmask16)(1 << b), _mm512_set1_ps(first));
    }
    return largest;
}

// Each block's scale as it is stored, and its reciprocal, which is 0 for a scale of 0.
typedef struct {
    float reciprocals[AVX512_BATCH];
    uint16_t halves[AVX512_BATCH];
} BatchScales;

PB_INLINE void set_batch_scales(BatchScales *scales, __m512 d) {
    const __mmask16 nonzero = _mm512_cmpneq_ps_mask(d, _mm512_setzero_ps());
    _mm512_storeu_ps(scales->reciprocals, _mm512_maskz_div_ps(nonzero, _mm512_set1_ps(1), d));
    _mm256_storeu_si256((void *)scales->halves, halves_from_floats(d));
    __asm__("" : "+m"(*scales)); // a load broadcasts for free; an extraction does not
}

// Quantises `blocks` blocks, which is AVX512_BATCH except at the end of a row.
typedef void avx512_batch_step(const float *x, void *y, int blocks);

PB_INLINE void quantize_batches(avx512_batch_step *step, int block_weights, size_t block_bytes,
                                const float *x, char *y, int64_t n) {
    int64_t blocks = n / block_weights;
    for (; blocks >= AVX512_BATCH;
         blocks -= AVX512_BATCH, x += AVX512_BATCH * block_weights, y += AVX512_BATCH * block_bytes)
        step(x, y, AVX512_BATCH);
    if (blocks)
        step(x, y, (int)blocks);
}
