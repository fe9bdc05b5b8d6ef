// Bias-subtract, for a batch: a nibble is its weight plus 8, so mask or shift it down, then
// subtract 8. That is done once for all the columns of a strip.
#include "loops/scalar_matmul.h"
#include "q4_0/block.h"

PB_INLINE float decode(const void *block, int8_t *restrict values) {
    const block_q4 *x = block;
#pragma GCC unroll 1
    for (int j = 0; j < 16; j++) {
        values[j] = (int8_t)((x->qs[j] & 0x0f) - 8);
        values[j + 16] = (int8_t)((x->qs[j] >> 4) - 8);
    }
    return float_from_half(x->d);
}

// A single column shares no decoding, and goes to this gemv.
pb_gemv_fn PB_SIBLING(gemv, bias);

static const ScalarMatmulSteps steps = {
    .block_weights = 32,
    .block_bytes = sizeof(block_q4),
    .activations = &q8_0_layout,
    .quantize = pb_q8_0_quantize_scalar_round,
    .decode = decode,
    .gemv = PB_SIBLING(gemv, bias),
};

static void matmul(int64_t n, int64_t rows, int64_t columns, float *s, int64_t stride,
                   const void *x, const float *y, void *scratch) {
    scalar_matmul(&steps, n, rows, columns, s, stride, x, y, scratch);
}
PB_EXPORT(matmul);
