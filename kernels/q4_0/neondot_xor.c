// bit_cast on q4_0's own bytes: flipping a biased nibble's top bit makes it two's complement. That
// is three instructions for 32 weights, which come out 16 times too large. The 1/16 is applied in
// f32, where it is exact.
#include "loops/neon_q8_0_rows.h"
#include "q4_0/block.h"

PB_INLINE int8x16x2_t values(const void *block) {
    const uint8x16_t flipped = opaque(vld1q_u8(((const block_q4 *)block)->qs) ^ 0x88);
    return (int8x16x2_t){{as_signed(flipped << 4), as_signed(flipped & 0xf0)}};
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
