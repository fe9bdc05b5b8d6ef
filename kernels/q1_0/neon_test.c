// Bit tests, with widening multiplies. To dequantise, each bit shifts to the top of a word and
// becomes the sign of d.
#include "q1_0/neon_dot.h"

EXPORT_DOT_AND_GEMV();

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    const block_q1_0 *x = blocks;
    for (int64_t i = 0; i < n / 128; i++) {
        const float32x4_t d = vdupq_n_f32(float_from_half(x[i].d));
        for (int m = 0; m < 16; m += 4) {
            uint32_t word;
            memcpy(&word, x[i].qs + m, sizeof word);
            const uint32x4_t signs = vdupq_n_u32(x[i].d & 0x8000 ? word : ~word);
            PB_UNROLL
            for (int k = 0; k < 32; k += 4, y += 4) {
                const uint32x4_t moved = vshlq_u32(signs, (int32x4_t){31, 30, 29, 28} - k);
                vst1q_f32(y, vbslq_f32(vdupq_n_u32(1U << 31), (float32x4_t)moved, d));
            }
        }
    }
}
PB_EXPORT(dequant);
