// The AVX2 dot and gemv of every format whose activations are q8_0, on rows as they are stored.
//
// The including file defines Block, PIECES (activation blocks in a Block), and
// code_products(block, piece, activations): 16 words that sum to the piece's dot product, if each
// code is taken to be CODE_FACTOR times its weight plus CODE_BIAS. EIGHT_WORDS_FIT says that
// eight such words cannot overflow one.
//
// Scales cost as much as codes when they are converted one by one, so they go eight at a time.
#pragma once

#include "common/avx2.h"
#include "q8_0/block.h"

enum { BATCH = 8, BATCH_BLOCKS = BATCH / PIECES };

PB_INLINE __m256 activation_scales(const block_q8_0 *y) {
    return _mm256_cvtph_ps(gather_halves(y, sizeof *y));
}

// Each block's scale, once for each of its pieces.
PB_INLINE __m256 weight_scales(const Block *x) {
    if (PIECES == 1)
        return _mm256_cvtph_ps(gather_halves(x, sizeof *x));
#define LOAD(j) _mm_loadu_si128((const void *)((const char *)x + (sizeof *x - 2) * (j)))
    __m128i halves = _mm_blend_epi16(LOAD(0), LOAD(1), 0x02);
    if (BATCH_BLOCKS == 4)
        halves = _mm_blend_epi32(halves, _mm_blend_epi16(LOAD(2), LOAD(3), 0x08), 0x2);
#undef LOAD
#define OWN_BLOCK(i) ((i) % 16 / 2 / PIECES * 2 + (i) % 2)
    return _mm256_cvtph_ps(_mm_shuffle_epi8(halves, _mm256_castsi256_si128(BYTES(OWN_BLOCK))));
}

PB_INLINE __m256i bias_products(__m256i activations) {
    return _mm256_maddubs_epi16(_mm256_set1_epi8(CODE_BIAS), activations);
}

PB_INLINE __m256i piece_words(const Block *x, const block_q8_0 *y, int piece, bool remove_bias) {
    __m256i activations = load_32(y[piece].qs);
    PIN(activations); // one load across cache lines, not two
    const __m256i words = code_products(x + piece / PIECES, piece % PIECES, activations);
    return remove_bias && CODE_BIAS != 0 ? _mm256_sub_epi16(words, bias_products(activations))
                                         : words;
}

PB_INLINE __m256i add_words(__m256i a, __m256i b) {
    return _mm256_add_epi16(a, b);
}

PB_INLINE __m256i add_dwords(__m256i a, __m256i b) {
    return _mm256_add_epi32(a, b);
}

// A piece to a lane, so that eight share one conversion and one multiply-add.
PB_INLINE __m256 batch_sums(const Block *x, const block_q8_0 *y, bool remove_bias) {
    __m256i pieces[BATCH];
    prefetch_ahead(x, BATCH_BLOCKS * sizeof *x);
    PB_UNROLL
    for (int piece = 0; piece < BATCH; piece++) {
        const __m256i words = piece_words(x, y, piece, remove_bias);
        pieces[piece] = EIGHT_WORDS_FIT ? words : sum_word_pairs(words);
    }
    return _mm256_cvtepi32_ps(EIGHT_WORDS_FIT ? sum_word_pairs(combine_each(pieces, add_words))
                                              : combine_each(pieces, add_dwords));
}

PB_INLINE float finish_row(__m256 sum, int64_t pieces_left, const Block *x, const block_q8_0 *y) {
    for (; pieces_left > 0; pieces_left -= PIECES, x++, y += PIECES) {
        const __m256 d = repeat_half(x->d);
        PB_UNROLL
        for (int piece = 0; piece < PIECES; piece++)
            sum =
                _mm256_fmadd_ps(_mm256_cvtepi32_ps(sum_word_pairs(piece_words(x, y, piece, true))),
                                _mm256_mul_ps(d, repeat_half(y[piece].d)), sum);
    }
    return sum_lanes(sum) * (1.0f / (float)CODE_FACTOR);
}

