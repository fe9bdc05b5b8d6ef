// Fields stay in place: one instruction isolates 16 weights, and one sdot multiplies them. Masked
// but not shifted, a field is 4 or 16 times its code; it gets an accumulator of its own, whose sum
// is shifted down, exactly, at the end. The codes are unsigned, and the activations' stored sums
// remove the bias.
#include "loops/neon_q8_K_rows.h"
#include "tq2_0/block.h"

PB_INLINE int32x4_t block_dot(const void *block, const block_q8_K *y) {
    const block_tq2_0 *x = block;
    int32x4_t ones = vpaddlq_s16(-bias_of_codes(y)), fours = vdupq_n_s32(0), sixteens = fours;
    PB_UNROLL
    for (int m = 0; m < 64; m += 16) {
        const uint8x16_t bytes = vld1q_u8(x->qs + m);
        ones = vdotq_s32(ones, as_signed(bytes & 0x03), activations_of_run(y, m, 0));
        fours = vdotq_s32(fours, as_signed(bytes & 0x0c), activations_of_run(y, m, 1));
        sixteens = vdotq_s32(sixteens, as_signed(bytes & 0x30), activations_of_run(y, m, 2));
        ones = vdotq_s32(ones, as_signed(bytes >> 6), activations_of_run(y, m, 3));
    }
    return vsraq_n_s32(vsraq_n_s32(ones, fours, 2), sixteens, 4);
}

static const neon_q8_K_steps steps = {
    .block_bytes = sizeof(block_tq2_0), .sum_factor = 1, .block_dot = block_dot};

PB_INLINE float row_dot(int64_t n, const void *x, const void *y) {
    return neon_q8_K_dot(&steps, n, x, y);
}
PB_EXPORT_DOT(row_dot);
PB_EXPORT_GEMV_BY_ROWS(row_dot);
