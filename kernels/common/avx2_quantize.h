// The AVX2 quantise loop. A horizontal maximum and a division for each block would be most of the
// work, so eight blocks share them, a block to a lane.
//
// The including file defines Block, BLOCK_WEIGHTS, KEEP_SIGN (of the largest value), and these two.
#pragma once

#include "common/avx2.h"

// Stores each block's scale, from its largest value, and returns what to multiply its values by.
PB_INLINE __m256 choose_scales(__m256 largest, Block *y, int64_t blocks);
PB_INLINE void encode_block(const float *x, __m256 multiplier, Block *y);

enum { BATCH = 8 };

// Lane j of the result is the maximum of vectors[j].
PB_INLINE __m256 maximum_of_each(const __m256 vectors[BATCH]) {
    __m256 pairs[4], fours[2];
    PB_UNROLL
    for (int i = 0; i < 4; i++)
        pairs[i] = _mm256_max_ps(_mm256_unpacklo_ps(vectors[2 * i], vectors[2 * i + 1]),
                                 _mm256_unpackhi_ps(vectors[2 * i], vectors[2 * i + 1]));
    PB_UNROLL
    for (int i = 0; i < 2; i++)
        fours[i] = _mm256_max_ps(_mm256_shuffle_ps(pairs[2 * i], pairs[2 * i + 1], 0x44),
                                 _mm256_shuffle_ps(pairs[2 * i], pairs[2 * i + 1], 0xee));
    return _mm256_max_ps(_mm256_blend_ps(fours[0], fours[1], 0xf0),
                         _mm256_permute2f128_ps(fours[0], fours[1], 0x21));
}

// Magnitudes order as their bits do, and an integer maximum takes one cycle.
PB_INLINE __m256 largest_magnitudes(const float *x) {
    __m256i largest = _mm256_castps_si256(magnitudes_of(_mm256_loadu_ps(x)));
    PB_UNROLL
    for (int i = 8; i < BLOCK_WEIGHTS; i += 8) {
        largest =
            _mm256_max_epi32(largest, _mm256_castps_si256(magnitudes_of(_mm256_loadu_ps(x + i))));
        PIN(largest);
    }
    return _mm256_castsi256_ps(largest);
}

// The highest values, and minus the lowest.
PB_INLINE void extremes(const float *x, __m256 *above, __m256 *below) {
    __m256 highest = _mm256_loadu_ps(x), lowest = highest;
    PB_UNROLL
    for (int i = 8; i < BLOCK_WEIGHTS; i += 8) {
        highest = _mm256_max_ps(highest, _mm256_loadu_ps(x + i));
        lowest = _mm256_min_ps(lowest, _mm256_loadu_ps(x + i));
    }
    *above = highest;
    *below = _mm256_sub_ps(_mm256_setzero_ps(), lowest);
}

// Only where a block holds its largest magnitude with both signs does the order matter.
PB_INLINE __m256 first_of_largest(const float *x, __m256 above, __m256 below) {
    const __m256 zero = _mm256_setzero_ps();
    const __m256 largest =
        _mm256_add_ps(zero, _mm256_blendv_ps(above, _mm256_sub_ps(zero, below),
                                             _mm256_cmp_ps(below, above, _CMP_GT_OQ)));
    unsigned tied = (unsigned)_mm256_movemask_ps(_mm256_and_ps(
        _mm256_cmp_ps(above, below, _CMP_EQ_OQ), _mm256_cmp_ps(above, zero, _CMP_GT_OQ)));
    if (__builtin_expect(!tied, 1))
        return largest;
    float values[BATCH];
    _mm256_storeu_ps(values, largest);
    for (; tied; tied &= tied - 1) {
        const int block = __builtin_ctz(tied);
        const float *first = x + BLOCK_WEIGHTS * block;
        while (__builtin_fabsf(*first) != values[block])
            first++;
        values[block] = *first;
    }
    return _mm256_loadu_ps(values);
}

PB_INLINE __m256 largest_of_blocks(const float *x, int64_t blocks) {
    __m256 above[BATCH] = {0}, below[BATCH] = {0};
    PB_UNROLL
    for (int i = 0; i < BATCH; i++) {
        if (i < blocks && KEEP_SIGN)
            extremes(x + BLOCK_WEIGHTS * i, &above[i], &below[i]);
        else if (i < blocks)
            above[i] = largest_magnitudes(x + BLOCK_WEIGHTS * i);
    }
    return KEEP_SIGN ? first_of_largest(x, maximum_of_each(above), maximum_of_each(below))
                     : maximum_of_each(above);
}

PB_INLINE __m256 reciprocals_or_zero(__m256 numerator, __m256 values) {
    return _mm256_and_ps(_mm256_div_ps(numerator, values),
                         _mm256_cmp_ps(values, _mm256_setzero_ps(), _CMP_NEQ_OQ));
}

// Four vectors packed to bytes, in the order that in-lane packs leave them.
PB_INLINE __m256i bytes_dealt(const __m256i dwords[4]) {
    return _mm256_packs_epi16(_mm256_packs_epi32(dwords[0], dwords[1]),
                              _mm256_packs_epi32(dwords[2], dwords[3]));
}

PB_INLINE __m256i undeal(__m256i bytes) {
    return _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

// round(x r), halves away from zero. A half below 2^22 ends in a 0 bit, so setting the last bit
// moves it just past the tie, and cannot move any other value onto or over one.
PB_INLINE __m256i rounded(const float *x, __m256 multiplier) {
    const __m256 scaled = _mm256_mul_ps(_mm256_loadu_ps(x), multiplier);
    return _mm256_cvtps_epi32(_mm256_or_ps(scaled, _mm256_castsi256_ps(_mm256_set1_epi32(1))));
}

PB_INLINE __m256i rounded_32_dealt(const float *x, __m256 multiplier) {
    const __m256i dwords[4] = {rounded(x, multiplier), rounded(x + 8, multiplier),
                               rounded(x + 16, multiplier), rounded(x + 24, multiplier)};
    return bytes_dealt(dwords);
}

// For formats whose scale is an fp16 and whose multiplier is its reciprocal.
PB_INLINE __m256 store_half_scales(__m256 scales, Block *y, int64_t blocks) {
    uint16_t halves[BATCH];
    _mm_storeu_si128((void *)halves, _mm256_cvtps_ph(scales, _MM_FROUND_TO_NEAREST_INT));
    for (int64_t i = 0; i < blocks; i++)
        memcpy(&y[i].d, &halves[i], sizeof halves[i]);
    return reciprocals_or_zero(_mm256_set1_ps(1), scales);
}

// Each batch's scales are found a batch early, so that its codes need not wait for the division.
static void quantize(const float *x, void *out, int64_t n) {
    Block *y = out;
    float multipliers[BATCH];
    for (int64_t left = n / BLOCK_WEIGHTS, ready = 0; left > 0;) {
        const int64_t next = left - ready < BATCH ? left - ready : BATCH;
        const __m256 upcoming =
            choose_scales(largest_of_blocks(x + BLOCK_WEIGHTS * ready, next), y + ready, next);
        for (int64_t i = 0; i < ready; i++, x += BLOCK_WEIGHTS, y++) {
            prefetch_ahead(x + 2 * BATCH * BLOCK_WEIGHTS, BLOCK_WEIGHTS * sizeof *x);
            encode_block(x, _mm256_set1_ps(multipliers[i]), y);
        }
        _mm256_storeu_ps(multipliers, upcoming);
        left -= ready;
        ready = next;
    }
}
PB_EXPORT(quantize);
