// The table fits one vpshufb, which turns 32 nibbles into their signed values. A pair of their
// products can fill a word, so a dot widens each before it adds.
#include "iq4_nl/block.h"
#include "loops/avx2_dequant.h"
#include "loops/avx2_rows_q8_0.h"

PB_INLINE void widen(const void *block, __m256i dwords[4]) {
    const block_iq4_nl *x = block;
    const __m256i values = look_up_nibbles(iq4_nl_values, x->qs);
    PB_UNROLL
    for (int half = 0; half < 2; half++) {
        const __m128i bytes =
            half ? _mm256_extracti128_si256(values, 1) : _mm256_castsi256_si128(values);
        dwords[2 * half] = _mm256_cvtepi8_epi32(bytes);
        dwords[2 * half + 1] = _mm256_cvtepi8_epi32(_mm_unpackhi_epi64(bytes, bytes));
    }
}

static const Avx2DequantSteps dequant_steps = {
    .block_bytes = sizeof(block_iq4_nl),
    .scale_type = PB_SCALE_F16,
    .widen = widen,
    .factor = 1,
};

static void dequant(const void *blocks, float *y, int64_t n) {
    dequant_by_widening(&dequant_steps, blocks, y, n);
}
PB_EXPORT(dequant);

PB_INLINE __m256i code_products(const void *block, int piece, __m256i activations) {
    const block_iq4_nl *x = block;
    (void)piece;
    return signed_products(look_up_nibbles(iq4_nl_values, x->qs), activations);
}

static const Avx2PieceSteps dot_steps = {
    .block_bytes = sizeof(block_iq4_nl),
    .scale_type = PB_SCALE_F16,
    .pieces = 1,
    .code_products = code_products,
    .code_factor = 1,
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
