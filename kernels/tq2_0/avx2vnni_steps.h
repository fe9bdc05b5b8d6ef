// tq2_0's step on 256-bit lanes: each field of 32 bytes is 32 consecutive weights.
#pragma once

#include "common/avx2vnni_lanes.h"
#include "q8_K/avx512_activations.h"
#include "tq2_0/block.h"

typedef block_tq2_0 Block;

PB_INLINE __m256 add_step(__m256 total, const block_tq2_0 *x, const Activations *y, int n) {
    (void)n;
    __m256i codes[8];
    PB_UNROLL
    for (int v = 0; v < 8; v++)
        codes[v] = field(load_ints(x->qs + v / 4 * 32), v % 4 * 2, 2);
    return add_block(total, codes, x + 1, y);
}

#include "common/avx512_rows.h"
