// The AVX2 dequant loop of q4_0 and q4_cast. The including file defines widen(qs, dwords), which
// gives a block's 32 integers in order, each times WIDEN_FACTOR.
#pragma once

#include "common/avx2.h"
#include "q4_0/block.h"

static void dequant(const void *blocks, float *y, int64_t n) {
    const block_q4 *x = blocks;
#pragma GCC unroll 2
    for (const block_q4 *end = x + n / 32; x < end; x++) {
        const __m256 d =
            _mm256_mul_ps(repeat_half(x->d), _mm256_set1_ps(1.0f / (float)WIDEN_FACTOR));
        __m256i dwords[4];
        widen(x->qs, dwords);
        PB_UNROLL
        for (int j = 0; j < 4; j++, y += 8)
            store_scaled(y, dwords[j], d);
    }
}
PB_EXPORT(dequant);
