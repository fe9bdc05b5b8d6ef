// Multiply-shift, as the article prints it: each multiply by 3 carries one trit out of the byte.
#include "cuda/export.h"

PB_DEVICE void decode_byte(uint8_t byte, int trits[5]) {
    int fraction = byte;
    PB_UNROLLED
    for (int k = 0; k < 5; k++) {
        trits[k] = fraction * 3 >> 8;
        fraction = fraction * 3 & 0xff;
    }
}

#include "tq1_0/cuda_plain.h"
