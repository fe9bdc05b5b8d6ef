// No trit is extracted. Since 256 w(k) = 3 x(k) - x(k+1), a dot product of weights is a combination
// of two dot products of fractions, which sdot takes as they are. Both stay below 2^22.
#include "loops/neon_q8_K_rows.h"
#include "tq1_0/neon_fractions.h"

PB_INLINE int32x4_t block_dot(const void *block, const block_q8_K *y) {
    const block_tq1_0 *x = block;
    const uint8x16_t last = last_fractions(x);
    const int8x16_t last_activations = vld1q_s8(y->qs + 240);
    int32x4_t before = vdotq_s32(vdupq_n_s32(0), as_signed(last), last_activations);
    int32x4_t after = vdotq_s32(vdupq_n_s32(0), as_signed(tripled(last)), last_activations);
    PB_UNROLL
    for (int m = 0; m < 48; m += 16) {
        const uint8x16_t first = first_fractions(x, m);
        uint8x16_t fractions = first;
        PB_UNROLL
        for (int k = 0; k < 5; k++) {
            const int8x16_t activations = vld1q_s8(y->qs + TQ1_0_WEIGHT_OF_TRIT(m, k));
            before = vdotq_s32(before, as_signed(fractions), activations);
            fractions = fractions_at(k + 1, first, fractions);
            after = vdotq_s32(after, as_signed(fractions), activations);
        }
    }
    return 3 * before - after;
}

static const neon_q8_K_steps steps = {
    .block_bytes = sizeof(block_tq1_0), .sum_factor = 256, .block_dot = block_dot};

PB_INLINE float row_dot(int64_t n, const void *x, const void *y) {
    return neon_q8_K_dot(&steps, n, x, y);
}
PB_EXPORT_DOT(row_dot);
PB_EXPORT_GEMV_BY_ROWS(row_dot);
