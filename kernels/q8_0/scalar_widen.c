// Nothing to unpack: widen each byte and multiply.
#include "loops/scalar_matmul.h"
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

PB_INLINE float decode(const void *block, int8_t *restrict values) {
    const block_q8_0 *x = block;
    memcpy(values, x->qs, sizeof x->qs);
    return float_from_half(x->d);
}

static const ScalarMatmulSteps steps = {
    .block_weights = 32,
    .block_bytes = sizeof(block_q8_0),
    .activations = &q8_0_layout,
    .quantize = pb_q8_0_quantize_scalar_round,
    .decode = decode,
    .gemv = gemv,
};

static void matmul(int64_t n, int64_t rows, int64_t columns, float *s, int64_t stride,
                   const void *x, const float *y, void *scratch) {
    scalar_matmul(&steps, n, rows, columns, s, stride, x, y, scratch);
}
PB_EXPORT(matmul);
