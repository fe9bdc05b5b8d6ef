// bit_cast, as the article prints it: a nibble at the top of a signed byte is 16 times its value.
#include "cuda/export.h"

enum { VALUE_FACTOR = 16 };

PB_DEVICE int8_t low_value(uint8_t byte) {
    return (int8_t)(byte << 4);
}

PB_DEVICE int8_t high_value(uint8_t byte) {
    return (int8_t)(byte & 0xf0);
}

#include "q4_0/cuda_plain.h"
