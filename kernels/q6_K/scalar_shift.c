// Shift and mask eight codes at a time in a 64-bit word, which joins each nibble to its two high
// bits. Dot multiplies by the codes as they are, and by each sub-block's scale as an integer; the
// bias of 32 meets only the stored sum of the sub-block's activations.
#include "loops/scalar_matmul.h"
#include "q6_K/block.h"

static const uint64_t EACH_BYTE = 0x0101010101010101;

// Writes the block's codes in order, each less `bias`. With its top bit set first, no byte borrows
// from its neighbour.
PB_INLINE void unpack_codes(const block_q6_K *x, int8_t *restrict codes, uint64_t bias) {
    const uint64_t guard = bias ? 0x80 * EACH_BYTE : 0;
    for (int half = 0; half < 2; half++) {
        for (int m = 0; m < 32; m += 8) {
            PB_UNROLL
            for (int k = 0; k < 4; k++) {
                uint64_t nibbles, pairs;
                memcpy(&nibbles, x->ql + 64 * half + 32 * (k % 2) + m, 8);
                memcpy(&pairs, x->qh + 32 * half + m, 8);
                const uint64_t joined = (nibbles >> k / 2 * 4 & 0x0f * EACH_BYTE) |
                                        (pairs >> 2 * k << 4 & 0x30 * EACH_BYTE);
                const uint64_t eight = (joined + guard - bias * EACH_BYTE) ^ guard;
                memcpy(codes + 128 * half + 32 * k + m, &eight, 8);
            }
        }
    }
}

PB_INLINE float decode(const void *block, int8_t *restrict values) {
    const block_q6_K *x = block;
    unpack_codes(x, values, 32);
    return float_from_half(x->d);
}

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    const block_q6_K *x = blocks;
    for (int64_t i = 0; i < n / 256; i++) {
        int8_t values[256];
        const float d = decode(&x[i], values);
        for (int s = 0; s < 16; s++, y += 16) {
            const float scale = d * (float)x[i].scales[s];
            for (int j = 0; j < 16; j++)
                y[j] = (float)values[16 * s + j] * scale;
        }
    }
}
PB_EXPORT(dequant);

PB_INLINE float row_dot(int64_t n, const block_q6_K *x, const block_q8_K *y) {
    float total = 0;
    for (int64_t i = 0; i < n / 256; i++) {
        int8_t codes[256];
        unpack_codes(&x[i], codes, 0);
        int sum = 0;
#pragma GCC unroll 1
        for (int s = 0; s < 16; s++) {
            int part = -32 * y[i].sums[s];
            for (int j = 0; j < 16; j++)
                part += codes[16 * s + j] * y[i].qs[16 * s + j];
            sum += x[i].scales[s] * part;
        }
        total += (float)sum * (float_from_half(x[i].d) * y[i].d);
    }
    return total;
}
PB_EXPORT_DOT(row_dot);
PB_EXPORT_GEMV_BY_ROWS(row_dot);

PB_INLINE void decode_sub_blocks(const void *block, ScalarSubBlocks *sub) {
    memcpy(sub->scales, ((const block_q6_K *)block)->scales, 16);
}

static const ScalarMatmulSteps steps = {
    .block_weights = 256,
    .block_bytes = sizeof(block_q6_K),
    .activations = &q8_K_layout,
    .quantize = pb_q8_K_quantize_scalar_round,
    .decode = decode,
    .gemv = gemv,
    .sub_block_weights = 16,
    .decode_sub_blocks = decode_sub_blocks,
};

static void matmul(int64_t n, int64_t rows, int64_t columns, float *s, int64_t stride,
                   const void *x, const float *y, void *scratch) {
    scalar_matmul(&steps, n, rows, columns, s, stride, x, y, scratch);
}
PB_EXPORT(matmul);
