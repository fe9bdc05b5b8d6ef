// There is nothing to decode: this is what a dot product costs with no unpacking at all. A block is
// two sdot instructions. Without sdot it takes widening multiplies, of which two fit 16 bits
// because an activation is never -128.
#include "loops/neon_dequant.h"
#include "loops/neon_q8_0_rows.h"
#include "q8_0/block.h"

PB_ALSO_BUILD_FOR(neondot);

PB_INLINE int8x16x2_t values(const void *block) {
    return load_32(((const block_q8_0 *)block)->qs);
}

PB_INLINE int32x4_t add_part(int32x4_t sums, const void *block, int part, const block_q8_0 *y) {
    (void)part;
    return add_dot_32(sums, values(block), load_32(y->qs), 128);
}

static const neon_q8_0_steps steps = {
    .block_bytes = sizeof(block_q8_0), .parts = 1, .sum_factor = 1, .add_part = add_part};

PB_EXPORT_DOT_STATEMENT(*s = neon_q8_0_dot(&steps, n, x, y));

static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    neon_q8_0_gemv(&steps, n, rows, s, x, y);
}
PB_EXPORT(gemv);

// A dequant has no use for sdot.
#ifdef PB_ISA_neon
static const neon_dequant_steps dequant_steps = {.block_bytes = sizeof(block_q8_0),
                                                 .value_factor = 1,
                                                 .values = values,
                                                 .scale_of = leading_scale};

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    neon_dequant(&dequant_steps, blocks, y, n);
}
PB_EXPORT(dequant);
#endif
