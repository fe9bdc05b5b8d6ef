// Two comparisons round a weight to a trit; Horner's rule and one multiply make five a byte.
#include "common/scalar.h"
#include "fixed3/block.h"
#include "tq1_0/block.h"

PB_INLINE void quantize_run(const float *x, float r, int bytes, int trits, uint8_t *qs) {
    for (int m = 0; m < bytes; m++) {
        unsigned number = 0;
        for (int k = 0; k < 5; k++)
            number = 3 * number + (k < trits ? ternary_code(x[bytes * k + m] * r) : 0);
        qs[m] = fixed3_from_number(number);
    }
}

static void quantize(const float *restrict x, void *restrict blocks, int64_t n) {
    block_tq1_0 *y = blocks;
    for (int64_t i = 0; i < n / 256; i++, x += 256) {
        const float d = largest_magnitude(x, 256), r = reciprocal_or_zero(d);
        y[i].d = half_from_float(d);
        quantize_run(x, r, 32, 5, y[i].qs);
        quantize_run(x + 160, r, 16, 5, y[i].qs + 32);
        quantize_run(x + 240, r, 4, 4, y[i].qh);
    }
}
PB_EXPORT(quantize);
