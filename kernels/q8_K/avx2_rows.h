// The AVX2 dot and gemv of the formats whose activations are q8_K, on rows as they are stored.
//
// The including file defines Block and code_products(block, activations): 16 words that sum to the
// dot product of the codes. A code is its weight plus 1, so the stored sums are what to subtract.
#pragma once

#include "common/avx2.h"
#include "q8_K/block.h"

PB_INLINE __m256 add_block(__m256 sum, const Block *x, const block_q8_K *y) {
    const __m256i words = _mm256_sub_epi16(code_products(x, y->qs), load_32(y->sums));
    const __m256 scale = _mm256_mul_ps(repeat_half(x->d), _mm256_set1_ps(y->d));
    return _mm256_fmadd_ps(_mm256_cvtepi32_ps(sum_word_pairs(words)), scale, sum);
}

PB_INLINE float row_dot(int64_t n, const Block *x, const block_q8_K *y) {
    __m256 sum = _mm256_setzero_ps();
    for (const Block *end = x + (n >> 8); x < end; x++, y++)
        sum = add_block(sum, x, y);
    return sum_lanes(sum);
}

// Half of the activations' loads cross a cache line, so two rows share each.
PB_INLINE void gemv_as_stored(int64_t n, int64_t rows, float *s, const Block *x,
                              const block_q8_K *y) {
    const int64_t blocks = n >> 8;
    for (; rows >= 2; rows -= 2, x += 2 * blocks) {
        __m256 first = _mm256_setzero_ps(), second = _mm256_setzero_ps();
        for (int64_t i = 0; i < blocks; i++) {
            prefetch_ahead(x + 2 * (blocks + i), 2 * 64);
            first = add_block(first, x + i, y + i);
            second = add_block(second, x + blocks + i, y + i);
        }
        *s++ = sum_lanes(first);
        *s++ = sum_lanes(second);
    }
    if (rows)
        *s = row_dot(n, x, y);
}

#define EXPORT_DOT_AND_GEMV()                                                                      \
    PB_EXPORT_DOT(row_dot);                                                                        \
    PB_EXPORT_GEMV(gemv_as_stored)
