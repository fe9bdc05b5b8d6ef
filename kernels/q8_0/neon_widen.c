// Widening multiplies. Two products fit 16 bits, because an activation is never -128.
#include "q8_0/neon_dot.h"

EXPORT_DOT_AND_GEMV();

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    const block_q8_0 *x = blocks;
    for (int64_t i = 0; i < n / 32; i++, y += 32) {
        const float d = float_from_half(x[i].d);
        const int8x16x2_t weights = load_32(x[i].qs);
        store_scaled(y, weights.val[0], d);
        store_scaled(y + 16, weights.val[1], d);
    }
}
PB_EXPORT(dequant);
