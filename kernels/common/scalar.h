// Steps that scalar kernels share.
#pragma once

#include "common/export.h"

#include <math.h>
#include <string.h>

PB_INLINE float float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

PB_INLINE uint32_t bits_of_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

#if defined(__F16C__)
#include <immintrin.h>

PB_INLINE float float_from_half(uint16_t half) {
    return _cvtsh_ss(half);
}

PB_INLINE uint16_t half_from_float(float value) {
    return (uint16_t)_mm_cvtsi128_si32(_mm_cvtps_ph(_mm_set_ss(value), _MM_FROUND_TO_NEAREST_INT));
}
#elif defined(__aarch64__)
PB_INLINE float float_from_half(uint16_t half) {
    __fp16 value;
    memcpy(&value, &half, sizeof value);
    return value;
}

PB_INLINE uint16_t half_from_float(float value) {
    const __fp16 rounded = (__fp16)value;
    uint16_t half;
    memcpy(&half, &rounded, sizeof half);
    return half;
}
#else
// A finite half, moved to the top of a float's fields, is its value over 2^112, subnormal or not.
PB_INLINE float float_from_half(uint16_t half) {
    return float_from_bits((uint32_t)(int16_t)half << 13 & 0x8fffe000) * 0x1p112f;
}

// Adding 2^13 times the value's power of two leaves the rounded significand in the low bits.
PB_INLINE uint16_t half_from_float(float value) {
    const uint32_t bits = bits_of_float(value), smallest_normal = 113 << 23;
    const uint32_t own_power = bits & 0x7f800000;
    const uint32_t power = own_power > smallest_normal ? own_power : smallest_normal;
    const uint32_t sum = bits_of_float(fabsf(value) + float_from_bits(power + (13 << 23)));
    return (uint16_t)((bits >> 16 & 0x8000) | (((power - smallest_normal) >> 13) + (sum & 0xfff)));
}
#endif

// The scale of a block that starts with an fp16 one.
PB_INLINE float leading_scale(const void *block) {
    return float_from_half(*(const uint16_t *)block);
}

// Magnitudes order as their bits do, and an integer maximum has a third of a float one's latency.
PB_INLINE float largest_magnitude(const float *x, int count) {
    uint32_t largest = 0;
    for (int i = 0; i < count; i++) {
        const uint32_t magnitude = bits_of_float(x[i]) & 0x7fffffff;
        largest = magnitude > largest ? magnitude : largest;
    }
    return float_from_bits(largest);
}

// +0 for a block of zeros, whatever their signs. The key orders by magnitude, then by being early,
// and carries the sign along, so that no branch depends on the values.
PB_INLINE float first_of_largest_magnitude(const float *x, int count) {
    uint64_t best = 0;
    for (int i = 0; i < count; i++) {
        const uint64_t bits = bits_of_float(x[i]);
        const uint64_t key = bits << 33 | (uint64_t)(count - i) << 1 | bits >> 31;
        best = key > best ? key : best;
    }
    return float_from_bits((uint32_t)(best >> 33 | best << 31)) + 0.0f;
}

PB_INLINE float reciprocal_or_zero(float scale) {
    return scale == 0 ? 0 : 1 / scale;
}

// round(scaled) + 1, halves away from zero, for |scaled| < 1.5.
PB_INLINE unsigned ternary_code(float scaled) {
    return (unsigned)(scaled > -0.5f) + (unsigned)(scaled >= 0.5f);
}

// The 2-bit codes of four weights that lie `stride` apart, the first in the lowest bits.
PB_INLINE uint8_t four_ternary_codes(const float *x, int stride, float reciprocal) {
    unsigned byte = 0;
    for (int k = 3; k >= 0; k--)
        byte = 4 * byte + ternary_code(x[stride * k] * reciprocal);
    return (uint8_t)byte;
}

// A short loop must stay a loop for the vectoriser to take it; without one, unrolled is faster.
#ifdef PB_AUTO
#define PB_KEEP_LOOP _Pragma("GCC unroll 1")
#else
#define PB_KEEP_LOOP PB_UNROLL
#endif
