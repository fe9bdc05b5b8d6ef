// q4_0's step on 512-bit lanes: a nibble is already an unsigned code.
#pragma once

#include "q4_0/avx512_loops.h"

enum { BIAS = 8 };

PB_INLINE Quad load_codes(const block_q4 *x, int n) {
    const PackedQuad packed = load_q4_quad(x, n);
    return (Quad){field(packed.bytes, 0, 4), field(packed.bytes, 4, 4), packed.scales};
}

#include "q8_0/avx512_biased.h"
