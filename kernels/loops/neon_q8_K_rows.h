// The dot product of one row as stored, for the formats whose activations are q8_K. Their gemv
// takes one row at a time too: four rows of 256-weight blocks would not fit the registers.
#pragma once

#include "common/neon.h"
#include "q8_K/block.h"

typedef struct {
    size_t block_bytes; // of a block of 256 weights, which ends with its fp16 scale
    int sum_factor;     // a power of two, which the loop divides out exactly
    // Lanes that add up to sum_factor times the dot product of the block and y.
    int32x4_t (*block_dot)(const void *block, const block_q8_K *y);
} neon_q8_K_steps;

PB_INLINE float neon_q8_K_dot(const neon_q8_K_steps *steps, int64_t n, const char *x,
                              const block_q8_K *y) {
    float32x4_t total = vdupq_n_f32(0);
    for (size_t blocks = (size_t)n / 256; blocks; blocks--, x += steps->block_bytes, y++) {
        const float d = float_from_half(*(const uint16_t *)(x + steps->block_bytes - 2));
        const float32x4_t sums = vcvtq_f32_s32(steps->block_dot(x, y));
        total = vfmaq_n_f32(total, sums, d * y->d);
    }
    return vaddvq_f32(total) * (1.0f / (float)steps->sum_factor);
}
