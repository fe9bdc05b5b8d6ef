// Bias-subtract: mask or shift a nibble down, then subtract 8. Four instructions for 32 weights.
#pragma once

#include "common/neon.h"

enum { VALUE_FACTOR = 1 };

PB_INLINE int8x16x2_t values(uint8x16_t bytes) {
    return (int8x16x2_t){{as_signed(bytes & 0x0f) - 8, as_signed(bytes >> 4) - 8}};
}

#include "q4_0/neon_loops.h"
