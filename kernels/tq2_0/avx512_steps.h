// tq2_0's step on 512-bit lanes. 64 consecutive weights are two fields of the same 32 bytes: load
// those into both halves of a vector, and take a different field from each half.
#pragma once

#include "q8_K/avx512_activations.h"
#include "tq2_0/block.h"

typedef block_tq2_0 Block;

PB_INLINE __m512 add_step(__m512 total, const block_tq2_0 *x, const Activations *y, int n) {
    (void)n;
    __m512i codes[4];
    PB_UNROLL
    for (int v = 0; v < 4; v++)
        codes[v] = fields_by_half(repeat_32_bytes(x->qs + v / 2 * 32), v % 2 * 4, v % 2 * 4 + 2, 2);
    return add_block(total, codes, x + 1, y);
}

#include "common/avx512_rows.h"
