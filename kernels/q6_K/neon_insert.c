// A shift-and-insert or a bit select joins each nibble to its two high bits: nine instructions for
// 64 codes. Pairwise adds bring four sub-blocks' sums into one register, where one integer multiply
// applies their scales. The codes are unsigned, and the activations' stored sums remove the bias.
#include "loops/neon_q8_K_rows.h"
#include "q6_K/block.h"

PB_ALSO_BUILD_FOR(neondot);

// Run k of a half has its high bits in pair k of each byte.
PB_INLINE int8x16_t codes_of(const block_q6_K *x, int sub_block) {
    const int half = sub_block / 8, k = sub_block % 8 / 2, m = sub_block % 2 * 16;
    const uint8x16_t nibbles = vld1q_u8(x->ql + 64 * half + k % 2 * 32 + m);
    const uint8x16_t pairs = vld1q_u8(x->qh + 32 * half + m) >> k % 2 * 2;
    if (k < 2)
        return as_signed(vsliq_n_u8(nibbles, pairs, 4) & 0x3f);
    return as_signed(vbslq_u8(opaque(vdupq_n_u8(0x30)), pairs, nibbles >> 4));
}

PB_INLINE int32x4_t block_dot(const void *block, const block_q8_K *y) {
    const block_q6_K *x = block;
    int32x4_t total = vdupq_n_s32(0), bias = total;
    PB_UNROLL
    for (int first = 0; first < 16; first += 4) {
        int32x4_t sums[4];
        PB_UNROLL
        for (int i = 0; i < 4; i++)
            sums[i] = widened(products(codes_of(x, first + i), vld1q_s8(y->qs + 16 * (first + i))));
        const int16x8_t eight = vmovl_s8(vld1_s8(x->scales + first / 8 * 8));
        const int16x4_t scales = first % 8 ? vget_high_s16(eight) : vget_low_s16(eight);
        total += sum_each(sums) * vmovl_s16(scales);
        bias = vmlal_s16(bias, scales, vld1_s16(y->sums + first));
    }
    return total - 32 * bias;
}

static const neon_q8_K_steps steps = {
    .block_bytes = sizeof(block_q6_K), .sum_factor = 1, .block_dot = block_dot};

PB_INLINE float row_dot(int64_t n, const void *x, const void *y) {
    return neon_q8_K_dot(&steps, n, x, y);
}
PB_EXPORT_DOT(row_dot);
PB_EXPORT_GEMV_BY_ROWS(row_dot);

// A dequant has no use for sdot.
#ifdef PB_ISA_neon
static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    const block_q6_K *x = blocks;
    for (int64_t i = 0; i < n / 256; i++, y += 256) {
        const float d = float_from_half(x[i].d);
        PB_UNROLL
        for (int s = 0; s < 16; s++)
            store_scaled(y + 16 * s, codes_of(&x[i], s) - 32, d * (float)x[i].scales[s]);
    }
}
PB_EXPORT(dequant);
#endif
