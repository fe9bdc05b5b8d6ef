// The AVX2 dequant loop of the formats whose blocks are a scale and then 32 weights.
#pragma once

#include "common/avx2.h"

typedef struct {
    int64_t block_bytes;
    pb_scale_type scale_type;
    // Gives a block's 32 integers in order, one to a dword, each times `factor`.
    void (*widen)(const void *block, __m256i dwords[4]);
    // A power of two, so that the scale can undo it exactly.
    int factor;
} Avx2DequantSteps;

PB_INLINE void dequant_widened(const Avx2DequantSteps *steps, const void *block, __m256 scale,
                               float *y) {
    __m256i dwords[4];
    steps->widen(block, dwords);
    PB_UNROLL
    for (int j = 0; j < 4; j++)
        store_scaled(y + 8 * j, dwords[j], scale);
}

// Scales are converted eight at a time, and go through memory, where repeating one is a plain load.
PB_INLINE void dequant_by_widening(const Avx2DequantSteps *steps, const uint8_t *x, float *y,
                                   int64_t n) {
    enum { CHUNK = 128, STREAMING_CHUNK = 8, STREAMING_WEIGHTS = 1 << 16 };
    // Beyond the caches, short chunks keep reads and writes in flight together.
    const int chunk = n > STREAMING_WEIGHTS ? STREAMING_CHUNK : CHUNK;
    const int64_t bytes = steps->block_bytes;
    const __m256 factor = _mm256_set1_ps(1.0f / (float)steps->factor);
    _Alignas(32) float scales[CHUNK];
    while (n >= 256) {
        const int count = n >> 5 >= chunk ? chunk : (int)(n >> 8) * 8;
        for (int i = 0; i < count; i += 8)
            _mm256_store_ps(scales + i,
                            gather_leading_scales(steps->scale_type, x + bytes * i, (size_t)bytes) *
                                factor);
        for (int i = 0; i < count; i += 8, x += 8 * bytes, y += 256, n -= 256) {
            PB_UNROLL
            for (int j = 0; j < 8; j++)
                dequant_widened(steps, x + bytes * j, _mm256_broadcast_ss(scales + i + j),
                                y + 32 * j);
        }
    }
    for (; n > 0; x += bytes, y += 32, n -= 32)
        dequant_widened(steps, x, repeat_leading_scale(steps->scale_type, x) * factor, y);
}
