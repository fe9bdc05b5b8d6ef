// The scalar dequant and dot of tq1_0. A block is three runs of bytes: 32 and 16 that hold five
// trits each, and 4 that hold four. In a run of `bytes` bytes, trit k of byte m is weight
// bytes * k + m.
#pragma once

#include "common/scalar.h"
#include "q8_K/block.h"
#include "tq1_0/block.h"

// Returns a byte's five trits, either in the five bytes of `space` or from a table of its own.
typedef const uint8_t *scalar_byte_step(uint8_t byte, uint8_t *space);

PB_INLINE void dequant_byte_run(scalar_byte_step *decode, const uint8_t *qs, int bytes, int trits,
                                const float *scaled, float *y) {
    for (int m = 0; m < bytes; m++) {
        const uint8_t *codes = decode(qs[m], (uint8_t[5]){0});
        for (int k = 0; k < trits; k++)
            y[bytes * k + m] = scaled[codes[k]];
    }
}

PB_INLINE void dequant_by_bytes(scalar_byte_step *decode, const block_tq1_0 *x, float *y,
                                int64_t n) {
    for (int64_t i = 0; i < n / 256; i++, y += 256) {
        const float d = float_from_half(x[i].d), scaled[3] = {-d, 0 * d, d};
        dequant_byte_run(decode, x[i].qs, 32, 5, scaled, y);
        dequant_byte_run(decode, x[i].qs + 32, 16, 5, scaled, y + 160);
        dequant_byte_run(decode, x[i].qh, 4, 4, scaled, y + 240);
    }
}

PB_INLINE int dot_byte_run(scalar_byte_step *decode, const uint8_t *qs, int bytes, int trits,
                           const int8_t *activations) {
    int sum = 0;
#pragma GCC unroll 1
    for (int m = 0; m < bytes; m++) {
        const uint8_t *codes = decode(qs[m], (uint8_t[5]){0});
        for (int k = 0; k < trits; k++)
            sum += codes[k] * activations[bytes * k + m];
    }
    return sum;
}

// A trit is its weight plus 1, so the activations' sum comes off once for each block.
PB_INLINE float dot_by_bytes(scalar_byte_step *decode, int64_t n, const block_tq1_0 *x,
                             const block_q8_K *y) {
    float total = 0;
    for (int64_t i = 0; i < n / 256; i++) {
        const int sum = dot_byte_run(decode, x[i].qs, 32, 5, y[i].qs) +
                        dot_byte_run(decode, x[i].qs + 32, 16, 5, y[i].qs + 160) +
                        dot_byte_run(decode, x[i].qh, 4, 4, y[i].qs + 240) -
                        sum_of_activations(&y[i]);
        total += (float)sum * (float_from_half(x[i].d) * y[i].d);
    }
    return total;
}
