// Fields stay in place. Masked but not shifted, a field is 4 times its code; it gets an accumulator
// of its own, whose sum is shifted down, exactly, at the end. A 16-bit lane has no room for a
// factor of 16, so the high nibble moves down first; the largest sum is then 16 x 12 x 127. The
// codes are unsigned, and the activations' stored sums remove the bias.
#include "loops/neon_q8_K_rows.h"
#include "tq2_0/block.h"

PB_INLINE int32x4_t block_dot(const void *block, const block_q8_K *y) {
    const block_tq2_0 *x = block;
    int16x8_t ones = -bias_of_codes(y), fours = vdupq_n_s16(0);
    PB_UNROLL
    for (int m = 0; m < 64; m += 16) {
        const uint8x16_t low = vld1q_u8(x->qs + m), high = low >> 4;
        ones = add_products(ones, as_signed(low & 0x03), activations_of_run(y, m, 0));
        fours = add_products(fours, as_signed(low & 0x0c), activations_of_run(y, m, 1));
        ones = add_products(ones, as_signed(high & 0x03), activations_of_run(y, m, 2));
        fours = add_products(fours, as_signed(high & 0x0c), activations_of_run(y, m, 3));
    }
    return vpaddlq_s16(vsraq_n_s16(ones, fours, 2));
}

static const neon_q8_K_steps steps = {
    .block_bytes = sizeof(block_tq2_0), .sum_factor = 1, .block_dot = block_dot};

PB_INLINE float row_dot(int64_t n, const void *x, const void *y) {
    return neon_q8_K_dot(&steps, n, x, y);
}
PB_EXPORT_DOT(row_dot);
PB_EXPORT_GEMV_BY_ROWS(row_dot);

// A code picks its float from the block's palette.
static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    const block_tq2_0 *x = blocks;
    for (int64_t i = 0; i < n / 256; i++, y += 256) {
        const uint8x16_t palette = ternary_palette(x[i].d);
        for (int m = 0; m < 64; m += 16) {
            const uint8x16_t bytes = vld1q_u8(x[i].qs + m);
            PB_UNROLL
            for (int k = 0; k < 4; k++) {
                const uint8x16_t moved = k == 0 ? bytes << 2 : bytes >> (2 * k - 2);
                store_from_palette(y + m / 32 * 128 + 32 * k + m % 32, moved & 0x0c, palette);
            }
        }
    }
}
PB_EXPORT(dequant);
