// bit_cast, for a batch: mask or shift a nibble up, and read the byte as signed, once for all the
// columns of a strip. That is 16 times the value; the 1/16 goes into the f32 scale, exactly.
#include "loops/scalar_matmul.h"
#include "q4_0/block.h"

PB_INLINE float decode(const void *block, int8_t *restrict values) {
    const block_q4 *x = block;
#pragma GCC unroll 1
    for (int j = 0; j < 16; j++) {
        values[j] = (int8_t)(x->qs[j] << 4);
        values[j + 16] = (int8_t)(x->qs[j] & 0xf0);
    }
    return float_from_half(x->d) * (1.0f / 16);
}

// A single column shares no decoding, and goes to this gemv.
pb_gemv_fn PB_SIBLING(gemv, cast);

static const ScalarMatmulSteps steps = {
    .block_weights = 32,
    .block_bytes = sizeof(block_q4),
    .activations = &q8_0_layout,
    .quantize = pb_q8_0_quantize_scalar_round,
    .decode = decode,
    .gemv = PB_SIBLING(gemv, cast),
};

static void matmul(int64_t n, int64_t rows, int64_t columns, float *s, int64_t stride,
                   const void *x, const float *y, void *scratch) {
    scalar_matmul(&steps, n, rows, columns, s, stride, x, y, scratch);
}
PB_EXPORT(matmul);
