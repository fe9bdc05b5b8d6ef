// A 2 KiB table of every byte's eight signs, so that no branch depends on a weight.
#include "loops/scalar_matmul.h"
#include "q1_0/block.h"
#include "q8_0/block.h"

#define SIGN(byte, k) (((byte) >> (k)&1) * 2 - 1)
#define SIGNS(b)                                                                                   \
    {                                                                                              \
        SIGN(b, 0), SIGN(b, 1), SIGN(b, 2), SIGN(b, 3), SIGN(b, 4), SIGN(b, 5), SIGN(b, 6),        \
            SIGN(b, 7)                                                                             \
    }
static const int8_t signs_of_byte[256][8] = {PB_TABLE_256(SIGNS)};

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    const block_q1_0 *x = blocks;
    for (int64_t i = 0; i < n / 128; i++) {
        const float d = float_from_half(x[i].d), scaled[3] = {-d, 0, d};
        for (int m = 0; m < 16; m++)
            for (int k = 0; k < 8; k++)
                *y++ = scaled[1 + (ptrdiff_t)signs_of_byte[x[i].qs[m]][k]];
    }
}
PB_EXPORT(dequant);

PB_INLINE float row_dot(int64_t n, const block_q1_0 *x, const block_q8_0 *y) {
    float total = 0;
    for (int64_t i = 0; i < n / 128; i++) {
        float block_total = 0;
        for (int quarter = 0; quarter < 4; quarter++, y++) {
            int sum = 0;
#pragma GCC unroll 1
            for (int m = 0; m < 4; m++)
                for (int k = 0; k < 8; k++)
                    sum += signs_of_byte[x[i].qs[4 * quarter + m]][k] * y->qs[8 * m + k];
            block_total += (float)sum * float_from_half(y->d);
        }
        total += block_total * float_from_half(x[i].d);
    }
    return total;
}
PB_EXPORT_DOT(row_dot);
PB_EXPORT_GEMV_BY_ROWS(row_dot);

PB_INLINE float decode(const void *block, int8_t *restrict values) {
    const block_q1_0 *x = block;
    for (int m = 0; m < 16; m++)
        memcpy(values + 8 * m, signs_of_byte[x->qs[m]], 8);
    return float_from_half(x->d);
}

static const ScalarMatmulSteps steps = {
    .block_weights = 128,
    .block_bytes = sizeof(block_q1_0),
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
