// Two comparisons round a weight to its code.
#include "common/scalar.h"
#include "tq2_0/block.h"

static void quantize(const float *restrict x, void *restrict blocks, int64_t n) {
    block_tq2_0 *y = blocks;
    for (int64_t i = 0; i < n / 256; i++) {
        const float d = largest_magnitude(x, 256), r = reciprocal_or_zero(d);
        y[i].d = half_from_float(d);
        for (int half = 0; half < 2; half++, x += 128)
            for (int m = 0; m < 32; m++)
                y[i].qs[32 * half + m] = four_ternary_codes(x + m, 32, r);
    }
}
PB_EXPORT(quantize);
