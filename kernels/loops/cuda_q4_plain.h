// The article's loop over a block of q4_0 or q4_cast, a byte at a time.
#pragma once

#include "loops/cuda_plain.h"
#include "q4_0/block.h"
#include "q8_0/block.h"

enum { Q4_BYTE_THREADS = 16, Q4_PLAIN_PIECE = PLAIN_THREADS / Q4_BYTE_THREADS * 32 };

// `factor` times the integer of a byte's low nibble, or of its high one. The factor is a power of
// two, so dividing the scale by it is exact.
typedef int q4_nibble_step(uint8_t byte);

PB_DEVICE void q4_dequant_byte(q4_nibble_step *low_value, q4_nibble_step *high_value, int factor,
                               const block_q4 *x, unsigned j, float *y) {
    const float d = float_of_half(x->d) * (1.0f / (float)factor);
    const uint8_t byte = x->qs[j];
    y[j] = (float)low_value(byte) * d;
    y[j + 16] = (float)high_value(byte) * d;
}

PB_DEVICE float q4_dot_by_bytes(q4_nibble_step *low_value, q4_nibble_step *high_value, int factor,
                                const block_q4 *x, const block_q8_0 *y) {
    int sum = 0;
    PB_UNROLLED
    for (int j = 0; j < 16; j++)
        sum += low_value(x->qs[j]) * y->qs[j] + high_value(x->qs[j]) * y->qs[j + 16];
    return (float)sum * (float_of_half(x->d) * float_of_half(y->d) * (1.0f / (float)factor));
}
