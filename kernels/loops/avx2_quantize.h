// The AVX2 quantise loop, and the rounding and packing that its steps share. A horizontal maximum
// and a division for each block would be most of the work, so a batch of eight blocks shares them,
// a block to a lane.
#pragma once

#include "common/avx2.h"

typedef struct {
    // A block has 32, 64, 128 or 256 weights.
    int block_weights;
    int64_t block_bytes;
    // Whether `largest`, below, is the first value of the largest magnitude, or only that
    // magnitude.
    bool keep_sign;
    // Stores the scales of `count` blocks (at most eight), each from its lane of `largest`, and
    // returns what to multiply each block's values by.
    __m256 (*choose_scales)(__m256 largest, void *blocks, int64_t count);
    // Writes the rest of one block. Every lane of `multiplier` holds that block's.
    void (*encode_block)(const float *x, __m256 multiplier, void *block);
} Avx2QuantizeSteps;

enum { SCALE_BATCH = 8 };

PB_INLINE __m256 reciprocals_or_zero(__m256 numerator, __m256 values) {
    return _mm256_and_ps(_mm256_div_ps(numerator, values),
                         _mm256_cmp_ps(values, _mm256_setzero_ps(), _CMP_NEQ_OQ));
}

// Four vectors packed to bytes, in the order that in-lane packs leave them.
PB_INLINE __m256i bytes_dealt(const __m256i dwords[4]) {
    return _mm256_packs_epi16(_mm256_packs_epi32(dwords[0], dwords[1]),
                              _mm256_packs_epi32(dwords[2], dwords[3]));
}

// Puts such bytes back in the order of the values that they came from.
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

// For formats whose scale is an fp16, `offset` bytes into a block, and whose multiplier is its
// reciprocal.
PB_INLINE __m256 store_half_scales(__m256 scales, uint8_t *blocks, int64_t count,
                                   size_t block_bytes, size_t offset) {
    uint16_t halves[SCALE_BATCH];
    _mm_storeu_si128((void *)halves, _mm256_cvtps_ph(scales, _MM_FROUND_TO_NEAREST_INT));
    __asm__("" : "+m"(halves)); // This forces scalar moves, not vector extracts.
    PB_UNROLL
    for (int i = 0; i < SCALE_BATCH; i++)
        if (i < count)
            memcpy(blocks + block_bytes * (size_t)i + offset, &halves[i], sizeof halves[i]);
    return reciprocals_or_zero(_mm256_set1_ps(1), scales);
}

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
PB_INLINE __m256 first_of_largest(const float *x, int block_weights, __m256i above, __m256i below) {
    const __m256i magnitude = signed_maximum(above, below);
    const __m256i nonzero = _mm256_cmpgt_epi32(magnitude, _mm256_setzero_si256());
    const __m256i sign =
        _mm256_slli_epi32(_mm256_and_si256(_mm256_cmpgt_epi32(below, above), nonzero), 31);
    const __m256 largest = _mm256_castsi256_ps(_mm256_or_si256(magnitude, sign));
    unsigned tied = (unsigned)_mm256_movemask_ps(
        _mm256_castsi256_ps(_mm256_and_si256(_mm256_cmpeq_epi32(above, below), nonzero)));
    if (__builtin_expect(!tied, 1))
        return largest;
    float values[SCALE_BATCH];
    _mm256_storeu_ps(values, largest);
    for (; tied; tied &= tied - 1) {
        const int block = __builtin_ctz(tied);
        const float *first = x + block_weights * block;
        while (__builtin_fabsf(*first) < values[block])
            first++;
        values[block] = *first;
    }
    return _mm256_loadu_ps(values);
}

// The largest value of each of up to eight blocks, a block to a lane.
PB_INLINE __m256 largest_of_blocks(const Avx2QuantizeSteps *steps, const float *x, int64_t blocks) {
    const int weights = steps->block_weights;
    const __m256i sign = _mm256_set1_epi32(INT32_MIN);
    __m256i highest[SCALE_BATCH] = {0}, lowest[SCALE_BATCH] = {0};
    PB_UNROLL
    for (int b = 0; b < SCALE_BATCH; b++) {
        if (b >= blocks)
            continue;
        highest[b] = lowest[b] = load_32(x + weights * b);
        // The bound is a constant so that clang can unroll the loop before it knows the steps.
        PB_UNROLL
        for (int i = 8; i < PB_MAX_BLOCK_WEIGHTS; i += 8) {
            if (i >= weights)
                continue;
            __m256i values = load_32(x + weights * b + i);
            PIN(values);
            highest[b] = signed_maximum(highest[b], values);
            lowest[b] = unsigned_maximum(lowest[b], values);
            PIN(highest[b]);
            PIN(lowest[b]);
        }
        if (!steps->keep_sign)
            highest[b] = signed_maximum(highest[b], _mm256_xor_si256(lowest[b], sign));
    }
    const __m256i above = combine_each(highest, signed_maximum);
    if (!steps->keep_sign)
        return _mm256_castsi256_ps(above);
    const __m256i below = _mm256_xor_si256(combine_each(lowest, unsigned_maximum), sign);
    return first_of_largest(x, weights, above, below);
}

PB_INLINE void choose_batch_scales(const Avx2QuantizeSteps *steps, const float *x, void *y,
                                   int64_t blocks, float *multipliers) {
    _mm256_store_ps(multipliers,
                    steps->choose_scales(largest_of_blocks(steps, x, blocks), y, blocks));
}

// Several batches' scales are found before any codes, so that nothing waits for a division.
PB_INLINE void quantize_by_batches(const Avx2QuantizeSteps *steps, const float *x, uint8_t *y,
                                   int64_t n) {
    enum { CHUNK_WEIGHTS = 1024, FEWEST_BLOCK_WEIGHTS = 32 };
    const int64_t weights = steps->block_weights, bytes = steps->block_bytes;
    const int64_t chunk = weights < 256 ? CHUNK_WEIGHTS / weights : SCALE_BATCH;
    _Alignas(32) float multipliers[CHUNK_WEIGHTS / FEWEST_BLOCK_WEIGHTS];
    for (int64_t left = n / weights; left > 0; left -= chunk) {
        const int64_t count = left < chunk ? left : chunk;
        int64_t ready = 0;
        for (; ready + SCALE_BATCH <= count; ready += SCALE_BATCH)
            choose_batch_scales(steps, x + weights * ready, y + bytes * ready, SCALE_BATCH,
                                multipliers + ready);
        if (ready < count)
            choose_batch_scales(steps, x + weights * ready, y + bytes * ready, count - ready,
                                multipliers + ready);
#pragma GCC unroll 2
        for (int64_t i = 0; i < count; i++, x += weights, y += bytes) {
            prefetch_ahead(x + chunk * weights, (size_t)weights * sizeof *x);
            steps->encode_block(x, _mm256_broadcast_ss(multipliers + i), y);
        }
    }
}
