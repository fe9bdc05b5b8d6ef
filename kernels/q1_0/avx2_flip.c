// A weight is only a sign, so each bit flips one, and nothing is rounded. Dequant shifts each
// lane's bit up to the sign, and flips -d with it. Dot flips the activations, which are never -128.
#include "loops/avx2_rows_q8_0.h"
#include "q1_0/block.h"

static void dequant(const void *blocks, float *y, int64_t n) {
    const block_q1_0 *x = blocks;
    const __m256 sign = _mm256_set1_ps(-0.0f);
    for (const block_q1_0 *end = x + n / 128; x < end; x++) {
        const __m256 minus_d = _mm256_xor_ps(repeat_half(x->d), sign);
        PB_UNROLL
        for (int j = 0; j < 16; j++, y += 8) {
#define SHIFT(lane) (31 - j % 4 * 8 - (lane))
            const __m256i bits = _mm256_sllv_epi32(repeat_4(x->qs + j / 4 * 4), DWORDS(SHIFT));
            _mm256_storeu_ps(
                y, _mm256_xor_ps(minus_d, _mm256_and_ps(_mm256_castsi256_ps(bits), sign)));
        }
    }
}
PB_EXPORT(dequant);

// Each byte keeps its own weight's bit. Plus 127 that is negative if the bit is set and positive if
// not, so vpsignb gives minus the product.
PB_INLINE __m256i code_products(const void *block, int piece, __m256i activations) {
    const block_q1_0 *x = block;
#define OWN_BYTE(i) ((i) / 8)
#define OWN_BIT(i) (1 << (i) % 8)
    const __m256i bits = _mm256_and_si256(
        shuffle_loaded(repeat_4(x->qs + 4 * piece), BYTES(OWN_BYTE)), BYTES(OWN_BIT));
    const __m256i negated =
        _mm256_sign_epi8(activations, _mm256_add_epi8(bits, REPEAT_FROM_MEMORY(0x7f7f7f7f)));
    return _mm256_maddubs_epi16(REPEAT_FROM_MEMORY(0x01010101), negated);
}

static const Avx2PieceSteps dot_steps = {
    .block_bytes = sizeof(block_q1_0),
    .scale_type = PB_SCALE_F16,
    .pieces = 4,
    .code_products = code_products,
    .code_factor = -1,
    .code_bias = 0,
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
