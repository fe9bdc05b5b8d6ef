// The article's loop, a byte at a time. The including file defines how a nibble is read: low_value
// and high_value give VALUE_FACTOR times a weight's integer.
#pragma once

#include "q4_0/cuda_block.h"

enum { BYTE_THREADS = 16 };

PB_DEVICE void dequant_byte(const Block *x, unsigned j, float *y) {
    const float d = float_of_half(x->d) * (1.0f / (float)VALUE_FACTOR);
    const uint8_t byte = x->qs[j];
    y[j] = (float)low_value(byte) * d;
    y[j + 16] = (float)high_value(byte) * d;
}

PB_DEVICE float block_dot(const Block *x, const Activations *y) {
    int sum = 0;
    PB_UNROLLED
    for (int j = 0; j < 16; j++)
        sum += low_value(x->qs[j]) * y->qs[j] + high_value(x->qs[j]) * y->qs[j + 16];
    return (float)sum * (float_of_half(x->d) * float_of_half(y->d) * (1.0f / (float)VALUE_FACTOR));
}

#include "cuda/plain.h"
