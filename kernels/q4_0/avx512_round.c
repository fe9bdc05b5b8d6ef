// Sixteen blocks share one reduction and one division. The sign of each scale is that of the first
// value to reach the largest magnitude. The multiply and the add
// stay apart, as in the reference.
#include "loops/avx512_batches.h"
#include "q4_0/block.h"

PB_INLINE __m512i nibbles(const float *x, float r) {
    const __m512i codes = _mm512_cvttps_epi32(load_fetching_ahead(x) * r + 8.5f);
    return _mm512_min_epi32(codes, _mm512_set1_epi32(15));
}

PB_INLINE void quantize_batch(const float *x, void *out, int blocks) {
    block_q4 *y = out;
    BatchScales scales;
    set_batch_scales(&scales, first_of_largest_of_batch(x, 32, blocks) * -0.125f);
    for (int b = 0; b < blocks; b++, x += 32) {
        const float r = scales.reciprocals[b];
        y[b].d = scales.halves[b];
        store_low_bytes(y[b].qs, add_digits(nibbles(x, r), nibbles(x + 16, r), 16));
    }
}

static void quantize(const float *x, void *y, int64_t n) {
    quantize_batches(quantize_batch, 32, sizeof(block_q4), x, y, n);
}
PB_EXPORT(quantize);
