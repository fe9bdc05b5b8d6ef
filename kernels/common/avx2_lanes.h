// The 256-bit vectors of common/lanes.h, for the avx2 and avx2vnni tiers.
#pragma once

#include "common/avx2.h"
#include "common/scalar.h"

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
    return sum_lanes(total);
}

PB_INLINE floats repeat_last(__m128 four) {
    return _mm256_permutevar8x32_ps(_mm256_castps128_ps256(four), _mm256_set1_epi32(3));
}

PB_INLINE ints extend_with_zeros(__m256i whole) {
    return whole;
}

PB_INLINE ints repeat_table(const void *sixteen) {
    return repeat_16(sixteen);
}

PB_INLINE ints shuffle_bytes(ints table, ints indices) {
    return _mm256_shuffle_epi8(table, indices);
}

PB_INLINE ints word_products(ints a, ints b) {
    return _mm256_maddubs_epi16(a, b);
}

PB_INLINE ints word_pair_products(ints a, ints b) {
    return _mm256_madd_epi16(a, b);
}

PB_INLINE ints widen_bytes(const void *from) {
    return _mm256_cvtepu8_epi32(_mm_loadl_epi64(from));
}

PB_INLINE floats floats_of(ints integers) {
    return _mm256_cvtepi32_ps(integers);
}

PB_INLINE floats multiply_add(floats a, floats b, floats addend) {
    return _mm256_fmadd_ps(a, b, addend);
}

PB_INLINE floats repeat_float(float value) {
    return _mm256_set1_ps(value);
}

PB_INLINE void store_floats(float *to, floats values) {
    _mm256_storeu_ps(to, values);
}
