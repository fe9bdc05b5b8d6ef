// q2_0's step: two blocks. Each qword gets the eight bytes of its 32 weights, and vpmultishiftqb
// brings a different field of them to each byte.
#pragma once

#include "common/avx512_lanes.h"
#include "q2_0/block.h"
#include "q8_0/avx512_quad.h"

typedef block_q2_0 Block;
enum { BLOCK_WEIGHTS = 64, BIAS = 1 };

PB_INLINE Quad load_codes(const block_q2_0 *x, int n) {
#define SOURCE(i) (18 * ((i) / 32) + 2 + (i) / 16 % 2 * 8 + (i) % 8)
#define SCALE(i) (18 * ((i) / 16 % 2) + (i) % 2)
#define LOW_BIT(i) (2 * ((i) % 16))
#define HIGH_BIT(i) (32 + LOW_BIT(i))
    const __m512i blocks = load_within(x, 0, n / 64 * (int)sizeof *x), mask = _mm512_set1_epi8(3);
    const __m512i bytes = _mm512_permutexvar_epi8(BYTES(SOURCE), blocks);
    return (Quad){_mm512_multishift_epi64_epi8(BYTES(LOW_BIT), bytes) & mask,
                  _mm512_multishift_epi64_epi8(BYTES(HIGH_BIT), bytes) & mask,
                  floats_of_low_words(_mm512_permutexvar_epi8(BYTES(SCALE), blocks))};
}

#include "q8_0/avx512_biased.h"
