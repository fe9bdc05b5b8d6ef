// A gemv with a row in each 32-bit lane.
//
// On rows as stored, a vector holds one block of one row, so its products must be summed across
// lanes before that block's scale applies. The repack removes that work. It takes the same block
// of 16 rows, and interleaves them a quad (four bytes) at a time:
//
//     scales    row 0 | row 1 | ... | row 15     2 bytes each
//     quad 0    row 0 | row 1 | ... | row 15     bytes 0 to 3 of each row's codes
//     ...
//     quad 3    row 0 | row 1 | ... | row 15     bytes 12 to 15
//
// A load now brings a quad of eight rows. Those all meet the same four activations, which a load
// repeats in every lane. For the low nibbles of quad 0, one vpmaddubsw does this:
//
//                   lane 0, for row 0             lane 1, for row 1
//     nibbles       a0 a1         a2 a3           b0 b1         b2 b3           ...
//     activations   y0 y1         y2 y3           y0 y1         y2 y3           ...
//     words         a0y0 + a1y1   a2y2 + a3y3     b0y0 + b1y1   b2y2 + b3y3     ...
//
// A row's products never leave its lane, so one conversion and one multiply-add finish a block of
// eight rows.
//
// A nibble is its weight plus 8, and stays so, since vpmaddubsw wants one side unsigned. The excess
// is 8 times the activations, the same for every row, so the loop starts each word at minus that.
// The integers are exact: a pair of products is at most 2 x 15 x 127, which does not saturate, and
// a word ends as 16 products of at most 8 x 127, which fits.
#include "loops/avx2_tiles.h"
#include "q4_0/block.h"
#include "q8_0/block.h"

// Adds one block of 16 rows: rows 0 to 7 to words[0], and rows 8 to 15 to words[1].
PB_INLINE void add_products(__m256i words[2], const uint8_t *codes, const int8_t *activations) {
    PB_UNROLL
    for (int quad = 0; quad < 4; quad++) {
        // Byte j holds weight j in its low nibble, and weight j + 16 in its high one.
        const int8_t *for_low = activations + 4 * quad, *for_high = for_low + 16;
        PB_UNROLL
        for (int half = 0; half < 2; half++) {
            const __m256i bytes = load_quads(codes, quad, half);
            const __m256i low = mask_bytes(bytes, 0x0f);
            accumulate_words(&words[half], _mm256_maddubs_epi16(low, repeat_4(for_low)));
            const __m256i high = mask_bytes(_mm256_srli_epi16(bytes, 4), 0x0f);
            accumulate_words(&words[half], _mm256_maddubs_epi16(high, repeat_4(for_high)));
        }
    }
}

PB_INLINE float activation_scale(const void *block) {
    const block_q8_0 *y = block;
    return _cvtsh_ss(y->d);
}

// Rows that fill no tile stay as stored, and go to avx2_bias.c.
pb_gemv_fn PB_SIBLING(gemv, bias);

static const Avx2QuadSteps steps = {
    .block = AVX2_BLOCK_SHAPE(block_q4, 32),
    .activations = AVX2_BLOCK_SHAPE(block_q8_0, 32),
    .code_bias = 8,
    .activation_scale = activation_scale,
    .add_products = add_products,
    .stored_gemv = PB_SIBLING(gemv, bias),
};

static void repack(int64_t n, int64_t rows, const void *x, void *repacked) {
    repack_quads(&steps, n, rows, x, repacked);
}

static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    gemv_by_quads(&steps, n, rows, s, x, y);
}
PB_EXPORT_REPACKED_GEMV(.tile_rows = QUAD_TILE_ROWS);
