// q8_0 as activations, in any lanes.
#pragma once

#include "common/scalar.h"
#include "q8_0/block.h"

#include <immintrin.h>

typedef block_q8_0 ActivationBlock;
enum { ACTIVATION_WEIGHTS = 32 };

// vpsadbw sums unsigned bytes, so each goes in with 128 added.
PB_INLINE int activation_sum(const block_q8_0 *y) {
    const __m256i raised = _mm256_loadu_si256((const void *)y->qs) ^ _mm256_set1_epi8(-128);
    const __m256i four = _mm256_sad_epu8(raised, _mm256_setzero_si256());
    const __m128i two = _mm256_castsi256_si128(four) + _mm256_extracti128_si256(four, 1);
    return (int)(two[0] + two[1]) - 32 * 128;
}

PB_INLINE float activation_scale(const block_q8_0 *y) {
    return float_from_half(y->d);
}
