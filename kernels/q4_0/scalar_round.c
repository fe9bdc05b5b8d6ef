// The value of largest magnitude maps to -8, which leaves its negation to be clamped to +7.
#include "common/scalar.h"
#include "q4_0/block.h"

PB_INLINE int nibble(float scaled) {
    const int code = (int)(scaled + 8.5f);
    return code < 15 ? code : 15;
}

static void quantize(const float *restrict x, void *restrict blocks, int64_t n) {
    block_q4 *y = blocks;
    for (int64_t i = 0; i < n / 32; i++, x += 32) {
        const float d = first_of_largest_magnitude(x, 32) * -0.125f, r = reciprocal_or_zero(d);
        y[i].d = half_from_float(d);
        for (int j = 0; j < 16; j++)
            y[i].qs[j] = (uint8_t)(nibble(x[j] * r) | nibble(x[j + 16] * r) << 4);
    }
}
PB_EXPORT(quantize);
