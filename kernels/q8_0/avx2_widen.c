// Nothing to unpack. vpmaddubsw wants one side unsigned, so the weights' signs move to the
// activations, which are never -128.
#include "common/avx2.h"
#include "q8_0/block.h"

typedef block_q8_0 Block;
enum { WIDEN_FACTOR = 1 };

PB_INLINE void widen(const Block *x, __m256i dwords[4]) {
    PB_UNROLL
    for (int j = 0; j < 4; j++)
        dwords[j] = _mm256_cvtepi8_epi32(_mm_loadl_epi64((const void *)(x->qs + 8 * j)));
}

#include "q8_0/avx2_dequant.h"

enum { PIECES = 1, CODE_BIAS = 0, CODE_FACTOR = 1, EIGHT_WORDS_FIT = 0 };

PB_INLINE __m256i code_products(const Block *x, int piece, __m256i activations) {
    (void)piece;
    __m256i values = load_32(x->qs);
    PIN(values);
    return _mm256_maddubs_epi16(_mm256_abs_epi8(values), _mm256_sign_epi8(activations, values));
}

#include "q8_0/avx2_rows.h"

EXPORT_DOT_AND_GEMV();
