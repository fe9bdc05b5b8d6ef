// The NEON loops of q4_0 and q4_cast, which differ only in how they read a nibble. The including
// file defines that: `values` gives VALUE_FACTOR times the integers of the low nibbles, then those
// of the high ones.
#pragma once

#include "q4_0/block.h"
#include "q8_0/block.h"

typedef block_q4 weight_block;
typedef block_q8_0 activation_block;
enum { PARTS = 1, SUM_FACTOR = VALUE_FACTOR };

PB_INLINE int32x4_t add_part(int32x4_t sums, const block_q4 *x, int part, const block_q8_0 *y) {
    (void)part;
    return add_dot_32(sums, values(vld1q_u8(x->qs)), load_32(y->qs), 8 * VALUE_FACTOR);
}

#include "common/neon_rows.h"

static inline void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    const block_q4 *x = blocks;
    for (int64_t i = 0; i < n / 32; i++, y += 32) {
        const float d = float_from_half(x[i].d) * (1.0f / (float)VALUE_FACTOR);
        const int8x16x2_t weights = values(vld1q_u8(x[i].qs));
        store_scaled(y, weights.val[0], d);
        store_scaled(y + 16, weights.val[1], d);
    }
}
