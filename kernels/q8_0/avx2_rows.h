// The AVX2 dot and gemv of every format whose activations are q8_0, on rows as they are stored.
//
// The including file defines Block, PIECES (activation blocks in a Block), and
// code_products(block, piece, activations): 16 words that sum to the piece's dot product, if each
// code is taken to be CODE_FACTOR times its weight plus CODE_BIAS.
//
// Scales cost as much as codes when they are converted one by one, so they go eight at a time.
#pragma once

#include "common/avx2.h"
#include "q8_0/block.h"

enum { BATCH = 8, BATCH_BLOCKS = BATCH / PIECES };

// The scales of eight blocks, which start them. If a block is 2 bytes more than a multiple of 16,
// a load at that multiple finds each next scale one word further on, ready to be blended in.
PB_INLINE __m128i gather_halves(const void *blocks, size_t block_bytes) {
    const char *at = blocks;
    if (block_bytes == 18) {
        // Two blocks to a load: one in the low lane, at an even word, and one in the high lane.
        const __m256i first = _mm256_blend_epi32(load_32(at), load_32(at + 32), 0x22);
        const __m256i second = _mm256_blend_epi32(load_32(at + 64), load_32(at + 96), 0x88);
        const __m256i both = _mm256_blend_epi32(first, second, 0xcc);
        return _mm_blend_epi16(_mm256_castsi256_si128(both), _mm256_extracti128_si256(both, 1),
                               0xaa);
    }
#define LOAD(j) _mm_loadu_si128((const void *)(at + (block_bytes - 2) * (j)))
#define PAIR(j) _mm_blend_epi16(LOAD(j), LOAD((j) + 1), 0xaa)
    return _mm_blend_epi32(_mm_blend_epi32(PAIR(0), PAIR(2), 0x2),
                           _mm_blend_epi32(PAIR(4), PAIR(6), 0x8), 0xc);
#undef LOAD
#undef PAIR
}

PB_INLINE __m256 activation_scales(const block_q8_0 *y) {
    return _mm256_cvtph_ps(gather_halves(y, sizeof *y));
}

// Each block's scale, once for each of its pieces.
PB_INLINE __m256 weight_scales(const Block *x) {
    if (PIECES == 1)
        return _mm256_cvtph_ps(gather_halves(x, sizeof *x));
#define HALF(j) (short)x[(j) / PIECES].d
    return _mm256_cvtph_ps(_mm_setr_epi16(PB_TABLE_4(HALF, 0), PB_TABLE_4(HALF, 4)));
#undef HALF
}

PB_INLINE __m256i bias_products(__m256i activations) {
    return _mm256_maddubs_epi16(_mm256_set1_epi8(CODE_BIAS), activations);
}

PB_INLINE __m256 add_piece(__m256 sum, const Block *x, const block_q8_0 *y, int piece, __m256 scale,
                           bool remove_bias) {
    __m256i activations = load_32(y[piece].qs);
    PIN(activations); // one load across cache lines, not two
    __m256i words = code_products(x + piece / PIECES, piece % PIECES, activations);
    if (remove_bias && CODE_BIAS != 0)
        words = _mm256_sub_epi16(words, bias_products(activations));
    return _mm256_fmadd_ps(_mm256_cvtepi32_ps(sum_word_pairs(words)), scale, sum);
}

// The scales go through memory, where repeating one across a vector is a plain load.
PB_INLINE void add_batch(__m256 sums[2], const Block *x, const block_q8_0 *y, __m256 scales,
                         bool remove_bias) {
    float stored[BATCH];
    _mm256_storeu_ps(stored, scales);
    __asm__("" : "+m"(stored));
    prefetch_ahead(x, BATCH_BLOCKS * sizeof *x);
    PB_UNROLL
    for (int piece = 0; piece < BATCH; piece++)
        sums[piece % 2] = add_piece(sums[piece % 2], x, y, piece,
                                    _mm256_broadcast_ss(&stored[piece]), remove_bias);
}

