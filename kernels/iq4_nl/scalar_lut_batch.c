// A nibble indexes the table of 16 values. In a batch, that is done once for all the columns of a
// strip.
#include "iq4_nl/block.h"
#include "loops/scalar_matmul.h"

PB_INLINE float decode(const void *block, int8_t *restrict values) {
    const block_iq4_nl *x = block;
#pragma GCC unroll 1
    for (int j = 0; j < 16; j++) {
        values[j] = iq4_nl_values[x->qs[j] & 0x0f];
        values[j + 16] = iq4_nl_values[x->qs[j] >> 4];
    }
    return float_from_half(x->d);
}

// A single column shares no decoding, and goes to this gemv.
pb_gemv_fn PB_SIBLING(gemv, lut);

static const ScalarMatmulSteps steps = {
    .block_weights = 32,
    .block_bytes = sizeof(block_iq4_nl),
    .activations = &q8_0_layout,
    .quantize = pb_q8_0_quantize_scalar_round,
    .decode = decode,
    .gemv = PB_SIBLING(gemv, lut),
};

static void matmul(int64_t n, int64_t rows, int64_t columns, float *s, int64_t stride,
                   const void *x, const float *y, void *scratch) {
    scalar_matmul(&steps, n, rows, columns, s, stride, x, y, scratch);
}
PB_EXPORT(matmul);
