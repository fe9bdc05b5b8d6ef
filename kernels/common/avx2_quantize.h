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

// Floats of one sign order as their bits do, and an integer maximum takes one cycle on any port. As
// signed integers the largest is the highest value; as unsigned ones, the lowest, if any is
// negative.
PB_INLINE __m256i signed_maximum(__m256i a, __m256i b) {
    return _mm256_max_epi32(a, b);
}

PB_INLINE __m256i unsigned_maximum(__m256i a, __m256i b) {
    return _mm256_max_epu32(a, b);
}

// `above` and `below` are the bits of the largest magnitude on each side, or negative if it is
// empty. Only where a block holds its largest magnitude with both signs does the order matter.
PB_INLINE __m256 first_of_largest(const float *x, __m256i above, __m256i below) {
    const __m256i magnitude = signed_maximum(above, below);
    const __m256i nonzero = _mm256_cmpgt_epi32(magnitude, _mm256_setzero_si256());
    const __m256i sign =
        _mm256_slli_epi32(_mm256_and_si256(_mm256_cmpgt_epi32(below, above), nonzero), 31);
    const __m256 largest = _mm256_castsi256_ps(_mm256_or_si256(magnitude, sign));
    unsigned tied = (unsigned)_mm256_movemask_ps(
        _mm256_castsi256_ps(_mm256_and_si256(_mm256_cmpeq_epi32(above, below), nonzero)));
    if (__builtin_expect(!tied, 1))
        return largest;
    float values[BATCH];
    _mm256_storeu_ps(values, largest);
    for (; tied; tied &= tied - 1) {
        const int block = __builtin_ctz(tied);
        const float *first = x + BLOCK_WEIGHTS * block;
        while (__builtin_fabsf(*first) < values[block])
            first++;
        values[block] = *first;
    }
    return _mm256_loadu_ps(values);
}

PB_INLINE __m256 largest_of_blocks(const float *x, int64_t blocks) {
    const __m256i sign = _mm256_set1_epi32(INT32_MIN);
    __m256i highest[BATCH] = {0}, lowest[BATCH] = {0};
    PB_UNROLL
    for (int b = 0; b < BATCH; b++) {
        if (b >= blocks)
            continue;
        highest[b] = lowest[b] = load_32(x + BLOCK_WEIGHTS * b);
        PB_UNROLL
        for (int i = 8; i < BLOCK_WEIGHTS; i += 8) {
            __m256i values = load_32(x + BLOCK_WEIGHTS * b + i);
            PIN(values);
            highest[b] = signed_maximum(highest[b], values);
            lowest[b] = unsigned_maximum(lowest[b], values);
            PIN(highest[b]);
            PIN(lowest[b]);
        }
        if (!KEEP_SIGN)
            highest[b] = signed_maximum(highest[b], _mm256_xor_si256(lowest[b], sign));
    }
    const __m256i above = combine_each(highest, signed_maximum);
    return KEEP_SIGN ? first_of_largest(
                           x, above, _mm256_xor_si256(combine_each(lowest, unsigned_maximum), sign))
                     : _mm256_castsi256_ps(above);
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
    __asm__("" : "+m"(halves)); // scalar moves, not vector extracts
    PB_UNROLL
    for (int i = 0; i < BATCH; i++)
        if (i < blocks)
            memcpy(&y[i].d, &halves[i], sizeof halves[i]);
    return reciprocals_or_zero(_mm256_set1_ps(1), scales);
}

PB_INLINE void prepare_batch(const float *x, Block *y, int64_t blocks, float *multipliers) {
    _mm256_store_ps(multipliers, choose_scales(largest_of_blocks(x, blocks), y, blocks));
}

// Several batches' scales are found before any codes, so that nothing waits for a division.
static void quantize(const float *x, void *out, int64_t n) {
    enum { CHUNK = BLOCK_WEIGHTS < 256 ? 1024 / BLOCK_WEIGHTS : BATCH };
    _Alignas(32) float multipliers[CHUNK];
    Block *y = out;
    for (int64_t left = n / BLOCK_WEIGHTS; left > 0; left -= CHUNK) {
        const int64_t count = left < CHUNK ? left : CHUNK;
        int64_t ready = 0;
        for (; ready + BATCH <= count; ready += BATCH)
            prepare_batch(x + BLOCK_WEIGHTS * ready, y + ready, BATCH, multipliers + ready);
        if (ready < count)
            prepare_batch(x + BLOCK_WEIGHTS * ready, y + ready, count - ready, multipliers + ready);
#pragma GCC unroll 2
        for (int64_t i = 0; i < count; i++, x += BLOCK_WEIGHTS, y++) {
            prefetch_ahead(x + CHUNK * BLOCK_WEIGHTS, BLOCK_WEIGHTS * sizeof *x);
            encode_block(x, _mm256_broadcast_ss(multipliers + i), y);
        }
    }
}
PB_EXPORT(quantize);
