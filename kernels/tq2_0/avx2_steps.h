// Odd fields are masked where they stand, and so count four times; they have a sum of their own,
// which is shifted once. That leaves one shift for four fields.
#pragma once

#include "common/avx2.h"
#include "tq2_0/block.h"

typedef block_tq2_0 Block;

PB_INLINE __m256i code_products(const Block *x, const int8_t *activations) {
    __m256i even = _mm256_setzero_si256(), odd = _mm256_setzero_si256();
    PB_UNROLL
    for (int pair = 0; pair < 4; pair++, activations += 64) {
        __m256i bytes = load_32(x->qs + pair / 2 * 32);
        PIN(bytes);
        bytes = pair % 2 ? _mm256_srli_epi16(bytes, 4) : bytes;
        even = _mm256_add_epi16(
            even, _mm256_maddubs_epi16(_mm256_and_si256(bytes, REPEAT_FROM_MEMORY(0x03030303)),
                                       load_32(activations)));
        odd = _mm256_add_epi16(
            odd, _mm256_maddubs_epi16(_mm256_and_si256(bytes, REPEAT_FROM_MEMORY(0x0c0c0c0c)),
                                      load_32(activations + 32)));
    }
    return _mm256_add_epi16(even, _mm256_srai_epi16(odd, 2));
}

#include "q8_K/avx2_rows.h"
