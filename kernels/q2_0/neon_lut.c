// Nibble lookups, with widening multiplies. To dequantise, a 4 KiB table turns each byte into the
// shuffle that picks its four floats out of the block's palette: one vector instruction a store.
#include "q2_0/neon_dot.h"

EXPORT_DOT_AND_GEMV();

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
