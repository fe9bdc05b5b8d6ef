// A gemv with a row in each 32-bit lane. The repack interleaves 16 rows a quad (four bytes) at a
// time, so one mask and one vpmaddubsw multiply four codes of each of eight rows by the same four
// activations. The bias of 1 is the sums' starting value. A word ends as 128 products of at most
// 2 x 127, which fits.
#include "loops/avx2_tiles.h"
#include "q8_K/block.h"
#include "tq2_0/block.h"

PB_INLINE void add_field(__m256i *words, __m256i bytes, uint8_t mask, const int8_t *activations) {
    accumulate_words(words, _mm256_maddubs_epi16(mask_bytes(bytes, mask), repeat_4(activations)));
}

// Odd fields stay where they are, at four times their worth, so their sum is emptied every four
// quads, before it can overflow.
PB_INLINE void add_products(__m256i words[2], const uint8_t *codes, const int8_t *activations) {
    PB_UNROLL
    for (int first = 0; first < 16; first += 4) {
        __m256i odd[2] = {_mm256_setzero_si256(), _mm256_setzero_si256()};
        PB_UNROLL
        for (int i = 0; i < 8; i++) {
            const int quad = first + i / 2, half = i % 2;
            // Each 32 bytes hold 128 weights, and a byte's four fields lie 32 weights apart.
            const int8_t *y = activations + quad / 8 * 128 + quad % 8 * 4;
            const __m256i low = load_quads(codes, quad, half), high = _mm256_srli_epi16(low, 4);
            add_field(&words[half], low, 0x03, y);
            add_field(&odd[half], low, 0x0c, y + 32);
            add_field(&words[half], high, 0x03, y + 64);
            add_field(&odd[half], high, 0x0c, y + 96);
        }
        PB_UNROLL
        for (int half = 0; half < 2; half++)
            words[half] = _mm256_add_epi16(words[half], _mm256_srai_epi16(odd[half], 2));
    }
}

PB_INLINE float activation_scale(const void *block) {
    const block_q8_K *y = block;
    return y->d;
}

// Rows that fill no tile stay as stored, and go to avx2_shift.c.
pb_gemv_fn PB_SIBLING(gemv, shift);

static const Avx2QuadSteps steps = {
    .block = AVX2_BLOCK_SHAPE(block_tq2_0, 256),
    .activations = AVX2_BLOCK_SHAPE(block_q8_K, 256),
    .code_bias = 1,
    .activation_scale = activation_scale,
    .add_products = add_products,
    .stored_gemv = PB_SIBLING(gemv, shift),
};

static void repack(int64_t n, int64_t rows, const void *x, void *repacked) {
    repack_quads(&steps, n, rows, x, repacked);
}

static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    gemv_by_quads(&steps, n, rows, s, x, y);
}
PB_EXPORT_REPACKED_GEMV(.tile_rows = QUAD_TILE_ROWS);
