// Fields in place, with sdot: one instruction isolates 16 weights and one multiplies them.
#pragma once

#include "tq2_0/neon_dot.h"

PB_INLINE int32x4_t add_part(int32x4_t sums, const block_tq2_0 *x, int part, const block_q8_K *y) {
    (void)part;
    int32x4_t ones = sums + vpaddlq_s16(-bias_of(y)), fours = vdupq_n_s32(0), sixteens = fours;
    PB_UNROLL
    for (int m = 0; m < 64; m += 16) {
        const uint8x16_t bytes = vld1q_u8(x->qs + m);
        ones = vdotq_s32(ones, as_signed(bytes & 0x03), activations_of(y, m, 0));
        fours = vdotq_s32(fours, as_signed(bytes & 0x0c), activations_of(y, m, 1));
        sixteens = vdotq_s32(sixteens, as_signed(bytes & 0x30), activations_of(y, m, 2));
        ones = vdotq_s32(ones, as_signed(bytes >> 6), activations_of(y, m, 3));
    }
    return vsraq_n_s32(vsraq_n_s32(ones, fours, 2), sixteens, 4);
}

#include "common/neon_rows.h"
