// q4_0's nibbles as unsigned codes, which is what vpmaddubsw wants: the bias is never subtracted
// from them, only 8 times the activations from the result.
#pragma once

#include "common/avx2.h"
#include "q4_0/block.h"

typedef block_q4 Block;
enum { PIECES = 1, CODE_BIAS = 8, CODE_FACTOR = 1, EIGHT_WORDS_FIT = 1 };

PB_INLINE __m256i code_products(const Block *x, int piece, __m256i activations) {
    (void)piece;
    const __m256i nibbles = _mm256_srlv_epi64(repeat_16(x->qs), _mm256_setr_epi64x(0, 0, 4, 4));
    return _mm256_maddubs_epi16(mask_bytes(nibbles, 0x0f), activations);
}

#include "q8_0/avx2_rows.h"
