// Rounds halves to even by adding 1.5 x 2^23, which leaves the integer in the float's low bits.
#include "common/scalar.h"
#include "q8_K/block.h"

static void quantize(const float *restrict x, void *restrict blocks, int64_t n) {
    block_q8_K *y = blocks;
    for (int64_t i = 0; i < n / 256; i++, x += 256) {
        const float largest = first_of_largest_magnitude(x, 256);
        const float r = largest == 0 ? 0 : -127 / largest;
        y[i].d = reciprocal_or_zero(r);
        for (int group = 0; group < 16; group++) {
            int sum = 0;
            for (int j = 16 * group; j < 16 * group + 16; j++) {
                y[i].qs[j] = (int8_t)bits_of_float(x[j] * r + 0x1.8p23f);
                sum += y[i].qs[j];
            }
            y[i].sums[group] = (int16_t)sum;
        }
    }
}
PB_EXPORT(quantize);
