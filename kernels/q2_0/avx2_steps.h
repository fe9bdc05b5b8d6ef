// Each lane takes four of a piece's eight bytes, once in each dword; dword k shifts field k down,
// and a 4 x 4 transpose puts the codes in order.
#pragma once

#include "common/avx2.h"
#include "q2_0/block.h"

typedef block_q2_0 Block;
enum { PIECES = 2, CODE_BIAS = 1, CODE_FACTOR = 1, EIGHT_WORDS_FIT = 1 };

PB_INLINE __m256i code_products(const Block *x, int piece, __m256i activations) {
#define OWN_BYTES(i) ((i) / 16 * 4 + (i) % 4)
#define FIELD_SHIFT(dword) ((dword) % 4 * 2)
#define TRANSPOSED(i) ((i) % 4 * 4 + (i) % 16 / 4)
    const __m256i bytes = shuffle_loaded(repeat_8(x->qs + 8 * piece), BYTES(OWN_BYTES));
    const __m256i codes = mask_bytes(_mm256_srlv_epi32(bytes, DWORDS(FIELD_SHIFT)), 3);
    return _mm256_maddubs_epi16(_mm256_shuffle_epi8(codes, BYTES(TRANSPOSED)), activations);
}

#include "q8_0/avx2_rows.h"
