// Bias-subtract: mask or shift a nibble down, then subtract 8.
#include "common/export.h"

enum { VALUE_FACTOR = 1 };

PB_INLINE int8_t low_value(uint8_t byte) {
    return (int8_t)((byte & 0x0f) - 8);
}

PB_INLINE int8_t high_value(uint8_t byte) {
    return (int8_t)((byte >> 4) - 8);
}

#include "q4_0/scalar_loops.h"
