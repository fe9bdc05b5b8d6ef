// Fields stay in place. Masked but not shifted, a field is 4 or 16 times its code; it gets an
// accumulator of its own, whose sum is shifted down, exactly, at the end. The codes are unsigned,
// and the activations' stored sums remove the bias.
#pragma once

#include "common/neon.h"
#include "q8_K/block.h"
#include "tq2_0/block.h"

typedef block_tq2_0 weight_block;
typedef block_q8_K activation_block;
enum { PARTS = 1, SUM_FACTOR = 1 };

// The activations for field k of the 16 bytes from qs[m].
PB_INLINE int8x16_t activations_of(const block_q8_K *y, int m, int k) {
    return vld1q_s8(y->qs + m / 32 * 128 + 32 * k + m % 32);
}

PB_INLINE int16x8_t bias_of(const block_q8_K *y) {
    return vld1q_s16(y->sums) + vld1q_s16(y->sums + 8);
}
