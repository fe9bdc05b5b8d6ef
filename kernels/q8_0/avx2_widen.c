// Nothing to unpack: dequant widens each byte and multiplies. In dot, vpmaddubsw wants one side
// unsigned, so the weights' signs move to the activations, which are never -128. A pair of products
// is then at most 2 x 128 x 127, which just escapes saturation.
#include "loops/avx2_dequant.h"
#include "loops/avx2_rows_q8_0.h"
#include "q8_0/block.h"

PB_INLINE void widen(const void *block, __m256i dwords[4]) {
    const block_q8_0 *x = block;
    PB_UNROLL
    for (int j = 0; j < 4; j++)
        dwords[j] = _mm256_cvtepi8_epi32(_mm_loadl_epi64((const void *)(x->qs + 8 * j)));
}

static const Avx2DequantSteps dequant_steps = {
    .block_bytes = sizeof(block_q8_0),
    .scale_type = PB_SCALE_F16,
    .widen = widen,
    .factor = 1,
};

static void dequant(const void *blocks, float *y, int64_t n) {
    dequant_by_widening(&dequant_steps, blocks, y, n);
}
PB_EXPORT(dequant);

PB_INLINE __m256i code_products(const void *block, int piece, __m256i activations) {
    const block_q8_0 *x = block;
    (void)piece;
    __m256i values = load_32(x->qs);
    PIN(values);
    return signed_products(values, activations);
}

static const Avx2PieceSteps dot_steps = {
    .block_bytes = sizeof(block_q8_0),
    .scale_type = PB_SCALE_F16,
    .pieces = 1,
    .code_products = code_products,
    .code_factor = 1,
    .code_bias = 0,
    .eight_words_fit = false,
};

__attribute__((noinline)) static void long_dot(int64_t n, float *s, const void *x, const void *y) {
    *s = dot_by_pieces(&dot_steps, n, x, y);
}
PB_EXPORT_DOT_STATEMENT(dot_short_or_long(&dot_steps, long_dot, n, s, x, y));

static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    gemv_by_pieces(&dot_steps, n, rows, s, x, y);
}
PB_EXPORT(gemv);
