// No trit is extracted. Since 256 w(k) = 3 x(k) - x(k+1), a dot product of weights is a combination
// of two dot products of fractions, which sdot takes as they are. Both stay below 2^22.
#include "tq1_0/neon_steps.h"

enum { PARTS = 1, SUM_FACTOR = 256 };

PB_INLINE int32x4_t add_part(int32x4_t sums, const block_tq1_0 *x, int part, const block_q8_K *y) {
    (void)part;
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
            const int8x16_t activations = vld1q_s8(y->qs + weight_index(m, k));
            before = vdotq_s32(before, as_signed(fractions), activations);
            fractions = fractions_at(k + 1, first, fractions);
            after = vdotq_s32(after, as_signed(fractions), activations);
        }
    }
    return sums + (3 * before - after);
}

#include "common/neon_rows.h"

PB_EXPORT_DOT(row_dot);
PB_EXPORT_GEMV_BY_ROWS(row_dot);