PB_INLINE float finish_row(__m256 sum, int64_t pieces_left, const Block *x, const block_q8_0 *y) {
    for (; pieces_left > 0; pieces_left -= PIECES, x++, y += PIECES) {
        const __m256 d = repeat_half(x->d);
        PB_UNROLL
        for (int piece = 0; piece < PIECES; piece++)
            sum = add_piece(sum, x, y, piece, _mm256_mul_ps(d, repeat_half(y[piece].d)), true);
    }
    return sum_lanes(sum) * (1.0f / (float)CODE_FACTOR);
}

PB_INLINE float row_dot(int64_t n, const Block *x, const block_q8_0 *y) {
    int64_t pieces = n >> 5;
    if (pieces < BATCH)
        return finish_row(_mm256_setzero_ps(), pieces, x, y);
    __m256 sums[2] = {_mm256_setzero_ps(), _mm256_setzero_ps()};
    // Each batch's scales are made a batch early, so that nothing waits for them.
    __m256 scales = _mm256_mul_ps(weight_scales(x), activation_scales(y));
    for (; pieces >= BATCH; pieces -= BATCH, x += BATCH_BLOCKS, y += BATCH) {
        const __m256 current = scales;
        if (pieces >= 2 * BATCH)
            scales = _mm256_mul_ps(weight_scales(x + BATCH_BLOCKS), activation_scales(y + BATCH));
        add_batch(sums, x, y, current, true);
    }
    return finish_row(_mm256_add_ps(sums[0], sums[1]), pieces, x, y);
}

// What a gemv works out once for all rows: the activations' scales, and what the bias adds.
typedef struct {
    __m256 scales, biases;
} PreparedBatch;

PB_INLINE PreparedBatch prepare_batch(const block_q8_0 *y) {
#define SUMS(j) sum_word_pairs(bias_products(load_32(y[j].qs)))
#define FOUR_SUMS(j)                                                                               \
    _mm256_hadd_epi32(_mm256_hadd_epi32(SUMS(j), SUMS((j) + 1)),                                   \
                      _mm256_hadd_epi32(SUMS((j) + 2), SUMS((j) + 3)))
    const __m256i first = FOUR_SUMS(0), second = FOUR_SUMS(4);
#undef SUMS
#undef FOUR_SUMS
    const __m256i totals = _mm256_add_epi32(_mm256_blend_epi32(first, second, 0xf0),
                                            _mm256_permute2x128_si256(first, second, 0x21));
    return (PreparedBatch){activation_scales(y), _mm256_cvtepi32_ps(totals)};
}

PB_INLINE float prepared_row_dot(int64_t n, const Block *x, const block_q8_0 *y,
                                 const PreparedBatch *prepared) {
    __m256 sums[2] = {_mm256_setzero_ps(), _mm256_setzero_ps()};
    __m256 scales = _mm256_mul_ps(weight_scales(x), prepared->scales);
    int64_t pieces = n >> 5;
    for (; pieces >= BATCH; pieces -= BATCH, x += BATCH_BLOCKS, y += BATCH, prepared++) {
        const __m256 current = scales;
        if (pieces >= 2 * BATCH)
            scales = _mm256_mul_ps(weight_scales(x + BATCH_BLOCKS), prepared[1].scales);
        if (CODE_BIAS != 0)
            sums[0] = _mm256_fnmadd_ps(current, prepared->biases, sums[0]);
        add_batch(sums, x, y, current, false);
    }
    return finish_row(_mm256_add_ps(sums[0], sums[1]), pieces, x, y);
}

PB_INLINE void gemv_as_stored(int64_t n, int64_t rows, float *s, const Block *x,
                              const block_q8_0 *y) {
    enum { BATCH_WEIGHTS = 32 * BATCH, MOST_BATCHES = 256 };
    const int64_t batches = n / BATCH_WEIGHTS, row_blocks = n / 32 / PIECES;
    if (rows < 3 || batches == 0 || batches > MOST_BATCHES) {
        for (int64_t r = 0; r < rows; r++)
            s[r] = row_dot(n, x + r * row_blocks, y);
        return;
    }
    PreparedBatch prepared[MOST_BATCHES];
    for (int64_t i = 0; i < batches; i++)
        prepared[i] = prepare_batch(y + BATCH * i);
    for (int64_t r = 0; r < rows; r++)
        s[r] = prepared_row_dot(n, x + r * row_blocks, y, prepared);
}
