// bit_cast: mask or shift a nibble up, and read the byte as signed. That is 16 times the value; the
// 1/16 goes into the scale after it is widened to f32, where it is exact.
#include "common/export.h"

enum { VALUE_FACTOR = 16 };

PB_INLINE int8_t low_value(uint8_t byte) {
    return (int8_t)(byte << 4);
}

PB_INLINE int8_t high_value(uint8_t byte) {
    return (int8_t)(byte & 0xf0);
}

#include "q4_0/scalar_loops.h"
