// A scaled weight's top byte gives its trit; Horner's rule and fixed3's scaling make five a byte.
#include "common/neon_quantize.h"
#include "loops/neon_trits.h"
#include "tq1_0/block.h"

// 16 bytes, whose trits lie `stride` weights apart.
PB_INLINE uint8x16_t five_trit_bytes(const float *x, int stride, float r) {
    uint8x16_t numbers = ternary_codes(x, r);
    PB_UNROLL
    for (int k = 1; k < 5; k++)
        numbers = vmlaq_u8(ternary_codes(x + stride * k, r), numbers, vdupq_n_u8(3));
    return fixed3_from_numbers(numbers);
}

// The four bytes of qh. Each word of codes is one trit of all four, and no byte of the sum carries.
PB_INLINE uint32_t four_trit_bytes(const float *x, float r) {
    const uint32_t numbers =
        vaddvq_u32((uint32x4_t)ternary_codes(x, r) * (uint32x4_t){81, 27, 9, 3});
    return ((uint32x4_t)fixed3_from_numbers((uint8x16_t)vdupq_n_u32(numbers)))[0];
}

static void quantize(const float *restrict x, void *restrict blocks, int64_t n) {
    block_tq1_0 *y = blocks;
    for (int64_t i = 0; i < n / 256; i++, x += 256) {
        const float d = peak_magnitude(x, 256), r = reciprocal_or_zero(d);
        y[i].d = half_from_float(d);
        vst1q_u8(y[i].qs, five_trit_bytes(x, 32, r));
        vst1q_u8(y[i].qs + 16, five_trit_bytes(x + 16, 32, r));
        vst1q_u8(y[i].qs + 32, five_trit_bytes(x + 160, 16, r));
        const uint32_t qh = four_trit_bytes(x + 240, r);
        memcpy(y[i].qh, &qh, sizeof qh);
    }
}
PB_EXPORT(quantize);
