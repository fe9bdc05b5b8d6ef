// The table of 16 values fills one register, so a mask or a shift and one lookup decode 16 weights.
// Without sdot, a 16-bit lane holds only two products of values this large.
#include "iq4_nl/block.h"
#include "loops/neon_dequant.h"
#include "loops/neon_q8_0_rows.h"

PB_ALSO_BUILD_FOR(neondot);

PB_INLINE int8x16x2_t values(const void *block) {
    return look_up_nibbles(iq4_nl_values, ((const block_iq4_nl *)block)->qs);
}

PB_INLINE int32x4_t add_part(int32x4_t sums, const void *block, int part, const block_q8_0 *y) {
    (void)part;
    return add_dot_32(sums, values(block), load_32(y->qs), 127);
}

static const neon_q8_0_steps steps = {
    .block_bytes = sizeof(block_iq4_nl), .parts = 1, .sum_factor = 1, .add_part = add_part};

PB_EXPORT_DOT_STATEMENT(*s = neon_q8_0_dot(&steps, n, x, y));

static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    neon_q8_0_gemv(&steps, n, rows, s, x, y);
}
PB_EXPORT(gemv);

// A dequant has no use for sdot.
#ifdef PB_ISA_neon
static const neon_dequant_steps dequant_steps = {.block_bytes = sizeof(block_iq4_nl),
                                                 .value_factor = 1,
                                                 .values = values,
                                                 .scale_of = leading_scale};

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    neon_dequant(&dequant_steps, blocks, y, n);
}
PB_EXPORT(dequant);
#endif
