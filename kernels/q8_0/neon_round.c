// fcvtas rounds halves away from zero, exactly as the format asks.
#include "common/neon_quantize.h"
#include "q8_0/block.h"

PB_INLINE int32x4_t halves_away(float32x4_t scaled) {
    return vcvtaq_s32_f32(scaled);
}

static void quantize(const float *restrict x, void *restrict blocks, int64_t n) {
    block_q8_0 *y = blocks;
    for (int64_t i = 0; i < n / 32; i++, x += 32) {
        const float d = peak_magnitude(x, 32) / 127, r = reciprocal_or_zero(d);
        const uint8x16_t low = rounded_bytes(x, r, halves_away),
                         high = rounded_bytes(x + 16, r, halves_away);
        y[i].d = half_from_float(d);
        vst1q_s8(y[i].qs, as_signed(low));
        vst1q_s8(y[i].qs + 16, as_signed(high));
    }
}
PB_EXPORT(quantize);
