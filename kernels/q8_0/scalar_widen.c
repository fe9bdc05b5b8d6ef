// Nothing to unpack: widen each byte and multiply.
#include "common/scalar.h"
#include "q8_0/block.h"

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    const block_q8_0 *x = blocks;
    for (int64_t i = 0; i < n / 32; i++) {
        const float d = float_from_half(x[i].d);
        for (int j = 0; j < 32; j++)
            *y++ = (float)x[i].qs[j] * d;
    }
}
PB_EXPORT(dequant);

PB_INLINE float row_dot(int64_t n, const block_q8_0 *x, const block_q8_0 *y) {
    float total = 0;
    for (int64_t i = 0; i < n / 32; i++) {
        int sum = 0;
#pragma GCC unroll 8
        for (int j = 0; j < 32; j++)
            sum += x[i].qs[j] * y[i].qs[j];
        total += (float)sum * (float_from_half(x[i].d) * float_from_half(y[i].d));
    }
    return total;
}
PB_EXPORT_DOT(row_dot);
PB_EXPORT_GEMV_BY_ROWS(row_dot);
