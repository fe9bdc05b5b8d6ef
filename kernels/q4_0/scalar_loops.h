// The scalar loops of q4_0 and q4_cast, which differ only in how they read a nibble. The including
// file defines that: low_value and high_value give VALUE_FACTOR times a weight's integer.
#pragma once

#include "common/scalar.h"
#include "q4_0/block.h"
#include "q8_0/block.h"

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    const block_q4 *x = blocks;
    for (int64_t i = 0; i < n / 32; i++, y += 32) {
        const float d = float_from_half(x[i].d) * (1.0f / (float)VALUE_FACTOR);
        PB_KEEP_LOOP
        for (int j = 0; j < 16; j++) {
            y[j] = (float)low_value(x[i].qs[j]) * d;
            y[j + 16] = (float)high_value(x[i].qs[j]) * d;
        }
    }
}
PB_EXPORT(dequant);

PB_INLINE float row_dot(int64_t n, const block_q4 *x, const block_q8_0 *y) {
    float total = 0;
    for (int64_t i = 0; i < n / 32; i++) {
        int sum = 0;
        PB_KEEP_LOOP
        for (int j = 0; j < 16; j++)
            sum += low_value(x[i].qs[j]) * y[i].qs[j] + high_value(x[i].qs[j]) * y[i].qs[j + 16];
        total += (float)sum * (float_from_half(x[i].d) * float_from_half(y[i].d));
    }
    return total * (1.0f / (float)VALUE_FACTOR);
}
PB_EXPORT_DOT(row_dot);
PB_EXPORT_GEMV_BY_ROWS(row_dot);
