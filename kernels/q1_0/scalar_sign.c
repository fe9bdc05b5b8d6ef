// One comparison a weight. The magnitudes must be summed in order, and that chain sets the pace.
#include "common/scalar.h"
#include "q1_0/block.h"

static void quantize(const float *restrict x, void *restrict blocks, int64_t n) {
    block_q1_0 *y = blocks;
    for (int64_t i = 0; i < n / 128; i++) {
        float magnitudes = 0;
        for (int m = 0; m < 16; m++, x += 8) {
            unsigned byte = 0;
            for (int k = 0; k < 8; k++) {
                magnitudes += fabsf(x[k]);
                byte |= (unsigned)(x[k] >= 0) << k;
            }
            y[i].qs[m] = (uint8_t)byte;
        }
        y[i].d = half_from_float(magnitudes / 128);
    }
}
PB_EXPORT(quantize);
