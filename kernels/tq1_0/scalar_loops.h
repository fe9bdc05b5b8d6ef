// The scalar loops of tq1_0. The including file defines decode_byte, which returns a byte's five
// trits, in the space that it is lent or elsewhere.
#pragma once

#include "common/scalar.h"
#include "q8_K/block.h"
#include "tq1_0/block.h"

// In a run of `bytes` bytes, trit k of byte m is weight bytes * k + m.
PB_INLINE void dequant_run(const uint8_t *qs, int bytes, int trits, const float *scaled, float *y) {
    for (int m = 0; m < bytes; m++) {
        const uint8_t *codes = decode_byte(qs[m], (uint8_t[5]){0});
        for (int k = 0; k < trits; k++)
            y[bytes * k + m] = scaled[codes[k]];
    }
}

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    const block_tq1_0 *x = blocks;
    for (int64_t i = 0; i < n / 256; i++, y += 256) {
        const float d = float_from_half(x[i].d), scaled[3] = {-d, 0 * d, d};
        dequant_run(x[i].qs, 32, 5, scaled, y);
        dequant_run(x[i].qs + 32, 16, 5, scaled, y + 160);
        dequant_run(x[i].qh, 4, 4, scaled, y + 240);
    }
}
PB_EXPORT(dequant);

PB_INLINE int dot_run(const uint8_t *qs, int bytes, int trits, const int8_t *activations) {
    int sum = 0;
#pragma GCC unroll 1
    for (int m = 0; m < bytes; m++) {
        const uint8_t *codes = decode_byte(qs[m], (uint8_t[5]){0});
        for (int k = 0; k < trits; k++)
            sum += codes[k] * activations[bytes * k + m];
    }
    return sum;
}

PB_INLINE float row_dot(int64_t n, const block_tq1_0 *x, const block_q8_K *y) {
    float total = 0;
    for (int64_t i = 0; i < n / 256; i++) {
        const int sum = dot_run(x[i].qs, 32, 5, y[i].qs) +
                        dot_run(x[i].qs + 32, 16, 5, y[i].qs + 160) +
                        dot_run(x[i].qh, 4, 4, y[i].qs + 240) - sum_of_activations(&y[i]);
        total += (float)sum * (float_from_half(x[i].d) * y[i].d);
    }
    return total;
}
PB_EXPORT_DOT(row_dot);
