// The AVX2 dot and gemv of the formats whose activations are q8_K, on rows as they are stored.
// Blocks have 256 weights. A code is its weight plus 1, so the activations' stored sums are what to
// subtract.
#pragma once

#include "common/avx2.h"
#include "q8_K/block.h"

typedef struct {
    // A block's size, and where in it the fp16 scale is.
    int64_t block_bytes, scale_offset;
    // Returns 16 words that sum to the dot product of a block's codes with 256 activations.
    __m256i (*code_products)(const void *block, const int8_t *activations);
} Avx2WholeBlockSteps;

PB_INLINE __m256 add_whole_block(const Avx2WholeBlockSteps *steps, __m256 sum, const uint8_t *x,
                                 const block_q8_K *y) {
    const __m256i words = _mm256_sub_epi16(steps->code_products(x, y->qs), load_32(y->sums));
    const __m256 scale =
        _mm256_mul_ps(repeat_half(half_at(x + steps->scale_offset)), _mm256_set1_ps(y->d));
    return _mm256_fmadd_ps(_mm256_cvtepi32_ps(sum_word_pairs(words)), scale, sum);
}

PB_INLINE float dot_by_whole_blocks(const Avx2WholeBlockSteps *steps, int64_t n, const uint8_t *x,
                                    const block_q8_K *y) {
    const int64_t bytes = steps->block_bytes;
    __m256 sum = _mm256_setzero_ps();
    for (const uint8_t *end = x + (n >> 8) * bytes; x < end; x += bytes, y++)
        sum = add_whole_block(steps, sum, x, y);
    return sum_lanes(sum);
}

// Half of the activations' loads cross a cache line, so two rows share each.
PB_INLINE void gemv_by_whole_blocks(const Avx2WholeBlockSteps *steps, int64_t n, int64_t rows,
                                    float *s, const uint8_t *x, const block_q8_K *y) {
    const int64_t blocks = n >> 8, bytes = steps->block_bytes;
    for (; rows >= 2; rows -= 2, x += 2 * blocks * bytes) {
        __m256 first = _mm256_setzero_ps(), second = _mm256_setzero_ps();
        for (int64_t i = 0; i < blocks; i++) {
            prefetch_ahead(x + 2 * (blocks + i) * bytes, 2 * 64);
            first = add_whole_block(steps, first, x + i * bytes, y + i);
            second = add_whole_block(steps, second, x + (blocks + i) * bytes, y + i);
        }
        *s++ = sum_lanes(first);
        *s++ = sum_lanes(second);
    }
    if (rows)
        *s = dot_by_whole_blocks(steps, n, x, y);
}
