// The dot product of one row as stored, for the formats whose activations are q8_K. Their gemv
// takes one row at a time too: four rows of 256-weight blocks would not fit the registers.
#pragma once

#include "common/neon.h"
#include "q8_K/block.h"

typedef struct {
    size_t block_bytes; // of a block of 256 weights
    int sum_factor;     // a power of two, which the loop divides out exactly
    // Lanes that add up to sum_factor times the dot product of the block and y.
    int32x4_t (*block_dot)(const void *block, const block_q8_K *y);
    float (*scale_of)(const void *block); // or NULL, if the block ends with its fp16 scale
    // Or NULL. Lanes that add up to the scaled minimums times y's integers, which are subtracted.
    float32x4_t (*minimums_dot)(const void *block, const block_q8_K *y);
} neon_q8_K_steps;

// Where each half of a block has 32 bytes of four 2-bit fields, the 16 bytes from byte m on meet
// these activations in run k of that half.
PB_INLINE int8x16_t activations_of_run(const block_q8_K *y, int m, int k) {
    return vld1q_s8(y->qs + m / 32 * 128 + 32 * k + m % 32);
}

// Where each code is its weight plus 1, a dot product of codes is too large by the sum of these.
PB_INLINE int16x8_t bias_of_codes(const block_q8_K *y) {
    return vld1q_s16(y->sums) + vld1q_s16(y->sums + 8);
}

PB_INLINE float neon_q8_K_dot(const neon_q8_K_steps *steps, int64_t n, const char *x,
                              const block_q8_K *y) {
    float32x4_t total = vdupq_n_f32(0);
    for (size_t blocks = (size_t)n / 256; blocks; blocks--, x += steps->block_bytes, y++) {
        const float d = steps->scale_of
                            ? steps->scale_of(x)
                            : float_from_half(*(const uint16_t *)(x + steps->block_bytes - 2));
        const float32x4_t sums = vcvtq_f32_s32(steps->block_dot(x, y));
        total = vfmaq_n_f32(total, sums, d * y->d);
        if (steps->minimums_dot)
            total = vfmsq_n_f32(total, steps->minimums_dot(x, y), (float)steps->sum_factor * y->d);
    }
    return vaddvq_f32(total) * (1.0f / (float)steps->sum_factor);
}
