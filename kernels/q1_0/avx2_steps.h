// Each byte keeps its own weight's bit. Plus 127 that is negative if the bit is set and positive if
// not, so vpsignb gives minus the product.
#pragma once

#include "common/avx2.h"
#include "q1_0/block.h"

typedef block_q1_0 Block;
enum { PIECES = 4, CODE_BIAS = 0, CODE_FACTOR = -1, EIGHT_WORDS_FIT = 1 };

PB_INLINE __m256i code_products(const Block *x, int piece, __m256i activations) {
#define OWN_BYTE(i) ((i) / 8)
#define OWN_BIT(i) (1 << (i) % 8)
    const __m256i bits = _mm256_and_si256(
        shuffle_loaded(repeat_4(x->qs + 4 * piece), BYTES(OWN_BYTE)), BYTES(OWN_BIT));
    const __m256i negated =
        _mm256_sign_epi8(activations, _mm256_add_epi8(bits, REPEAT_FROM_MEMORY(0x7f7f7f7f)));
    return _mm256_maddubs_epi16(REPEAT_FROM_MEMORY(0x01010101), negated);
}

#include "q8_0/avx2_rows.h"
