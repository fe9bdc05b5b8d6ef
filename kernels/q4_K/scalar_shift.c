// Mask or shift each nibble down. Dequant looks it up among its sub-block's 16 weights. Dot
// multiplies by the nibbles as they are, and by each sub-block's scale as an integer; a minimum
// meets only the stored sum of its activations.
#include "loops/scalar_matmul.h"
#include "q4_K/block.h"

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    const block_q4_K *x = blocks;
    for (int64_t i = 0; i < n / 256; i++) {
        const float d = float_from_half(x[i].d), dmin = float_from_half(x[i].dmin);
        uint64_t scales = q4_K_scales(&x[i]), minimums = q4_K_minimums(&x[i]);
        for (int pair = 0; pair < 4; pair++, y += 64) {
            float weights[2][16];
            for (int s = 0; s < 2; s++, scales >>= 8, minimums >>= 8)
                for (int nibble = 0; nibble < 16; nibble++)
                    weights[s][nibble] = (float)nibble * (d * (float)(uint8_t)scales) -
                                         dmin * (float)(uint8_t)minimums;
#pragma GCC unroll 8
            for (int m = 0; m < 32; m++) {
                y[m] = weights[0][x[i].qs[32 * pair + m] & 0x0f];
                y[m + 32] = weights[1][x[i].qs[32 * pair + m] >> 4];
            }
        }
    }
}
PB_EXPORT(dequant);

PB_INLINE float row_dot(int64_t n, const block_q4_K *x, const block_q8_K *y) {
    float total = 0;
    for (int64_t i = 0; i < n / 256; i++) {
        uint64_t scales = q4_K_scales(&x[i]), minimums = q4_K_minimums(&x[i]);
        int sum = 0, excess = 0;
        for (int pair = 0; pair < 4; pair++, scales >>= 16) {
            int low = 0, high = 0;
#pragma GCC unroll 8
            for (int m = 0; m < 32; m++) {
                low += (x[i].qs[32 * pair + m] & 0x0f) * y[i].qs[64 * pair + m];
                high += (x[i].qs[32 * pair + m] >> 4) * y[i].qs[64 * pair + m + 32];
            }
            sum += (uint8_t)scales * low + (uint8_t)(scales >> 8) * high;
        }
        for (int j = 0; j < 16; j += 2, minimums >>= 8)
            excess += (uint8_t)minimums * (y[i].sums[j] + y[i].sums[j + 1]);
        total +=
            ((float)sum * float_from_half(x[i].d) - (float)excess * float_from_half(x[i].dmin)) *
            y[i].d;
    }
    return total;
}
PB_EXPORT_DOT(row_dot);
PB_EXPORT_GEMV_BY_ROWS(row_dot);

PB_INLINE float decode(const void *block, int8_t *restrict values) {
    const block_q4_K *x = block;
    for (int pair = 0; pair < 4; pair++) {
        for (int m = 0; m < 32; m++) {
            values[64 * pair + m] = (int8_t)(x->qs[32 * pair + m] & 0x0f);
            values[64 * pair + m + 32] = (int8_t)(x->qs[32 * pair + m] >> 4);
        }
    }
    return float_from_half(x->d);
}

PB_INLINE void decode_sub_blocks(const void *block, ScalarSubBlocks *sub) {
    const block_q4_K *x = block;
    memcpy(sub->scales, &(uint64_t){q4_K_scales(x)}, 8);
    memcpy(sub->minimums, &(uint64_t){q4_K_minimums(x)}, 8);
    sub->minimum_scale = float_from_half(x->dmin);
}

static const ScalarMatmulSteps steps = {
    .block_weights = 256,
    .block_bytes = sizeof(block_q4_K),
    .activations = &q8_K_layout,
    .quantize = pb_q8_K_quantize_scalar_round,
    .decode = decode,
    .gemv = gemv,
    .sub_block_weights = 32,
    .has_minimums = true,
    .decode_sub_blocks = decode_sub_blocks,
};

static void matmul(int64_t n, int64_t rows, int64_t columns, float *s, int64_t stride,
                   const void *x, const float *y, void *scratch) {
    scalar_matmul(&steps, n, rows, columns, s, stride, x, y, scratch);
}
PB_EXPORT(matmul);
