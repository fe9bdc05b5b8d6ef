// The article's loop, a byte at a time. The including file defines decode_byte(byte, trits).
#pragma once

#include "tq1_0/cuda_block.h"

enum { BYTE_THREADS = 64 };

PB_DEVICE void dequant_byte(const Block *x, unsigned m, float *y) {
    if (m >= CODE_BYTES)
        return;
    const float d = float_of_half(x->d);
    int trits[5];
    decode_byte(((const uint8_t *)x)[m], trits);
    PB_UNROLLED
    for (unsigned k = 0; k < 5; k++)
        if (k < trits_in_byte(m))
            y[weight_of_trit(m, k)] = (float)(trits[k] - 1) * d;
}

PB_DEVICE float block_dot(const Block *x, const Activations *y) {
    int sum = 0;
    PB_UNROLLED
    for (unsigned m = 0; m < CODE_BYTES; m++) {
        int trits[5];
        decode_byte(((const uint8_t *)x)[m], trits);
        PB_UNROLLED
        for (unsigned k = 0; k < 5; k++)
            if (k < trits_in_byte(m))
                sum += (trits[k] - 1) * y->qs[weight_of_trit(m, k)];
    }
    return (float)sum * (float_of_half(x->d) * y->d);
}

#include "cuda/plain.h"
