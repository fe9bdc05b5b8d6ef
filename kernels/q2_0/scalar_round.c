// Two comparisons round a weight to its code.
#include "common/scalar.h"
#include "q2_0/block.h"

static void quantize(const float *restrict x, void *restrict blocks, int64_t n) {
    block_q2_0 *y = blocks;
    for (int64_t i = 0; i < n / 64; i++, x += 64) {
        const float d = largest_magnitude(x, 64), r = reciprocal_or_zero(d);
        y[i].d = half_from_float(d);
        for (int m = 0; m < 16; m++)
            y[i].qs[m] = four_ternary_codes(x + 4 * m, 1, r);
    }
}
PB_EXPORT(quantize);
