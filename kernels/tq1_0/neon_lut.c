// Lookups of several trits at a time, with widening multiplies. To dequantise, a weight picks its
// float from the block's palette.
#include "tq1_0/neon_lut.h"

PB_EXPORT_DOT(row_dot);
PB_EXPORT_GEMV_BY_ROWS(row_dot);

PB_INLINE void store_weights(float *y, int8x16_t weights, uint8x16_t palette) {
    store_from_palette(y, (uint8x16_t)(weights + 1) << 2, palette);
}

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    const block_tq1_0 *x = blocks;
    for (int64_t i = 0; i < n / 256; i++, y += 256) {
        const uint8x16_t palette = ternary_palette(x[i].d);
        PB_UNROLL
        for (int m = 0; m < 48; m += 16) {
            int8x16_t weights[5];
            decode_16(&x[i], m, weights);
            PB_UNROLL
            for (int k = 0; k < 5; k++)
                store_weights(y + weight_index(m, k), weights[k], palette);
        }
        store_weights(y + 240, decode_qh(&x[i]), palette);
    }
}
PB_EXPORT(dequant);
