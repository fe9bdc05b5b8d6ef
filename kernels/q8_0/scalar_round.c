// Rounds halves away from zero without roundf: add the float just below 0.5, and truncate. A full
// 0.5 would round that same float up to 1.
#include "common/scalar.h"
#include "q8_0/block.h"

static void quantize(const float *restrict x, void *restrict blocks, int64_t n) {
    block_q8_0 *y = blocks;
    for (int64_t i = 0; i < n / 32; i++, x += 32) {
        const float d = largest_magnitude(x, 32) / 127, r = reciprocal_or_zero(d);
        y[i].d = half_from_float(d);
        for (int j = 0; j < 32; j++)
            y[i].qs[j] = (int8_t)(x[j] * r + copysignf(0x1.fffffep-2f, x[j]));
    }
}
PB_EXPORT(quantize);
