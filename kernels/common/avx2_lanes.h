// The 256-bit vectors of common/lanes.h, for the avx2 and avx2vnni tiers.
#pragma once

#include "common/scalar.h"

#include <immintrin.h>

typedef __m256i ints;
typedef __m256 floats;
enum { LANES = 8 };

PB_INLINE ints load_ints(const void *from) {
    return _mm256_loadu_si256(from);
}

PB_INLINE ints repeat_int(int32_t value) {
    return _mm256_set1_epi32(value);
}

PB_INLINE ints add_ints(ints a, ints b) {
    return _mm256_add_epi32(a, b);
}

PB_INLINE ints shift_down(ints a, int bits) {
    return _mm256_srai_epi32(a, bits);
}

PB_INLINE ints add_word_products(ints sums, ints a, ints b) {
    return _mm256_add_epi16(sums, _mm256_maddubs_epi16(a, b));
}

PB_INLINE ints widen_word_sums(ints sums) {
    return _mm256_madd_epi16(sums, _mm256_set1_epi16(1));
}

PB_INLINE floats load_half_floats(const void *from) {
    return _mm256_cvtph_ps(_mm_loadu_si128(from));
}

PB_INLINE floats add_scaled(floats total, ints sums, floats scales) {
    return _mm256_fmadd_ps(_mm256_cvtepi32_ps(sums), scales, total);
}

PB_INLINE float sum_of_lanes(floats total) {
    const __m128 four = _mm256_castps256_ps128(total) + _mm256_extractf128_ps(total, 1);
    const __m128 two = four + _mm_movehl_ps(four, four);
    return two[0] + two[1];
}

PB_INLINE floats repeat_last(__m128 four) {
    return _mm256_permutevar8x32_ps(_mm256_castps128_ps256(four), _mm256_set1_epi32(3));
}

PB_INLINE ints extend_with_zeros(__m256i whole) {
    return whole;
}
