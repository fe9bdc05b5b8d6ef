// q8_0 stores no sums, so a kernel with unsigned codes takes them itself.
#pragma once

#include "common/neon.h"
#include "q8_0/block.h"

// In every lane.
PB_INLINE int32x4_t activation_sum(const block_q8_0 *y) {
    const int32x4_t lanes = add_dot_32(
        vdupq_n_s32(0), (int8x16x2_t){{vdupq_n_s8(1), vdupq_n_s8(1)}}, load_32(y->qs), 1);
    const int32x4_t pairs = vpaddq_s32(lanes, lanes);
    return vpaddq_s32(pairs, pairs);
}
