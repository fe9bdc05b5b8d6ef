// Mask or shift each nibble down. Pairwise adds bring four sub-blocks' sums into one register,
// where one integer multiply applies their scales. A minimum meets only the stored sum of its
// activations.
#include "loops/neon_q8_K_rows.h"
#include "q4_K/block.h"

PB_ALSO_BUILD_FOR(neondot);

PB_INLINE int8x16x2_t nibbles_of(const block_q4_K *x, int sub_block) {
    const uint8_t *qs = x->qs + sub_block / 2 * 32;
    const uint8x16_t first = vld1q_u8(qs), last = vld1q_u8(qs + 16);
    if (sub_block % 2)
        return (int8x16x2_t){{as_signed(first >> 4), as_signed(last >> 4)}};
    return (int8x16x2_t){{as_signed(first & 0x0f), as_signed(last & 0x0f)}};
}

PB_INLINE int32x4_t four_sub_block_dots(const block_q4_K *x, const block_q8_K *y, int first) {
    int32x4_t sums[4];
    PB_UNROLL
    for (int i = 0; i < 4; i++) {
        const int8x16x2_t nibbles = nibbles_of(x, first + i),
                          values = load_32(y->qs + 32 * (first + i));
        sums[i] = widened(
            add_products(products(nibbles.val[0], values.val[0]), nibbles.val[1], values.val[1]));
    }
    return sum_each(sums);
}

PB_INLINE int32x4_t block_dot(const void *block, const block_q8_K *y) {
    const int16x8_t scales = vmovl_s8(vcreate_s8(q4_K_scales(block)));
    return four_sub_block_dots(block, y, 0) * vmovl_s16(vget_low_s16(scales)) +
           four_sub_block_dots(block, y, 4) * vmovl_high_s16(scales);
}

PB_INLINE float32x4_t minimums_dot(const void *block, const block_q8_K *y) {
    const block_q4_K *x = block;
    const int16x8_t minimums = vmovl_s8(vcreate_s8(q4_K_minimums(x)));
    const int16x8_t sums = vpaddq_s16(vld1q_s16(y->sums), vld1q_s16(y->sums + 8));
    const int32x4_t first = vmull_s16(vget_low_s16(minimums), vget_low_s16(sums));
    return vcvtq_f32_s32(vmlal_high_s16(first, minimums, sums)) * float_from_half(x->dmin);
}

static const neon_q8_K_steps steps = {
    .block_bytes = sizeof(block_q4_K),
    .sum_factor = 1,
    .block_dot = block_dot,
    .scale_of = leading_scale,
    .minimums_dot = minimums_dot,
};

PB_INLINE float row_dot(int64_t n, const void *x, const void *y) {
    return neon_q8_K_dot(&steps, n, x, y);
}
PB_EXPORT_DOT(row_dot);
PB_EXPORT_GEMV_BY_ROWS(row_dot);

// A dequant has no use for sdot. A nibble times its two scales is exact, so fusing the subtraction
// changes no bit.
#ifdef PB_ISA_neon
static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    const block_q4_K *x = blocks;
    for (int64_t i = 0; i < n / 256; i++) {
        const float d = float_from_half(x[i].d), dmin = float_from_half(x[i].dmin);
        uint64_t scales = q4_K_scales(&x[i]), minimums = q4_K_minimums(&x[i]);
#pragma GCC unroll 2
        for (int s = 0; s < 8; s++, y += 32, scales >>= 8, minimums >>= 8) {
            const int8x16x2_t nibbles = nibbles_of(&x[i], s);
            const float scale = d * (float)(uint8_t)scales;
            const float32x4_t start = vdupq_n_f32(-(dmin * (float)(uint8_t)minimums));
            PB_UNROLL
            for (int j = 0; j < 32; j += 4)
                vst1q_f32(y + j,
                          vfmaq_n_f32(start, four_floats(nibbles.val[j / 16], j % 16), scale));
        }
    }
}
PB_EXPORT(dequant);
#endif
