// Steps that NEON quantisers share. Each does the reference's own f32 operations, four at a time.
#pragma once

#include "common/neon.h"

typedef struct {
    float32x4_t lowest, highest;
} extremes;

// Of each lane. Pairs first, so that the chains are a quarter as long as the block.
PB_INLINE extremes extremes_of_16(const float *x) {
    const float32x4_t a = vld1q_f32(x), b = vld1q_f32(x + 4), c = vld1q_f32(x + 8),
                      d = vld1q_f32(x + 12);
    return (extremes){vminq_f32(vminq_f32(a, b), vminq_f32(c, d)),
                      vmaxq_f32(vmaxq_f32(a, b), vmaxq_f32(c, d))};
}

PB_INLINE extremes extremes_of(const float *x, int count) {
    extremes all = extremes_of_16(x);
#pragma GCC unroll 3
    for (int i = 16; i < count; i += 16) {
        const extremes next = extremes_of_16(x + i);
        all = (extremes){vminq_f32(all.lowest, next.lowest), vmaxq_f32(all.highest, next.highest)};
    }
    return all;
}

// fmax prefers +0 to -0, so a block of zeros gives +0.
PB_INLINE float peak_magnitude(const float *x, int count) {
    const extremes lanes = extremes_of(x, count);
    return vmaxvq_f32(vmaxq_f32(-lanes.lowest, lanes.highest));
}

// The first value of largest magnitude. Order matters only if it occurs with both signs.
PB_INLINE float first_peak(const float *x, int count) {
    const extremes lanes = extremes_of(x, count);
    const float lowest = vminvq_f32(lanes.lowest), highest = vmaxvq_f32(lanes.highest);
    const float balance = lowest + highest;
    // The sign is a coin toss, so it is copied and not branched on.
    if (__builtin_expect(balance != 0, 1))
        return copysignf(fmaxf(-lowest, highest), balance);
    while (fabsf(*x) != highest)
        x++;
    return highest == 0 ? 0 : *x;
}

// round(x r) + 1 for 16 values, with no conversion. Every float from 0.5 to below 2 has the top
// byte 0x3f, and its negation 0xbf; no smaller magnitude has either.
PB_INLINE uint8x16_t ternary_codes(const float *x, float r) {
    uint32x4_t scaled[4];
    PB_UNROLL
    for (int i = 0; i < 4; i++)
        scaled[i] = (uint32x4_t)(vld1q_f32(x + 4 * i) * r);
    const uint8x16_t tops = high_bytes(scaled);
    return 1 - vceqq_u8(tops, vdupq_n_u8(0x3f)) + vceqq_u8(tops, vdupq_n_u8(0xbf));
}

typedef int32x4_t rounding(float32x4_t scaled);

// The integers that `round` makes of x r, for 16 values. They must fit a byte.
PB_INLINE uint8x16_t rounded_bytes(const float *x, float r, rounding *round) {
    uint32x4_t words[4];
    PB_UNROLL
    for (int i = 0; i < 4; i++)
        words[i] = (uint32x4_t)round(vld1q_f32(x + 4 * i) * r);
    return low_bytes(words);
}
