// bit_cast: mask or shift a nibble up, and read the byte as signed. Two instructions for 32
// weights. That is 16 times the value; the 1/16 is applied in f32, where it is exact.
#pragma once

#include "common/neon.h"

enum { VALUE_FACTOR = 16 };

PB_INLINE int8x16x2_t values(uint8x16_t bytes) {
    return (int8x16x2_t){{as_signed(bytes << 4), as_signed(bytes & 0xf0)}};
}

#include "q4_0/neon_loops.h"
