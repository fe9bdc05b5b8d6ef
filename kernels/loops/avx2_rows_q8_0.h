// The AVX2 dot and gemv of the formats whose activations are q8_0, on rows as they are stored.
//
// A block of weights starts with its scale. A piece is the 32 weights of it that meet one
// block of activations. Scales cost as much as codes when they are converted one by one, so a batch
// of eight pieces goes at a time.
#pragma once

#include "common/avx2.h"
#include "q8_0/block.h"

typedef struct {
    size_t block_bytes;
    pb_scale_type scale_type; // fp16, if a block has several pieces
    // Pieces in a block: 1, 2 or 4.
    int pieces;
    // Returns 16 words that sum to the dot product of one piece's codes with its activations.
    __m256i (*code_products)(const void *block, int piece, __m256i activations);
    // A code is `code_factor` times its weight, plus `code_bias`. The loop undoes both.
    int code_factor, code_bias;
    // Whether a sum of eight of those words always fits a word. If not, they are widened first.
    bool eight_words_fit;
} Avx2PieceSteps;

enum { BATCH_PIECES = 8, MOST_BLOCK_PIECES = 4 };

PB_INLINE size_t batch_bytes(const Avx2PieceSteps *steps) {
    return steps->block_bytes * (size_t)(BATCH_PIECES / steps->pieces);
}

PB_INLINE __m256 batch_activation_scales(const block_q8_0 *y) {
    return _mm256_cvtph_ps(gather_halves(y, sizeof *y));
}

// Each block's scale, once for each of its pieces.
PB_INLINE __m256 batch_weight_scales(const Avx2PieceSteps *steps, const uint8_t *x) {
    if (steps->pieces == 1)
        return gather_leading_scales(steps->scale_type, x, steps->block_bytes);
        // Load j starts j words before block j, so that its scale is in word j, ready to be
        // blended.
#define LOAD(j) _mm_loadu_si128((const void *)(x + (steps->block_bytes - 2) * (j)))
#define OWN_BLOCK(i) ((i) % 16 / 2 / steps->pieces * 2 + (i) % 2)
    __m128i halves = _mm_blend_epi16(LOAD(0), LOAD(1), 0x02);
    if (steps->pieces == 2)
        halves = _mm_blend_epi32(halves, _mm_blend_epi16(LOAD(2), LOAD(3), 0x08), 0x2);
    return _mm256_cvtph_ps(_mm_shuffle_epi8(halves, _mm256_castsi256_si128(BYTES(OWN_BLOCK))));
#undef LOAD
#undef OWN_BLOCK
}

PB_INLINE __m256i bias_products(const Avx2PieceSteps *steps, __m256i activations) {
    return _mm256_maddubs_epi16(_mm256_set1_epi8((char)steps->code_bias), activations);
}

// `piece` counts from the block at x, and may run on into the blocks after it.
PB_INLINE __m256i piece_words(const Avx2PieceSteps *steps, const uint8_t *x, const block_q8_0 *y,
                              int piece, bool remove_bias) {
    __m256i activations = load_32(y[piece].qs);
    PIN(activations); // One load crosses cache lines, not two.
    const uint8_t *block = x + steps->block_bytes * (size_t)(piece / steps->pieces);
    const __m256i words = steps->code_products(block, piece % steps->pieces, activations);
    if (remove_bias && steps->code_bias != 0)
        return _mm256_sub_epi16(words, bias_products(steps, activations));
    return words;
}

// Eight floats that sum to one piece's dot product, before its scales.
PB_INLINE __m256 piece_sums(const Avx2PieceSteps *steps, const uint8_t *x, const block_q8_0 *y,
                            int piece) {
    return _mm256_cvtepi32_ps(sum_word_pairs(piece_words(steps, x, y, piece, true)));
}

// Each piece's sum gets a lane, so that eight share one conversion and one multiply-add.
PB_INLINE __m256 batch_sums(const Avx2PieceSteps *steps, const uint8_t *x, const block_q8_0 *y,
                            bool remove_bias) {
    __m256i pieces[BATCH_PIECES];
    prefetch_ahead(x, batch_bytes(steps));
    PB_UNROLL
    for (int piece = 0; piece < BATCH_PIECES; piece++) {
        const __m256i words = piece_words(steps, x, y, piece, remove_bias);
        pieces[piece] = steps->eight_words_fit ? words : sum_word_pairs(words);
    }
    return _mm256_cvtepi32_ps(steps->eight_words_fit
                                  ? sum_word_pairs(combine_each(pieces, add_words))
                                  : combine_each(pieces, add_dwords));
}

// Adds the blocks that fill no batch, and returns the row's dot product.
PB_INLINE float finish_pieces(const Avx2PieceSteps *steps, __m256 sum, int64_t left,
                              const uint8_t *x, const block_q8_0 *y) {
    for (; left > 0; left -= steps->pieces, x += steps->block_bytes, y += steps->pieces) {
        const __m256 d = repeat_leading_scale(steps->scale_type, x);
        PB_UNROLL
        for (int piece = 0; piece < MOST_BLOCK_PIECES; piece++)
            if (piece < steps->pieces)
                sum = _mm256_fmadd_ps(piece_sums(steps, x, y, piece),
                                      _mm256_mul_ps(d, repeat_half(y[piece].d)), sum);
    }
    return sum_lanes(sum) * (1.0f / (float)steps->code_factor);
}

