// The reference's multiply, add and truncation, unfused. The clamp waits until the codes are bytes.
#include "common/neon_quantize.h"
#include "q4_0/block.h"

PB_INLINE int32x4_t biased(float32x4_t scaled) {
    return vcvtq_s32_f32(scaled + 8.5f);
}

PB_INLINE uint8x16_t nibbles_of(const float *x, float r) {
    return vminq_u8(rounded_bytes(x, r, biased), vdupq_n_u8(15));
}

static void quantize(const float *restrict x, void *restrict blocks, int64_t n) {
    block_q4 *y = blocks;
    for (int64_t i = 0; i < n / 32; i++, x += 32) {
        const float d = first_peak(x, 32) * -0.125f, r = reciprocal_or_zero(d);
        const uint8x16_t bytes = vsliq_n_u8(nibbles_of(x, r), nibbles_of(x + 16, r), 4);
        y[i].d = half_from_float(d);
        vst1q_u8(y[i].qs, bytes);
    }
}
PB_EXPORT(quantize);
