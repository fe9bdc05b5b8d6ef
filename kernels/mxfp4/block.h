#pragma once

#include <stdint.h>
#include <string.h>

// 32 weights. Their scale is 2^(e - 128).
typedef struct {
    uint8_t e;
    uint8_t qs[16];
} block_mxfp4;

// A nibble is a float with a sign, two bits of exponent and one of mantissa. Doubled, it is whole.
static const int8_t mxfp4_values[16] = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};

// The two smallest scales are subnormal floats.
static inline float mxfp4_scale(uint8_t e) {
    const uint32_t bits = e < 2 ? 0x00200000u << e : (e - 1u) << 23;
    float scale;
    memcpy(&scale, &bits, sizeof scale);
    return scale;
}

static inline float mxfp4_block_scale(const void *block) {
    return mxfp4_scale(((const block_mxfp4 *)block)->e);
}
