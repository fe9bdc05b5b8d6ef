// The article's loop over a block of tq1_0, a byte at a time.
#pragma once

#include "loops/cuda_plain.h"
#include "q8_K/block.h"
#include "tq1_0/block.h"

enum { TQ1_0_CODE_BYTES = 52 };
enum { TQ1_0_BYTE_THREADS = 64, TQ1_0_PLAIN_PIECE = PLAIN_THREADS / TQ1_0_BYTE_THREADS * 256 };

// Gives a byte's five trits, each 0, 1 or 2.
typedef void tq1_0_byte_step(uint8_t byte, int trits[5]);

PB_DEVICE void tq1_0_dequant_byte(tq1_0_byte_step *decode_byte, const block_tq1_0 *x, unsigned m,
                                  float *y) {
    if (m >= TQ1_0_CODE_BYTES)
        return;
    const float d = float_of_half(x->d);
    int trits[5];
    decode_byte(((const uint8_t *)x)[m], trits);
    PB_UNROLLED
    for (unsigned k = 0; k < 5; k++)
        if (k < TQ1_0_TRITS_IN_BYTE(m))
            y[TQ1_0_WEIGHT_OF_TRIT(m, k)] = (float)(trits[k] - 1) * d;
}

PB_DEVICE float tq1_0_dot_by_bytes(tq1_0_byte_step *decode_byte, const block_tq1_0 *x,
                                   const block_q8_K *y) {
    int sum = 0;
    PB_UNROLLED
    for (unsigned m = 0; m < TQ1_0_CODE_BYTES; m++) {
        int trits[5];
        decode_byte(((const uint8_t *)x)[m], trits);
        PB_UNROLLED
        for (unsigned k = 0; k < 5; k++)
            if (k < TQ1_0_TRITS_IN_BYTE(m))
                sum += (trits[k] - 1) * y->qs[TQ1_0_WEIGHT_OF_TRIT(m, k)];
    }
    return (float)sum * (float_of_half(x->d) * y->d);
}
