// bit_cast: a nibble is its weight in two's complement. At the top of a dword or a byte it needs no
// sign extension and no subtraction. It is then 2^28 or 16 times the weight, which the scale undoes
// exactly.
#include "loops/avx2_dequant.h"
#include "loops/avx2_rows_q8_0.h"
#include "q4_0/block.h"

// Each byte goes to the top of a dword, where a shift or a mask leaves one signed nibble.
PB_INLINE void widen(const void *block, __m256i dwords[4]) {
    const block_q4 *x = block;
    PB_UNROLL
    for (int half = 0; half < 2; half++) {
        const __m256i bytes = half_as_top_bytes(repeat_16(x->qs), half);
        dwords[half] = _mm256_slli_epi32(bytes, 4);
        dwords[half + 2] = mask_bytes(bytes, 0xf0);
    }
}

static const Avx2DequantSteps dequant_steps = {
    .block_bytes = sizeof(block_q4),
    .scale_type = PB_SCALE_F16,
    .widen = widen,
    .factor = 1 << 28,
};

static void dequant(const void *blocks, float *y, int64_t n) {
    dequant_by_widening(&dequant_steps, blocks, y, n);
}
PB_EXPORT(dequant);

// Weights and activations are both signed, but vpmaddubsw wants one side unsigned, so the signs
// move to the activations. 128 x 127 x 2 just escapes saturation.
PB_INLINE __m256i code_products(const void *block, int piece, __m256i activations) {
    const block_q4 *x = block;
    (void)piece;
    const __m256i values =
        mask_bytes(_mm256_sllv_epi64(repeat_16(x->qs), _mm256_setr_epi64x(4, 4, 0, 0)), 0xf0);
    return _mm256_maddubs_epi16(_mm256_abs_epi8(values), _mm256_sign_epi8(activations, values));
}

static const Avx2PieceSteps dot_steps = {
    .block_bytes = sizeof(block_q4),
    .scale_type = PB_SCALE_F16,
    .pieces = 1,
    .code_products = code_products,
    .code_factor = 16,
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
