// Shift and mask each 2-bit code. Dequant looks the code up among the four scaled values; dot
// multiplies by the codes as they are, and subtracts the activations' stored sum once.
#include "loops/scalar_matmul.h"
#include "q8_K/block.h"
#include "tq2_0/block.h"

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    const block_tq2_0 *x = blocks;
    for (int64_t i = 0; i < n / 256; i++) {
        const float d = float_from_half(x[i].d), scaled[4] = {-d, 0 * d, d, 2 * d};
        for (int half = 0; half < 2; half++, y += 128)
            for (int m = 0; m < 32; m++)
                for (int k = 0; k < 4; k++)
                    y[32 * k + m] = scaled[x[i].qs[32 * half + m] >> 2 * k & 3];
    }
}
PB_EXPORT(dequant);

PB_INLINE float row_dot(int64_t n, const block_tq2_0 *x, const block_q8_K *y) {
    float total = 0;
    for (int64_t i = 0; i < n / 256; i++) {
        int sum = -sum_of_activations(&y[i]);
        for (int half = 0; half < 2; half++)
            for (int m = 0; m < 32; m++)
                for (int k = 0; k < 4; k++)
                    sum += (x[i].qs[32 * half + m] >> 2 * k & 3) * y[i].qs[128 * half + 32 * k + m];
        total += (float)sum * (float_from_half(x[i].d) * y[i].d);
    }
    return total;
}
PB_EXPORT_DOT(row_dot);
PB_EXPORT_GEMV_BY_ROWS(row_dot);

PB_INLINE float decode(const void *block, int8_t *restrict values) {
    const block_tq2_0 *x = block;
    for (int half = 0; half < 2; half++)
        for (int m = 0; m < 32; m++)
            for (int k = 0; k < 4; k++)
                values[128 * half + 32 * k + m] = (int8_t)((x->qs[32 * half + m] >> 2 * k & 3) - 1);
    return float_from_half(x->d);
}

static const ScalarMatmulSteps steps = {
    .block_weights = 256,
    .block_bytes = sizeof(block_tq2_0),
    .activations = &q8_K_layout,
    .quantize = pb_q8_K_quantize_scalar_round,
    .decode = decode,
    .gemv = gemv,
};

static void matmul(int64_t n, int64_t rows, int64_t columns, float *s, int64_t stride,
                   const void *x, const float *y, void *scratch) {
    scalar_matmul(&steps, n, rows, columns, s, stride, x, y, scratch);
}
PB_EXPORT(matmul);
