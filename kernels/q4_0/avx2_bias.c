// Bias-subtract: a nibble is its weight plus 8. Dequant widens eight bytes, masks or shifts each
// nibble down, and subtracts 8. Dot leaves the nibbles unsigned, which is what vpmaddubsw wants,
// and subtracts 8 times the activations from the result. Eight words of products come to at most
// 16 x 15 x 127, so they add up without overflow.
#include "loops/avx2_dequant.h"
#include "loops/avx2_rows_q8_0.h"
#include "q4_0/block.h"

PB_INLINE void widen(const void *block, __m256i dwords[4]) {
    const block_q4 *x = block;
    PB_UNROLL
    for (int half = 0; half < 2; half++) {
        const __m256i bytes = widen_8(x->qs + 8 * half), eight = _mm256_set1_epi32(8);
        dwords[half] = _mm256_sub_epi32(mask_bytes(bytes, 0x0f), eight);
        dwords[half + 2] = _mm256_sub_epi32(_mm256_srli_epi32(bytes, 4), eight);
    }
}

static const Avx2DequantSteps dequant_steps = {
    .block_bytes = sizeof(block_q4),
    .scale_type = PB_SCALE_F16,
    .widen = widen,
    .factor = 1,
};

static void dequant(const void *blocks, float *y, int64_t n) {
    dequant_by_widening(&dequant_steps, blocks, y, n);
}
PB_EXPORT(dequant);

// The 16 bytes go to both lanes. Low nibbles are weights 0 to 15, and the upper lane shifts down
// the high nibbles, which are the rest.
PB_INLINE __m256i code_products(const void *block, int piece, __m256i activations) {
    const block_q4 *x = block;
    (void)piece;
    const __m256i nibbles = _mm256_srlv_epi64(repeat_16(x->qs), _mm256_setr_epi64x(0, 0, 4, 4));
    return _mm256_maddubs_epi16(mask_bytes(nibbles, 0x0f), activations);
}

static const Avx2PieceSteps dot_steps = {
    .block_bytes = sizeof(block_q4),
    .scale_type = PB_SCALE_F16,
    .pieces = 1,
    .code_products = code_products,
    .code_factor = 1,
    .code_bias = 8,
    .eight_words_fit = true,
};

__attribute__((noinline)) static void long_dot(int64_t n, float *s, const void *x, const void *y) {
    *s = dot_by_pieces(&dot_steps, n, x, y);
}
PB_EXPORT_DOT_STATEMENT(dot_short_or_long(&dot_steps, long_dot, n, s, x, y));

static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    gemv_by_pieces(&dot_steps, n, rows, s, x, y);
}
PB_EXPORT(gemv);