PB_INLINE float batched_row_dot(int64_t n, const Block *x, const block_q8_0 *y) {
    __m256 sum = _mm256_setzero_ps();
    int64_t pieces = n >> 5;
    for (; pieces >= BATCH; pieces -= BATCH, x += BATCH_BLOCKS, y += BATCH)
        sum = _mm256_fmadd_ps(batch_sums(x, y, true),
                              _mm256_mul_ps(weight_scales(x), activation_scales(y)), sum);
    return finish_row(sum, pieces, x, y);
}

// Apart, so that a short row does not pay for setting up this loop.
__attribute__((noinline, unused)) static void long_dot(int64_t n, float *s, const Block *x,
                                                       const block_q8_0 *y) {
    *s = batched_row_dot(n, x, y);
}

// A lone block's pieces share its scale.
PB_INLINE float block_dot(const Block *x, const block_q8_0 *y) {
    __m256 sum = _mm256_cvtepi32_ps(sum_word_pairs(piece_words(x, y, 0, true)));
    if (PIECES > 1)
        sum = _mm256_mul_ps(sum, repeat_half(y->d));
    PB_UNROLL
    for (int piece = 1; piece < PIECES; piece++)
        sum = _mm256_fmadd_ps(_mm256_cvtepi32_ps(sum_word_pairs(piece_words(x, y, piece, true))),
                              repeat_half(y[piece].d), sum);
    return sum_lanes(sum) *
           (leading_half(x) * (PIECES > 1 ? 1 : leading_half(y)) * (1.0f / (float)CODE_FACTOR));
}

PB_INLINE void dot_as_stored(int64_t n, float *s, const Block *x, const block_q8_0 *y) {
    if (n == 32 * PIECES)
        *s = block_dot(x, y);
    else
        long_dot(n, s, x, y);
}

// What a gemv works out once for all rows: the activations' scales, and what the bias adds.
typedef struct {
    __m256 scales, biases;
} PreparedBatch;

PB_INLINE PreparedBatch prepare_batch(const block_q8_0 *y) {
    __m256i biases[BATCH];
    PB_UNROLL
    for (int piece = 0; piece < BATCH; piece++)
        biases[piece] = bias_products(load_32(y[piece].qs));
    return (PreparedBatch){activation_scales(y),
                           _mm256_cvtepi32_ps(sum_word_pairs(combine_each(biases, add_words)))};
}

PB_INLINE float prepared_row_dot(int64_t n, const Block *x, const block_q8_0 *y,
                                 const PreparedBatch *prepared) {
    __m256 sum = _mm256_setzero_ps();
    int64_t pieces = n >> 5;
    for (; pieces >= BATCH; pieces -= BATCH, x += BATCH_BLOCKS, y += BATCH, prepared++) {
        const __m256 biased = batch_sums(x, y, false);
        sum = _mm256_fmadd_ps(CODE_BIAS != 0 ? _mm256_sub_ps(biased, prepared->biases) : biased,
                              _mm256_mul_ps(weight_scales(x), prepared->scales), sum);
    }
    return finish_row(sum, pieces, x, y);
}

PB_INLINE void gemv_as_stored(int64_t n, int64_t rows, float *s, const Block *x,
                              const block_q8_0 *y) {
    enum { BATCH_WEIGHTS = 32 * BATCH, MOST_BATCHES = 256 };
    const int64_t batches = n / BATCH_WEIGHTS, row_blocks = n / 32 / PIECES;
    if (rows < 3 || batches == 0 || batches > MOST_BATCHES) {
        for (int64_t r = 0; r < rows; r++)
            s[r] = batched_row_dot(n, x + r * row_blocks, y);
        return;
    }
    PreparedBatch prepared[MOST_BATCHES];
    for (int64_t i = 0; i < batches; i++)
        prepared[i] = prepare_batch(y + BATCH * i);
    for (int64_t r = 0; r < rows; r++)
        s[r] = prepared_row_dot(n, x + r * row_blocks, y, prepared);
}

#define EXPORT_DOT_AND_GEMV()                                                                      \
    PB_EXPORT_DOT_STATEMENT(dot_as_stored(n, s, x, y));                                            \
    PB_EXPORT_GEMV(gemv_as_stored)
