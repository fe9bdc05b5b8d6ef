// dequant for blocks of 32 weights that decode to signed bytes.
#pragma once

#include "common/neon.h"

typedef struct {
    size_t block_bytes;                       // of a block
    int value_factor;                         // a power of two, which the loop divides out exactly
    int8x16x2_t (*values)(const void *block); // value_factor times the 32 integers, in order
    float (*scale_of)(const void *block);
} neon_dequant_steps;

PB_INLINE void neon_dequant(const neon_dequant_steps *steps, const char *restrict blocks,
                            float *restrict y, int64_t n) {
    for (int64_t i = 0; i < n / 32; i++, y += 32) {
        const char *x = blocks + (size_t)i * steps->block_bytes;
        const float d = steps->scale_of(x) * (1.0f / (float)steps->value_factor);
        const int8x16x2_t values = steps->values(x);
        store_scaled(y, values.val[0], d);
        store_scaled(y + 16, values.val[1], d);
    }
}
