// A gemv with a row in each 32-bit lane. Sixteen rows are interleaved a quad (four bytes) at a
// time, so four activations repeated across a vector meet eight rows at once: there is no
// horizontal sum, eight scales convert in one instruction, and the bias is a starting value that
// all rows share.
#pragma once

#include "common/avx2.h"
#include "loops/avx2_repack.h"

enum { QUAD_TILE_ROWS = 16 };

typedef struct {
    // A block of weights, and the one block of activations that it meets.
    Avx2BlockShape block, activations;
    // By how much a code exceeds its weight.
    int code_bias;
    // Returns the scale of a block of activations.
    float (*activation_scale)(const void *block);
    // Adds the products of a block's codes, for rows 0 to 7 to words[0] and for rows 8 to 15 to
    // words[1], two words to a row. It reads the codes with load_quads. The first word of a row
    // takes the first two of every four activations. Words may wrap, as long as each ends within
    // range once the bias is gone.
    void (*add_products)(__m256i words[2], const uint8_t *codes, const int8_t *activations);
    // Takes the rows that fill no tile.
    pb_gemv_fn *stored_gemv;
} Avx2QuadSteps;

PB_INLINE void place_quads(const uint8_t *codes, int count, int row, uint8_t *tile_codes) {
    for (int quad = 0; quad < count / 4; quad++)
        memcpy(tile_codes + 4 * (QUAD_TILE_ROWS * quad + row), codes + 4 * quad, 4);
}

PB_INLINE void repack_quads(const Avx2QuadSteps *steps, int64_t n, int64_t rows, const void *x,
                            void *repacked) {
    repack_scales_first(&steps->block, QUAD_TILE_ROWS, place_quads, n, rows, x, repacked);
}

// Bytes 4 quad to 4 quad + 3 of the codes of rows 8 half to 8 half + 7.
PB_INLINE __m256i load_quads(const uint8_t *codes, int quad, int half) {
    const uint8_t *quads = codes + 4 * QUAD_TILE_ROWS * quad;
    if (half == 0)
        prefetch_ahead(quads, 4 * QUAD_TILE_ROWS);
    __m256i bytes = load_32(quads + 32 * half);
    PIN(bytes);
    return bytes;
}

// What is worked out once for all rows, from a block of activations.
typedef struct {
    float scale;
    int32_t start; // for each of a lane's two words, minus the bias times the activations it meets
} PreparedQuads;

PB_INLINE PreparedQuads prepare_quads(const Avx2QuadSteps *steps, const int8_t *y) {
    const __m256i bias = _mm256_set1_epi8((char)steps->code_bias);
    const int8_t *activations = y + steps->activations.code_offset;
    __m256i pairs = _mm256_setzero_si256();
    for (int i = 0; i < steps->activations.weights; i += 32)
        pairs = _mm256_sub_epi16(pairs, _mm256_maddubs_epi16(bias, load_32(activations + i)));
    __m128i sums = _mm_add_epi16(_mm256_castsi256_si128(pairs), _mm256_extracti128_si256(pairs, 1));
    sums = _mm_add_epi16(sums, _mm_srli_si128(sums, 8));
    sums = _mm_add_epi16(sums, _mm_srli_si128(sums, 4));
    return (PreparedQuads){steps->activation_scale(y), _mm_cvtsi128_si32(sums)};
}

// Adds one block of each of a tile's rows.
PB_INLINE void add_quad_column(const Avx2QuadSteps *steps, __m256 sums[2], const uint8_t *column,
                               const int8_t *y, const PreparedQuads *prepared) {
    __m256i words[2] = {repeat_4(&prepared->start), repeat_4(&prepared->start)};
    prefetch_ahead(column, 2 * QUAD_TILE_ROWS);
    steps->add_products(words, column + 2 * QUAD_TILE_ROWS, y + steps->activations.code_offset);
    PB_UNROLL
    for (int half = 0; half < 2; half++) {
        const __m256 d = eight_row_scales(column, half);
        sums[half] = _mm256_fmadd_ps(_mm256_cvtepi32_ps(sum_word_pairs(words[half])),
                                     _mm256_mul_ps(d, _mm256_set1_ps(prepared->scale)), sums[half]);
    }
}

// All tiles pass by one chunk of the activations before the next is prepared.
PB_INLINE void gemv_by_quads(const Avx2QuadSteps *steps, int64_t n, int64_t rows, float *s,
                             const uint8_t *weights, const int8_t *activations) {
    enum { CHUNK_WEIGHTS = 16384, FEWEST_BLOCK_WEIGHTS = 32 };
    const int64_t blocks = n / steps->block.weights, chunk = CHUNK_WEIGHTS / steps->block.weights;
    const int64_t tiled = rows - rows % QUAD_TILE_ROWS;
    const int64_t column_bytes = QUAD_TILE_ROWS * steps->block.bytes,
                  y_bytes = steps->activations.bytes;
    PreparedQuads prepared[CHUNK_WEIGHTS / FEWEST_BLOCK_WEIGHTS];
    memset(s, 0, (size_t)tiled * sizeof *s);
    for (int64_t first = 0; first < blocks && tiled; first += chunk) {
        const int64_t count = blocks - first < chunk ? blocks - first : chunk;
        const int8_t *y = activations + first * y_bytes;
        for (int64_t i = 0; i < count; i++)
            prepared[i] = prepare_quads(steps, y + i * y_bytes);
        for (int64_t r = 0; r < tiled; r += QUAD_TILE_ROWS) {
            const uint8_t *x = weights + (r / QUAD_TILE_ROWS * blocks + first) * column_bytes;
            __m256 sums[2] = {_mm256_loadu_ps(s + r), _mm256_loadu_ps(s + r + 8)};
            for (int64_t i = 0; i < count; i++)
                add_quad_column(steps, sums, x + i * column_bytes, y + i * y_bytes, prepared + i);
            _mm256_storeu_ps(s + r, sums[0]);
            _mm256_storeu_ps(s + r + 8, sums[1]);
        }
    }
    if (rows > tiled)
        steps->stored_gemv(n, rows - tiled, s + tiled,
                           weights + tiled * blocks * steps->block.bytes, activations);
}
