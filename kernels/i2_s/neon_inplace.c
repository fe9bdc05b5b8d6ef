// Fields stay in place. Masked but not shifted, a field is 4 or 16 times its code; it gets an
// accumulator of its own, whose sum is shifted down, exactly, at the end. The codes are unsigned,
// and the activations' stored sums remove the bias. The first weight is in a byte's highest field.
#include "i2_s/block.h"
#include "loops/neon_q8_K_rows.h"

PB_ALSO_BUILD_FOR(neondot);

#ifdef PB_ISA_neondot
PB_INLINE int32x4_t block_dot(const void *block, const block_q8_K *y) {
    const block_i2_s *x = block;
    int32x4_t ones = vpaddlq_s16(-bias_of_codes(y)), fours = vdupq_n_s32(0), sixteens = fours;
    PB_UNROLL
    for (int m = 0; m < 64; m += 16) {
        const uint8x16_t bytes = vld1q_u8(x->qs + m);
        ones = vdotq_s32(ones, as_signed(bytes >> 6), activations_of_run(y, m, 0));
        sixteens = vdotq_s32(sixteens, as_signed(bytes & 0x30), activations_of_run(y, m, 1));
        fours = vdotq_s32(fours, as_signed(bytes & 0x0c), activations_of_run(y, m, 2));
        ones = vdotq_s32(ones, as_signed(bytes & 0x03), activations_of_run(y, m, 3));
    }
    return vsraq_n_s32(vsraq_n_s32(ones, fours, 2), sixteens, 4);
}
#else
// A 16-bit lane has no room for a factor of 16, so the high nibble moves down first. The largest
// sum is then 16 x 12 x 127.
PB_INLINE int32x4_t block_dot(const void *block, const block_q8_K *y) {
    const block_i2_s *x = block;
    int16x8_t ones = -bias_of_codes(y), fours = vdupq_n_s16(0);
    PB_UNROLL
    for (int m = 0; m < 64; m += 16) {
        const uint8x16_t low = vld1q_u8(x->qs + m), high = low >> 4;
        fours = add_products(fours, as_signed(high & 0x0c), activations_of_run(y, m, 0));
        ones = add_products(ones, as_signed(high & 0x03), activations_of_run(y, m, 1));
        fours = add_products(fours, as_signed(low & 0x0c), activations_of_run(y, m, 2));
        ones = add_products(ones, as_signed(low & 0x03), activations_of_run(y, m, 3));
    }
    return vpaddlq_s16(vsraq_n_s16(ones, fours, 2));
}
#endif

// The tensor's one scale is left to the caller.
PB_INLINE float no_scale(const void *block) {
    (void)block;
    return 1;
}

static const neon_q8_K_steps steps = {.block_bytes = sizeof(block_i2_s),
                                      .sum_factor = 1,
                                      .block_dot = block_dot,
                                      .scale_of = no_scale};

PB_INLINE float row_dot(int64_t n, const void *x, const void *y) {
    return neon_q8_K_dot(&steps, n, x, y);
}
PB_EXPORT_DOT(row_dot);
PB_EXPORT_GEMV_BY_ROWS(row_dot);

// A dequant has no use for sdot. A code picks its float from the palette of a scale of 1.
#ifdef PB_ISA_neon
static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    const uint8_t *x = blocks;
    const uint8x16_t palette = ternary_palette(half_from_float(1));
    for (int64_t i = 0; i < n / 128; i++, x += 32, y += 128) {
        PB_UNROLL
        for (int j = 0; j < 128; j += 16) {
            const uint8x16_t bytes = vld1q_u8(x + j % 32);
            const uint8x16_t moved = j >= 96 ? bytes << 2 : bytes >> (4 - j / 32 * 2);
            store_from_palette(y + j, moved & 0x0c, palette);
        }
    }
}
PB_EXPORT(dequant);
#endif
