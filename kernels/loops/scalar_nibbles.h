// The scalar dequant and dot for blocks of 32 nibbles, which differ only in how they read a nibble
// and a scale. A block ends with 16 bytes: byte j holds weight j in its low nibble, and weight
// j + 16 in its high one.
#pragma once

#include "common/scalar.h"
#include "q8_0/block.h"

typedef struct {
    int block_bytes;
    float (*scale_of)(const void *block);
    // The integer in a byte's low nibble, and that in its high one, each times `factor`.
    int8_t (*low_value)(uint8_t byte);
    int8_t (*high_value)(uint8_t byte);
    // A power of two, so that dividing by it is exact.
    int factor;
} ScalarNibbleSteps;

PB_INLINE void dequant_by_nibbles(const ScalarNibbleSteps *steps, const uint8_t *x, float *y,
                                  int64_t n) {
    for (int64_t i = 0; i < n / 32; i++, x += steps->block_bytes, y += 32) {
        const uint8_t *qs = x + steps->block_bytes - 16;
        const float d = steps->scale_of(x) * (1.0f / (float)steps->factor);
        PB_KEEP_LOOP
        for (int j = 0; j < 16; j++) {
            y[j] = (float)steps->low_value(qs[j]) * d;
            y[j + 16] = (float)steps->high_value(qs[j]) * d;
        }
    }
}

PB_INLINE float dot_by_nibbles(const ScalarNibbleSteps *steps, int64_t n, const uint8_t *x,
                               const block_q8_0 *y) {
    float total = 0;
    for (int64_t i = 0; i < n / 32; i++, x += steps->block_bytes) {
        const uint8_t *qs = x + steps->block_bytes - 16;
        int sum = 0;
        PB_KEEP_LOOP
        for (int j = 0; j < 16; j++)
            sum +=
                steps->low_value(qs[j]) * y[i].qs[j] + steps->high_value(qs[j]) * y[i].qs[j + 16];
        total += (float)sum * (steps->scale_of(x) * float_from_half(y[i].d));
    }
    return total * (1.0f / (float)steps->factor);
}
