// Sixteen blocks share one reduction and two divisions. Halves round away from zero, as in the
// reference, at the cost of one OR.
#include "loops/avx512_batches.h"
#include "q8_0/block.h"

PB_INLINE void quantize_batch(const float *x, void *out, int blocks) {
    block_q8_0 *y = out;
    BatchScales scales;
    set_batch_scales(&scales, largest_of_batch(x, 32, blocks) / 127.0f);
    for (int b = 0; b < blocks; b++, x += 32) {
        const __m512 r = _mm512_set1_ps(scales.reciprocals[b]);
        y[b].d = scales.halves[b];
        store_low_bytes(y[b].qs, round_scaled(x, r));
        store_low_bytes(y[b].qs + 16, round_scaled(x + 16, r));
    }
}

static void quantize(const float *x, void *y, int64_t n) {
    quantize_batches(quantize_batch, 32, sizeof(block_q8_0), x, y, n);
}
PB_EXPORT(quantize);
