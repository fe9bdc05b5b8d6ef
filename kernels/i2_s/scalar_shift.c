// Shift and mask each 2-bit code. Dequant looks the code up among the four values; dot multiplies
// by the codes as they are, and subtracts the activations' stored sum once. The tensor's scale is
// left to the caller.
#include "i2_s/block.h"
#include "loops/scalar_matmul.h"

// The code of weight 128 half + 32 k + m.
PB_INLINE int code_at(const block_i2_s *x, int half, int k, int m) {
    return x->qs[32 * half + m] >> (6 - 2 * k) & 3;
}

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    static const float values[4] = {-1, 0, 1, 2};
    const block_i2_s *x = blocks;
    for (int64_t i = 0; i < n / 256; i++)
        for (int half = 0; half < 2; half++, y += 128)
            for (int m = 0; m < 32; m++)
                for (int k = 0; k < 4; k++)
                    y[32 * k + m] = values[code_at(&x[i], half, k, m)];
}
PB_EXPORT(dequant);

PB_INLINE float row_dot(int64_t n, const block_i2_s *x, const block_q8_K *y) {
    float total = 0;
    for (int64_t i = 0; i < n / 256; i++) {
        int sum = -sum_of_activations(&y[i]);
        for (int half = 0; half < 2; half++)
            for (int m = 0; m < 32; m++)
                for (int k = 0; k < 4; k++)
                    sum += code_at(&x[i], half, k, m) * y[i].qs[128 * half + 32 * k + m];
        total += (float)sum * y[i].d;
    }
    return total;
}
PB_EXPORT_DOT(row_dot);
PB_EXPORT_GEMV_BY_ROWS(row_dot);

PB_INLINE float decode(const void *block, int8_t *restrict values) {
    for (int half = 0; half < 2; half++)
        for (int m = 0; m < 32; m++)
            for (int k = 0; k < 4; k++)
                values[128 * half + 32 * k + m] = (int8_t)(code_at(block, half, k, m) - 1);
    return 1;
}

static const ScalarMatmulSteps steps = {
    .block_weights = 256,
    .block_bytes = sizeof(block_i2_s),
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
