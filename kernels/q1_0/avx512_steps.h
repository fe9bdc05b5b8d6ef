// q1_0's step: one block. The code of a weight is twice its bit, which is the weight plus 1.
#pragma once

#include "common/avx512_lanes.h"
#include "q1_0/block.h"
#include "q8_0/avx512_quad.h"

typedef block_q1_0 Block;
enum { BLOCK_WEIGHTS = 128, BIAS = 1 };

// With the weights as its matrix, gf2p8affineqb transposes. Each qword gets one byte of weights, as
// the row that makes bit 1 of the result, and byte i of the other operand selects bit i of that.
PB_INLINE __m512i spread_bits(__m512i bits, int first_byte) {
#define ROW(i) ((i) % 8 == 6 ? (i) / 16 * 4 + first_byte + (i) / 8 % 2 : 0x80)
#define SELECTOR(i) (1 << (i) % 8)
    return transform_bits(BYTES(SELECTOR), _mm512_shuffle_epi8(bits, BYTES(ROW)));
}

PB_INLINE Quad load_codes(const block_q1_0 *x, int n) {
    (void)n;
    const __m512i bits = repeat_16_bytes(x->qs);
    return (Quad){spread_bits(bits, 0), spread_bits(bits, 2), repeat_half(x->d)};
}

#include "q8_0/avx512_biased.h"
