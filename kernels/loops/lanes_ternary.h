// The two ends of a step of loops/lanes_rows.h for ternary weights: one block of 256 codes, each
// its weight plus 1, against one q8_K block.
#pragma once

#include "loops/lanes_rows.h"
#include "q8_K/block.h"

enum { TERNARY_BLOCK_VECTORS = 256 / sizeof(ints) };

// The values come in order. The lanes of `start` add up to minus their sum, which cancels the bias.
PB_INLINE void load_ternary_activations(LanesActivations *loaded, const void *block, int n) {
    (void)n;
    const block_q8_K *y = block;
    const __m256i sums = _mm256_loadu_si256((const void *)y->sums);
    loaded->start = extend_with_zeros(_mm256_madd_epi16(sums, _mm256_set1_epi16(-1)));
    loaded->scale = y->d;
    PB_UNROLL
    for (int v = 0; v < TERNARY_BLOCK_VECTORS; v++)
        loaded->values[v] = load_ints(y->qs + 4 * LANES * v);
}

// The product of both scales, in every lane. A block's scale is its last two bytes: converting the
// last eight straight from memory saves a shuffle, and the three other results go unused.
PB_INLINE floats ternary_block_scale(const void *block_end, const LanesActivations *y) {
    const __m128 last = _mm_cvtph_ps(_mm_loadl_epi64((const void *)((const char *)block_end - 8)));
    return repeat_last(last * _mm_set1_ps(y->scale));
}
