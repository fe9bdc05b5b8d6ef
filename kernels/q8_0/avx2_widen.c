// Nothing to unpack. vpmaddubsw wants one side unsigned, so the weights' signs move to the
// activations, which are never -128.
#include "common/avx2.h"
#include "q8_0/block.h"

static void dequant(const void *blocks, float *y, int64_t n) {
    const block_q8_0 *x = blocks;
    for (const block_q8_0 *end = x + n / 32; x < end; x++) {
        const __m256 d = repeat_half(x->d);
        PB_UNROLL
        for (int j = 0; j < 4; j++, y += 8)
            store_scaled(y, _mm256_cvtepi8_epi32(_mm_loadl_epi64((const void *)(x->qs + 8 * j))),
                         d);
    }
}
PB_EXPORT(dequant);

typedef block_q8_0 Block;
enum { PIECES = 1, CODE_BIAS = 0, CODE_FACTOR = 1 };

PB_INLINE __m256i code_products(const Block *x, int piece, __m256i activations) {
    (void)piece;
    __m256i values = load_32(x->qs);
    PIN(values);
    return _mm256_maddubs_epi16(_mm256_abs_epi8(values), _mm256_sign_epi8(activations, values));
}

#include "q8_0/avx2_rows.h"

PB_EXPORT_DOT(row_dot);
PB_EXPORT_GEMV(gemv_as_stored);
