// Multiply-shift, for a batch: the byte is a fraction, and each multiply by 3 carries one trit out
// of it, once for all the columns of a strip. The packer rounded up by less than 1/256, and
// 3^5 / 256 < 1, so no trit is disturbed.
#include "fixed3/block.h"
#include "loops/scalar_matmul.h"
#include "tq1_0/block.h"

// In a run of `bytes` bytes, trit k of byte m is weight bytes * k + m.
PB_INLINE void decode_run(const uint8_t *qs, int bytes, int trits, int8_t *restrict values) {
#pragma GCC unroll 1
    for (int m = 0; m < bytes; m++) {
        uint8_t fraction = qs[m];
        for (int k = 0; k < trits; k++)
            values[bytes * k + m] = (int8_t)(next_trit(&fraction) - 1);
    }
}

PB_INLINE float decode(const void *block, int8_t *restrict values) {
    const block_tq1_0 *x = block;
    decode_run(x->qs, 32, 5, values);
    decode_run(x->qs + 32, 16, 5, values + 160);
    decode_run(x->qh, 4, 4, values + 240);
    return float_from_half(x->d);
}

// A single column shares no decoding, and goes to this gemv.
pb_gemv_fn PB_SIBLING(gemv, mulshift);

static const ScalarMatmulSteps steps = {
    .block_weights = 256,
    .block_bytes = sizeof(block_tq1_0),
    .activations = &q8_K_layout,
    .quantize = pb_q8_K_quantize_scalar_round,
    .decode = decode,
    .gemv = PB_SIBLING(gemv, mulshift),
};

static void matmul(int64_t n, int64_t rows, int64_t columns, float *s, int64_t stride,
                   const void *x, const float *y, void *scratch) {
    scalar_matmul(&steps, n, rows, columns, s, stride, x, y, scratch);
}
PB_EXPORT(matmul);
