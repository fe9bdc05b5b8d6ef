// The loop of quantisers whose blocks are small. It takes 16 blocks at a time, so that they share
// one reduction and one division.
#pragma once

#include "common/avx512_quantize.h"

// Blocks whose scales are found together, one to a lane.
enum { AVX512_BATCH = 16 };

// Lane b is the largest magnitude of block b. Each round halves both the vectors and the lanes that
// a block takes up: three instructions a block, where reducing one alone takes eight.
PB_INLINE __m512 largest_of_batch(const float *x, int block_weights, int blocks) {
    __m512i v[AVX512_BATCH];
    PB_UNROLL
    for (int b = 0; b < AVX512_BATCH; b++)
        v[b] = b < blocks ? largest_in_each_lane(x + b * block_weights, block_weights)
                          : _mm512_setzero_si512();
    PB_UNROLL
    for (int round = 1; round <= 4; round++) {
        PB_UNROLL
        for (int i = 0; i < AVX512_BATCH / 2; i++)
            if (i < AVX512_BATCH >> round)
                v[i] = _mm512_max_epi32(alternate_lanes(v[2 * i], v[2 * i + 1], 0),
                                        alternate_lanes(v[2 * i], v[2 * i + 1], 1));
    }
    return (__m512)v[0];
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
