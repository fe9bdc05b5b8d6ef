// Helpers that AVX-512 quantisers share.
#pragma once

#include "common/avx512.h"

// A quantiser reads each value twice: to find its block's scale, and to round it. The second read
// fetches the line that lies this far ahead, which spreads the fetches evenly. A prefetch cannot
// fault.
enum { AVX512_QUANTIZE_AHEAD = 8192 };

PB_INLINE __m512 load_fetching_ahead(const float *x) {
    __builtin_prefetch((const void *)((uintptr_t)x + AVX512_QUANTIZE_AHEAD));
    return _mm512_loadu_ps(x);
}

// round(x r), halves away from zero. The conversion rounds halves to even, so set the product's
// lowest bit first. A half has it clear, and moves outward; the float just inside a half has it
// set, and stays.
PB_INLINE __m512i round_scaled(const float *x, __m512 r) {
    return _mm512_cvtps_epi32((__m512)((u32x16)(load_fetching_ahead(x) * r) | 1));
}

// The even (0) or odd (1) lanes of a, then those of b.
PB_INLINE __m512i alternate_lanes(__m512i a, __m512i b, int odd) {
#define LANE(i) (2 * (i) + odd)
    return _mm512_permutex2var_epi32(a, DWORDS(LANE), b);
#undef LANE
}

// The bits of a magnitude, which order as it does.
PB_INLINE __m512i load_magnitudes(const float *x) {
    return _mm512_loadu_si512(x) & _mm512_set1_epi32(0x7fffffff);
}

PB_INLINE __m512i largest_in_each_lane(const float *x, int count) {
    __m512i largest = load_magnitudes(x);
    PB_UNROLL
    for (int i = 16; i < PB_MAX_BLOCK_WEIGHTS; i += 16)
        if (i < count)
            largest = _mm512_max_epi32(largest, load_magnitudes(x + i));
    return largest;
}

PB_INLINE float largest_of_256(const float *x) {
    return float_from_bits((uint32_t)_mm512_reduce_max_epi32(largest_in_each_lane(x, 256)));
}

// Adding 2^13 times a value's power of two, and taking it off again, rounds to the precision of a
// half, ties to even. That leaves vcvtps2ph nothing to round, so these kernels can also be verified
// under Bochs 2.7, where it breaks ties away from zero.
PB_INLINE __m256i halves_from_floats(__m512 values) {
    const u32x16 sign = (u32x16)values & 0x80000000;
    const __m512 power =
        _mm512_max_ps((__m512)((u32x16)values & 0x7f800000), _mm512_set1_ps(0x1p-14f));
    const __m512 shifter = (__m512)((u32x16)(power * 0x1p13f) | sign);
    const __m512 rounded = (__m512)((u32x16)(values + shifter - shifter) | sign);
    return _mm512_maskz_cvtps_ph(0xffff, rounded, _MM_FROUND_TO_NEAREST_INT);
}

PB_INLINE uint16_t lone_half_from_float(float value) {
    return (uint16_t)_mm256_cvtsi256_si32(halves_from_floats(_mm512_set1_ps(value)));
}

// Four vectors of small integers as bytes. Dword 4 q + v holds quarter q of vector v.
PB_INLINE __m512i narrow_to_bytes(const __m512i v[4]) {
    return _mm512_packs_epi16(_mm512_packs_epi32(v[0], v[1]), _mm512_packs_epi32(v[2], v[3]));
}

// Which of those dwords comes i-th in order.
#define NARROWED_DWORD(i) ((i) % 4 * 4 + (i) / 4 % 4)

// sums + place x digits, for digits that fit a signed word.
PB_INLINE __m512i add_digits(__m512i sums, __m512i digits, int place) {
    return _mm512_dpwssd_epi32(sums, digits, _mm512_set1_epi32(place));
}

PB_INLINE void store_low_bytes(void *to, __m512i dwords) {
#define LOW_BYTE(i) (4 * (i) % 64)
    _mm_storeu_si128(to, _mm512_castsi512_si128(_mm512_permutexvar_epi8(BYTES(LOW_BYTE), dwords)));
#undef LOW_BYTE
}
