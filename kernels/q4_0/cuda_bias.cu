// Bias-subtract, as the article prints it: mask or shift a nibble down, then subtract 8.
#include "cuda/export.h"

enum { VALUE_FACTOR = 1 };

PB_DEVICE int low_value(uint8_t byte) {
    return (byte & 0x0f) - 8;
}

PB_DEVICE int high_value(uint8_t byte) {
    return (byte >> 4) - 8;
}

#include "q4_0/cuda_plain.h"
