// A scaled weight's top byte gives its code, and shift-and-insert stacks four codes in a byte.
#include "common/neon_quantize.h"
#include "tq2_0/block.h"

static void quantize(const float *restrict x, void *restrict blocks, int64_t n) {
    block_tq2_0 *y = blocks;
    for (int64_t i = 0; i < n / 256; i++, x += 256) {
        const float d = peak_magnitude(x, 256), r = reciprocal_or_zero(d);
        y[i].d = half_from_float(d);
        for (int m = 0; m < 64; m += 16) {
            const float *first = x + m / 32 * 128 + m % 32;
            uint8x16_t bytes = ternary_codes(first + 96, r);
            PB_UNROLL
            for (int k = 2; k >= 0; k--)
                bytes = vsliq_n_u8(ternary_codes(first + 32 * k, r), bytes, 2);
            vst1q_u8(y[i].qs + m, bytes);
        }
    }
}
PB_EXPORT(quantize);
