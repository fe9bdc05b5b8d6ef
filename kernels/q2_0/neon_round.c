// A scaled weight's top byte gives its code. Neighbours merge twice: codes into nibbles, and
// nibbles into bytes.
#include "common/neon_quantize.h"
#include "q2_0/block.h"

PB_INLINE uint8x16_t nibbles_of(const float *x, float r) {
    const uint8x16x2_t codes = vuzpq_u8(ternary_codes(x, r), ternary_codes(x + 16, r));
    return vsliq_n_u8(codes.val[0], codes.val[1], 2);
}

static void quantize(const float *restrict x, void *restrict blocks, int64_t n) {
    block_q2_0 *y = blocks;
    for (int64_t i = 0; i < n / 64; i++, x += 64) {
        const float d = peak_magnitude(x, 64), r = reciprocal_or_zero(d);
        const uint8x16x2_t nibbles = vuzpq_u8(nibbles_of(x, r), nibbles_of(x + 32, r));
        y[i].d = half_from_float(d);
        vst1q_u8(y[i].qs, vsliq_n_u8(nibbles.val[0], nibbles.val[1], 4));
    }
}
PB_EXPORT(quantize);
