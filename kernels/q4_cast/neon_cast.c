// bit_cast: mask or shift a nibble up, and read the byte as signed. That is two instructions for 32
// weights, which come out 16 times too large. The 1/16 is applied in f32, where it is exact.
//
// The 32-bit sums of sdot have room for that factor. Without sdot, only two products fit 16 bits,
// so a block is widened twice.
#include "loops/neon_dequant.h"
#include "loops/neon_q8_0_rows.h"
#include "q4_0/block.h"

PB_ALSO_BUILD_FOR(neondot);

PB_INLINE int8x16x2_t values(const void *block) {
    const uint8x16_t bytes = vld1q_u8(((const block_q4 *)block)->qs);
    return (int8x16x2_t){{as_signed(bytes << 4), as_signed(bytes & 0xf0)}};
}

PB_INLINE int32x4_t add_part(int32x4_t sums, const void *block, int part, const block_q8_0 *y) {
    (void)part;
    return add_dot_32(sums, values(block), load_32(y->qs), 8 * 16);
}

static const neon_q8_0_steps steps = {
    .block_bytes = sizeof(block_q4), .parts = 1, .sum_factor = 16, .add_part = add_part};

PB_EXPORT_DOT_STATEMENT(*s = neon_q8_0_dot(&steps, n, x, y));

static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    neon_q8_0_gemv(&steps, n, rows, s, x, y);
}
PB_EXPORT(gemv);

// A dequant has no use for sdot.
#ifdef PB_ISA_neon
static const neon_dequant_steps dequant_steps = {.block_bytes = sizeof(block_q4),
                                                 .value_factor = 16,
                                                 .values = values,
                                                 .scale_of = leading_scale};

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    neon_dequant(&dequant_steps, blocks, y, n);
}
PB_EXPORT(dequant);
#endif
