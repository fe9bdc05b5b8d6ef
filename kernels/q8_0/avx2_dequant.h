// The AVX2 dequant loop of the formats with 32 weights to a block. The including file defines Block
// and widen(block, dwords), which gives the block's integers in order, each times WIDEN_FACTOR.
#pragma once

#include "common/avx2.h"

PB_INLINE void dequant_block(const Block *x, __m256 scale, float *y) {
    __m256i dwords[4];
    widen(x, dwords);
    PB_UNROLL
    for (int j = 0; j < 4; j++)
        store_scaled(y + 8 * j, dwords[j], scale);
}

// Scales are converted eight at a time, and go through memory, where repeating one is a plain load.
static void dequant(const void *blocks, float *y, int64_t n) {
    enum { CHUNK = 128, STREAMING_CHUNK = 8, STREAMING_WEIGHTS = 1 << 16 };
    // Beyond the caches, short chunks keep reads and writes in flight together.
    const int chunk = n > STREAMING_WEIGHTS ? STREAMING_CHUNK : CHUNK;
    const __m256 factor = _mm256_set1_ps(1.0f / (float)WIDEN_FACTOR);
    const Block *x = blocks;
    _Alignas(32) float scales[CHUNK];
    while (n >= 256) {
        const int count = n >> 5 >= chunk ? chunk : (int)(n >> 8) * 8;
        for (int i = 0; i < count; i += 8)
            _mm256_store_ps(
                scales + i,
                _mm256_mul_ps(_mm256_cvtph_ps(gather_halves(x + i, sizeof *x)), factor));
        for (int i = 0; i < count; i += 8, x += 8, y += 256, n -= 256) {
            PB_UNROLL
            for (int j = 0; j < 8; j++)
                dequant_block(x + j, _mm256_broadcast_ss(scales + i + j), y + 32 * j);
        }
    }
    for (; n > 0; x++, y += 32, n -= 32)
        dequant_block(x, _mm256_mul_ps(repeat_half(x->d), factor), y);
}
PB_EXPORT(dequant);
