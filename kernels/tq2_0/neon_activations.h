// The q8_K activations, as tq2_0's codes meet them.
#pragma once

#include "common/neon.h"
#include "q8_K/block.h"

// The activations for field k of the 16 bytes from qs[m].
PB_INLINE int8x16_t tq2_0_activations(const block_q8_K *y, int m, int k) {
    return vld1q_s8(y->qs + m / 32 * 128 + 32 * k + m % 32);
}

// Each code is its weight plus 1, so a dot product of codes is too large by the sum of these lanes.
PB_INLINE int16x8_t tq2_0_bias(const block_q8_K *y) {
    return vld1q_s16(y->sums) + vld1q_s16(y->sums + 8);
}
