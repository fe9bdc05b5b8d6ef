// The table of 16 values fills one register, so a mask or a shift and one lookup decode 16 weights.
// The values are small, so even without sdot a whole block sums in 16 bits.
#include "loops/neon_dequant.h"
#include "loops/neon_q8_0_rows.h"
#include "mxfp4/block.h"

PB_ALSO_BUILD_FOR(neondot);

PB_INLINE int8x16x2_t values(const void *block) {
    return look_up_nibbles(mxfp4_values, ((const block_mxfp4 *)block)->qs);
}

PB_INLINE int32x4_t add_part(int32x4_t sums, const void *block, int part, const block_q8_0 *y) {
    (void)part;
    return add_dot_32(sums, values(block), load_32(y->qs), 12);
}

// The upper half of each exponent's scale: a power of two has nothing in its lower half.
#define UPPER_HALF(e) ((uint16_t)((e) < 2 ? 0x20 * ((e) + 1) : 0x80 * ((e)-1)))
static const uint16_t scale_table[256] = {PB_TABLE_256(UPPER_HALF)};

static const neon_q8_0_steps steps = {.block_bytes = sizeof(block_mxfp4),
                                      .parts = 1,
                                      .sum_factor = 1,
                                      .add_part = add_part,
                                      .scale_table = scale_table};

PB_EXPORT_DOT_STATEMENT(*s = neon_q8_0_dot(&steps, n, x, y));

static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    neon_q8_0_gemv(&steps, n, rows, s, x, y);
}
PB_EXPORT(gemv);

// A dequant has no use for sdot.
#ifdef PB_ISA_neon
static const neon_dequant_steps dequant_steps = {.block_bytes = sizeof(block_mxfp4),
                                                 .value_factor = 1,
                                                 .values = values,
                                                 .scale_of = mxfp4_block_scale};

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    neon_dequant(&dequant_steps, blocks, y, n);
}
PB_EXPORT(dequant);
#endif
