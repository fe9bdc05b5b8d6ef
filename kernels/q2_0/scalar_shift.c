// Shift and mask each 2-bit code. Dequant looks the code up among the four scaled values.
#include "loops/scalar_matmul.h"
#include "q2_0/block.h"
#include "q8_0/block.h"

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    const block_q2_0 *x = blocks;
    for (int64_t i = 0; i < n / 64; i++) {
        const float d = float_from_half(x[i].d), scaled[4] = {-d, 0 * d, d, 2 * d};
        for (int m = 0; m < 16; m++)
            for (int k = 0; k < 4; k++)
                *y++ = scaled[x[i].qs[m] >> 2 * k & 3];
    }
}
PB_EXPORT(dequant);

PB_INLINE float row_dot(int64_t n, const block_q2_0 *x, const block_q8_0 *y) {
    float total = 0;
    for (int64_t i = 0; i < n / 64; i++) {
        float block_total = 0;
        for (int half = 0; half < 2; half++, y++) {
            int sum = 0;
#pragma GCC unroll 1
            for (int m = 0; m < 8; m++)
                for (int k = 0; k < 4; k++)
                    sum += ((x[i].qs[8 * half + m] >> 2 * k & 3) - 1) * y->qs[4 * m + k];
            block_total += (float)sum * float_from_half(y->d);
        }
        total += block_total * float_from_half(x[i].d);
    }
    return total;
}
PB_EXPORT_DOT(row_dot);
PB_EXPORT_GEMV_BY_ROWS(row_dot);

PB_INLINE float decode(const void *block, int8_t *restrict values) {
    const block_q2_0 *x = block;
#pragma GCC unroll 1
    for (int m = 0; m < 16; m++)
        for (int k = 0; k < 4; k++)
            values[4 * m + k] = (int8_t)((x->qs[m] >> 2 * k & 3) - 1);
    return float_from_half(x->d);
}

static const ScalarMatmulSteps steps = {
    .block_weights = 64,
    .block_bytes = sizeof(block_q2_0),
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
