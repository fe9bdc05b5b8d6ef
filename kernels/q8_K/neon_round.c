// Adding 1.5 x 2^23 rounds halves to even and leaves the integer in the float's low bits, on any
// pipe. A tree of pairwise additions takes the sums, four at a time.
#include "common/neon_quantize.h"
#include "q8_K/block.h"

PB_INLINE int32x4_t halves_to_even(float32x4_t scaled) {
    return (int32x4_t)(scaled + 0x1.8p23f);
}

static void quantize(const float *restrict x, void *restrict blocks, int64_t n) {
    block_q8_K *y = blocks;
    for (int64_t i = 0; i < n / 256; i++, x += 256) {
        const float peak = first_peak(x, 256), r = peak == 0 ? 0 : -127 / peak;
        y[i].d = reciprocal_or_zero(r);
        for (int j = 0; j < 256; j += 64) {
            int16x8_t sums[4];
            PB_UNROLL
            for (int k = 0; k < 4; k++) {
                const int8x16_t values =
                    as_signed(rounded_bytes(x + j + 16 * k, r, halves_to_even));
                vst1q_s8(y[i].qs + j + 16 * k, values);
                sums[k] = vpaddlq_s8(values);
            }
            const int16x8_t halves =
                vpaddq_s16(vpaddq_s16(sums[0], sums[1]), vpaddq_s16(sums[2], sums[3]));
            vst1_s16(y[i].sums + j / 16, vget_low_s16(vpaddq_s16(halves, halves)));
        }
    }
}
PB_EXPORT(quantize);
