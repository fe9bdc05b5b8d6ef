// A nibble holds two weights, and is small enough to index a register: one lookup gives the even
// weights, with their bias removed, and another the odd ones. The activations are split to match.
#include "loops/neon_q8_0_rows.h"
#include "q2_0/block.h"

PB_ALSO_BUILD_FOR(neondot);

#define EVEN_WEIGHT(nibble) ((nibble) % 4 - 1)
#define ODD_WEIGHT(nibble) ((nibble) / 4 - 1)

PB_INLINE int32x4_t add_part(int32x4_t sums, const void *block, int part, const block_q8_0 *y) {
    const block_q2_0 *x = block;
    const int8x16_t even = {PB_TABLE_16(EVEN_WEIGHT, 0)}, odd = {PB_TABLE_16(ODD_WEIGHT, 0)};
    const uint8x16_t bytes = vld1q_u8(x->qs), low = bytes & 0x0f, high = bytes >> 4;
    const uint8x16_t nibbles = part == 0 ? vzip1q_u8(low, high) : vzip2q_u8(low, high);
    const int8x16x2_t weights = {{vqtbl1q_s8(even, nibbles), vqtbl1q_s8(odd, nibbles)}};
    const int8x16x2_t in_order = load_32(y->qs);
    const uint8x16x2_t split = vuzpq_u8((uint8x16_t)in_order.val[0], (uint8x16_t)in_order.val[1]);
    const int8x16x2_t activations = {
        {as_signed(opaque(split.val[0])), as_signed(opaque(split.val[1]))}};
    return add_dot_32(sums, weights, activations, 2);
}

static const neon_q8_0_steps steps = {
    .block_bytes = sizeof(block_q2_0), .parts = 2, .sum_factor = 1, .add_part = add_part};

PB_EXPORT_DOT_STATEMENT(*s = neon_q8_0_dot(&steps, n, x, y));

static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    neon_q8_0_gemv(&steps, n, rows, s, x, y);
}
PB_EXPORT(gemv);

// A dequant has no use for sdot.
#ifdef PB_ISA_neon
// A 4 KiB table turns each byte into the shuffle that picks its four floats out of the block's
// palette, so a store costs one vector instruction.
#define PICK_FLOAT(code) (0x03020100 + 0x04040404 * ((code)&3))
#define SHUFFLE(byte)                                                                              \
    { PICK_FLOAT(byte), PICK_FLOAT((byte) >> 2), PICK_FLOAT((byte) >> 4), PICK_FLOAT((byte) >> 6) }
static const uint32x4_t shuffle_of_byte[256] = {PB_TABLE_256(SHUFFLE)};

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    const block_q2_0 *x = blocks;
    for (int64_t i = 0; i < n / 64; i++) {
        const uint8x16_t palette = ternary_palette(x[i].d);
        PB_UNROLL
        for (int m = 0; m < 16; m++, y += 4)
            vst1q_f32(y, (float32x4_t)vqtbl1q_u8(palette, (uint8x16_t)shuffle_of_byte[x[i].qs[m]]));
    }
}
PB_EXPORT(dequant);
#endif
