// bit_cast on q4_0's own bytes: flipping a biased nibble's top bit makes it two's complement. Three
// instructions for 32 weights, which come out 16 times too large.
#pragma once

#include "common/neon.h"

enum { VALUE_FACTOR = 16 };

PB_INLINE int8x16x2_t values(uint8x16_t bytes) {
    const uint8x16_t flipped = opaque(bytes ^ 0x88);
    return (int8x16x2_t){{as_signed(flipped << 4), as_signed(flipped & 0xf0)}};
}

#include "q4_0/neon_loops.h"
