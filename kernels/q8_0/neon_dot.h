// Nothing to decode: this is what a dot product costs with no unpacking at all.
#pragma once

#include "common/neon.h"
#include "q8_0/block.h"

typedef block_q8_0 weight_block, activation_block;
enum { PARTS = 1, SUM_FACTOR = 1 };

PB_INLINE int32x4_t add_part(int32x4_t sums, const block_q8_0 *x, int part, const block_q8_0 *y) {
    (void)part;
    return add_dot_32(sums, load_32(x->qs), load_32(y->qs), 128);
}

#include "common/neon_rows.h"
