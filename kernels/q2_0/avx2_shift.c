// Variable shifts bring each 2-bit code down. In dequant, vpermilps then picks its scaled value: no
// mask, no conversion, no multiply. Dot leaves each code as its weight plus 1, and subtracts the
// activations from the result. Eight words of products are at most 16 x 3 x 127, so they fit one.
#include "loops/avx2_rows_q8_0.h"
#include "q2_0/block.h"

static void dequant(const void *blocks, float *y, int64_t n) {
    const block_q2_0 *x = blocks;
    for (const block_q2_0 *end = x + n / 64; x < end; x++) {
        const __m256 scaled = scaled_codes(x->d);
        PB_UNROLL
        for (int j = 0; j < 8; j++, y += 8) {
#define SHIFT(lane) (j % 2 * 16 + 2 * (lane))
            const __m256i codes = _mm256_srlv_epi32(repeat_4(x->qs + j / 2 * 4), DWORDS(SHIFT));
            _mm256_storeu_ps(y, _mm256_permutevar_ps(scaled, codes));
        }
    }
}
PB_EXPORT(dequant);

// Each lane takes four of a piece's eight bytes, once in each dword; dword k shifts field k down,
// and a 4 x 4 transpose puts the codes in order.
PB_INLINE __m256i code_products(const void *block, int piece, __m256i activations) {
    const block_q2_0 *x = block;
#define OWN_BYTES(i) ((i) / 16 * 4 + (i) % 4)
#define FIELD_SHIFT(dword) ((dword) % 4 * 2)
#define TRANSPOSED(i) ((i) % 4 * 4 + (i) % 16 / 4)
    const __m256i bytes = shuffle_loaded(repeat_8(x->qs + 8 * piece), BYTES(OWN_BYTES));
    const __m256i codes = mask_bytes(_mm256_srlv_epi32(bytes, DWORDS(FIELD_SHIFT)), 3);
    return _mm256_maddubs_epi16(_mm256_shuffle_epi8(codes, BYTES(TRANSPOSED)), activations);
}

static const Avx2PieceSteps dot_steps = {
    .block_bytes = sizeof(block_q2_0),
    .scale_type = PB_SCALE_F16,
    .pieces = 2,
    .code_products = code_products,
    .code_factor = 1,
    .code_bias = 1,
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
