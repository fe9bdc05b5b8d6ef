// The tuned loops of q4_0 and q4_cast, four nibbles at a time. The including file defines:
//   nibbles(word, high)  a byte for each: BIAS more than VALUE_FACTOR times a weight's integer
//   value_of(bytes, i)   one of them as a float, less BIAS
#pragma once

#include "q4_0/cuda_block.h"

PB_DEVICE void dequant_quad(const Block *x, unsigned quad, float values[4]) {
    const uint32_t bytes = nibbles(load_4_even(x->qs + 4 * (quad % 4)), quad / 4);
    const float d = float_of_half(x->d) * (1.0f / (float)VALUE_FACTOR);
    PB_UNROLLED
    for (int i = 0; i < 4; i++)
        values[i] = value_of(bytes, i) * d;
}

#include "cuda/tiles.h"
#include "cuda/wide_dequant.h"

enum { GEMV_THREADS = 256, GEMV_RESIDENT = 4 };

// The bias comes off once for all the rows, as its product with the activations.
PB_DEVICE void add_blocks(const LoadedBlock x[THREAD_ROWS], const Activations *y, unsigned t,
                          float totals[THREAD_ROWS]) {
    (void)t;
    uint32_t activations[8];
    int start = 0;
    PB_UNROLLED
    for (int w = 0; w < 8; w++) {
        activations[w] = load_4_even(y->qs + 4 * w);
        if (BIAS > 0)
            start = dp4a_ss(0x01010101U * (uint8_t)-BIAS, activations[w], start);
    }
    const float scale = float_of_half(y->d) * (1.0f / (float)VALUE_FACTOR);
    PB_UNROLLED
    for (int r = 0; r < THREAD_ROWS; r++) {
        int sum = start;
        PB_UNROLLED
        for (unsigned w = 0; w < 8; w++)
            sum = dp4a_ss(nibbles(x[r].codes[w % 4], w / 4), activations[w], sum);
        totals[r] += (float)sum * (float_of_half(x[r].d) * scale);
    }
}

#include "cuda/wide_gemv.h"