// The dot product of a row of any length.
PB_INLINE float dot_by_pieces(const Avx2PieceSteps *steps, int64_t n, const uint8_t *x,
                              const block_q8_0 *y) {
    __m256 sum = _mm256_setzero_ps();
    int64_t left = n >> 5;
    for (; left >= BATCH_PIECES; left -= BATCH_PIECES, x += batch_bytes(steps), y += BATCH_PIECES)
        sum = _mm256_fmadd_ps(
            batch_sums(steps, x, y, true),
            _mm256_mul_ps(batch_weight_scales(steps, x), batch_activation_scales(y)), sum);
    return finish_pieces(steps, sum, left, x, y);
}

// A lone block's pieces share its scale.
PB_INLINE float lone_block_dot(const Avx2PieceSteps *steps, const uint8_t *x, const block_q8_0 *y) {
    __m256 sum = piece_sums(steps, x, y, 0);
    if (steps->pieces > 1)
        sum = _mm256_mul_ps(sum, repeat_half(y->d));
    PB_UNROLL
    for (int piece = 1; piece < MOST_BLOCK_PIECES; piece++)
        if (piece < steps->pieces)
            sum = _mm256_fmadd_ps(piece_sums(steps, x, y, piece), repeat_half(y[piece].d), sum);
    const float d = steps->scale_type == PB_SCALE_F16
                        ? leading_half(x)
                        : repeat_leading_scale(steps->scale_type, x)[0];
    return sum_lanes(sum) *
           (d * (steps->pieces > 1 ? 1 : leading_half(y)) * (1.0f / (float)steps->code_factor));
}

// `long_dot` stores the result of dot_by_pieces in *s. The kernel keeps it out of line, so that a
// row of one block does not pay for setting up that loop.
PB_INLINE void dot_short_or_long(const Avx2PieceSteps *steps,
                                 void (*long_dot)(int64_t n, float *s, const void *x,
                                                  const void *y),
                                 int64_t n, float *s, const void *x, const void *y) {
    if (n == 32 * steps->pieces)
        *s = lone_block_dot(steps, x, y);
    else
        long_dot(n, s, x, y);
}

// What a gemv works out once for all rows: the activations' scales, and what the bias adds.
typedef struct {
    __m256 scales, biases;
} PreparedPieces;

PB_INLINE PreparedPieces prepare_pieces(const Avx2PieceSteps *steps, const block_q8_0 *y) {
    __m256i biases[BATCH_PIECES];
    PB_UNROLL
    for (int piece = 0; piece < BATCH_PIECES; piece++)
        biases[piece] = bias_products(steps, load_32(y[piece].qs));
    return (PreparedPieces){batch_activation_scales(y),
                            _mm256_cvtepi32_ps(sum_word_pairs(combine_each(biases, add_words)))};
}

PB_INLINE float dot_by_prepared_pieces(const Avx2PieceSteps *steps, int64_t n, const uint8_t *x,
                                       const block_q8_0 *y, const PreparedPieces *prepared) {
    __m256 sum = _mm256_setzero_ps();
    int64_t left = n >> 5;
    for (; left >= BATCH_PIECES;
         left -= BATCH_PIECES, x += batch_bytes(steps), y += BATCH_PIECES, prepared++) {
        const __m256 biased = batch_sums(steps, x, y, false);
        sum = _mm256_fmadd_ps(steps->code_bias != 0 ? _mm256_sub_ps(biased, prepared->biases)
                                                    : biased,
                              _mm256_mul_ps(batch_weight_scales(steps, x), prepared->scales), sum);
    }
    return finish_pieces(steps, sum, left, x, y);
}

PB_INLINE void gemv_by_pieces(const Avx2PieceSteps *steps, int64_t n, int64_t rows, float *s,
                              const uint8_t *x, const block_q8_0 *y) {
    enum { BATCH_WEIGHTS = 32 * BATCH_PIECES, MOST_BATCHES = 256 };
    const int64_t batches = n / BATCH_WEIGHTS;
    const int64_t row_bytes = n / 32 / steps->pieces * (int64_t)steps->block_bytes;
    if (rows < 3 || batches == 0 || batches > MOST_BATCHES) {
        for (int64_t r = 0; r < rows; r++)
            s[r] = dot_by_pieces(steps, n, x + r * row_bytes, y);
        return;
    }
    PreparedPieces prepared[MOST_BATCHES];
    for (int64_t i = 0; i < batches; i++)
        prepared[i] = prepare_pieces(steps, y + BATCH_PIECES * i);
    for (int64_t r = 0; r < rows; r++)
        s[r] = dot_by_prepared_pieces(steps, n, x + r * row_bytes, y, prepared);
}
