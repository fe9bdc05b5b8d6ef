// A comparison mask is 16 weights as they are stored. The magnitudes must be summed in order, so
// the parallelism is across blocks: transposed, sixteen blocks each run their own sum in one lane.
#include "loops/avx512_batches.h"
#include "q1_0/block.h"

// Each round rotates the eight bits of (vector, lane) by one; four rounds swap the two.
PB_INLINE void transpose(__m512i v[16]) {
    PB_UNROLL
    for (int round = 0; round < 4; round++) {
        __m512i next[16];
        PB_UNROLL
        for (int i = 0; i < 16; i++)
            next[i] = alternate_lanes(v[i % 8 * 2], v[i % 8 * 2 + 1], i / 8);
        PB_UNROLL
        for (int i = 0; i < 16; i++)
            v[i] = next[i];
    }
}

PB_INLINE void quantize_batch(const float *x, void *out, int blocks) {
    block_q1_0 *y = out;
    __m512 sums = _mm512_setzero_ps();
    for (int j = 0; j < 128; j += 16) {
        __m512i magnitudes[AVX512_BATCH];
        PB_UNROLL
        for (int b = 0; b < AVX512_BATCH; b++) {
            magnitudes[b] = _mm512_setzero_si512();
            if (b < blocks) {
                const float *values = x + 128 * b + j;
                const __mmask16 signs =
                    _mm512_cmp_ps_mask(_mm512_loadu_ps(values), _mm512_setzero_ps(), _CMP_GE_OQ);
                magnitudes[b] = load_magnitudes(values);
                // This loop jumps about, so it fetches the next batch in the order of memory.
                __builtin_prefetch(
                    (const void *)((uintptr_t)x + AVX512_QUANTIZE_AHEAD + 64 * (size_t)(j + b)));
                memcpy(y[b].qs + j / 8, &signs, sizeof signs);
            }
        }
        transpose(magnitudes);
        PB_UNROLL
        for (int i = 0; i < 16; i++)
            sums += (__m512)magnitudes[i];
    }
    BatchScales scales;
    set_batch_scales(&scales, sums / 128.0f);
    for (int b = 0; b < blocks; b++)
        y[b].d = scales.halves[b];
}

static void quantize(const float *x, void *y, int64_t n) {
    quantize_batches(quantize_batch, 128, sizeof(block_q1_0), x, y, n);
}
PB_EXPORT(quantize);
