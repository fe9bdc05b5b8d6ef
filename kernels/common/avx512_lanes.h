// The 512-bit vectors of common/lanes.h, for the avx512 and avx512bw tiers.
#pragma once

#include "common/avx512.h"

typedef __m512i ints;
typedef __m512 floats;
enum { LANES = 16 };

PB_INLINE ints load_ints(const void *from) {
    return _mm512_loadu_si512(from);
}

PB_INLINE ints repeat_int(int32_t value) {
    return _mm512_set1_epi32(value);
}

PB_INLINE ints add_ints(ints a, ints b) {
    return _mm512_add_epi32(a, b);
}

PB_INLINE ints shift_down(ints a, int bits) {
    return _mm512_srai_epi32(a, (unsigned char)bits);
}

PB_INLINE ints add_word_products(ints sums, ints a, ints b) {
    return _mm512_add_epi16(sums, _mm512_maddubs_epi16(a, b));
}

PB_INLINE ints widen_word_sums(ints sums) {
    return _mm512_madd_epi16(sums, _mm512_set1_epi16(1));
}

PB_INLINE floats load_half_floats(const void *from) {
    return _mm512_cvtph_ps(_mm256_loadu_si256(from));
}

PB_INLINE floats add_scaled(floats total, ints sums, floats scales) {
    return _mm512_fmadd_ps(_mm512_cvtepi32_ps(sums), scales, total);
}

PB_INLINE float sum_of_lanes(floats total) {
    return _mm512_reduce_add_ps(total);
}

PB_INLINE floats repeat_last(__m128 four) {
    return _mm512_permutexvar_ps(_mm512_set1_epi32(3), _mm512_castps128_ps512(four));
}

PB_INLINE ints extend_with_zeros(__m256i half) {
    return _mm512_zextsi256_si512(half);
}

PB_INLINE ints repeat_table(const void *sixteen) {
    return repeat_16_bytes(sixteen);
}

PB_INLINE ints shuffle_bytes(ints table, ints indices) {
    return _mm512_shuffle_epi8(table, indices);
}

PB_INLINE ints word_products(ints a, ints b) {
    return _mm512_maddubs_epi16(a, b);
}

PB_INLINE ints word_pair_products(ints a, ints b) {
    return _mm512_madd_epi16(a, b);
}

PB_INLINE ints widen_bytes(const void *from) {
    return _mm512_cvtepu8_epi32(_mm_loadu_si128(from));
}

PB_INLINE floats floats_of(ints integers) {
    return _mm512_cvtepi32_ps(integers);
}

PB_INLINE floats multiply_add(floats a, floats b, floats addend) {
    return _mm512_fmadd_ps(a, b, addend);
}

PB_INLINE floats repeat_float(float value) {
    return _mm512_set1_ps(value);
}

PB_INLINE void store_floats(float *to, floats values) {
    _mm512_storeu_ps(to, values);
}
