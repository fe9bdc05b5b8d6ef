// A gemv with a row in each 32-bit lane. Sixteen rows are interleaved four bytes at a time, so four
// activations repeated across a vector meet eight rows at once: there is no horizontal sum, eight
// scales convert in one instruction, and the bias is a starting value that all rows share.
//
// The including file includes its format's steps (for leftover rows), and defines the names below,
// Activations (one to a Block) and TILE_BIAS, by which a code exceeds its weight.
#pragma once

#include "common/avx2.h"

enum { TILE = 16, QUADS = sizeof((Block){0}.qs) / 4, BLOCK_WEIGHTS = sizeof((Activations){0}.qs) };

typedef struct {
    uint16_t d[TILE];
    uint8_t qs[QUADS][TILE][4];
} TileBlock;

PB_INLINE float activation_scale(const Activations *y);
// Adds the codes' products for rows 0 to 7 and 8 to 15, two words to a row. Words may wrap, as long
// as each ends within range once the bias is gone.
PB_INLINE void add_products(__m256i words[2], const TileBlock *x, const int8_t *activations);

PB_INLINE void place_codes(const Block *x, int row, TileBlock *out) {
    for (int quad = 0; quad < QUADS; quad++)
        memcpy(out->qs[quad][row], x->qs + 4 * quad, 4);
}

#include "common/avx2_repack.h"

PB_INLINE __m256i load_quads(const TileBlock *x, int quad, int half) {
    if (half == 0)
        prefetch_ahead(x->qs[quad], sizeof x->qs[quad]);
    __m256i bytes = load_32(x->qs[quad][8 * half]);
    PIN(bytes);
    return bytes;
}

PB_INLINE void add_field(__m256i *words, __m256i bytes, uint8_t mask, const int8_t *activations) {
    *words = _mm256_add_epi16(*words,
                              _mm256_maddubs_epi16(mask_bytes(bytes, mask), repeat_4(activations)));
    PIN(*words);
}

typedef struct {
    float scale;
    int32_t start; // for each of a lane's two words, minus the bias times the activations it meets
} Prepared;

PB_INLINE Prepared prepare(const Activations *y) {
    __m256i pairs = _mm256_setzero_si256();
    for (int i = 0; i < BLOCK_WEIGHTS; i += 32)
        pairs = _mm256_sub_epi16(
            pairs, _mm256_maddubs_epi16(_mm256_set1_epi8(TILE_BIAS), load_32(y->qs + i)));
    __m128i sums = _mm_add_epi16(_mm256_castsi256_si128(pairs), _mm256_extracti128_si256(pairs, 1));
    sums = _mm_add_epi16(sums, _mm_srli_si128(sums, 8));
    sums = _mm_add_epi16(sums, _mm_srli_si128(sums, 4));
    return (Prepared){activation_scale(y), _mm_cvtsi128_si32(sums)};
}

PB_INLINE void add_tile_block(__m256 sums[2], const TileBlock *x, const Activations *y,
                              const Prepared *prepared) {
    __m256i words[2] = {repeat_4(&prepared->start), repeat_4(&prepared->start)};
    prefetch_ahead(x->d, sizeof x->d);
    add_products(words, x, y->qs);
    PB_UNROLL
    for (int half = 0; half < 2; half++) {
        const __m256 d = _mm256_cvtph_ps(_mm_loadu_si128((const void *)(x->d + 8 * half)));
        sums[half] = _mm256_fmadd_ps(_mm256_cvtepi32_ps(sum_word_pairs(words[half])),
                                     _mm256_mul_ps(d, _mm256_set1_ps(prepared->scale)), sums[half]);
    }
}

static void gemv(int64_t n, int64_t rows, float *s, const void *weights, const void *activations) {
    enum { CHUNK_BLOCKS = 16384 / BLOCK_WEIGHTS };
    const int64_t blocks = n / BLOCK_WEIGHTS, tiled = rows - rows % TILE;
    const Activations *y = activations;
    Prepared prepared[CHUNK_BLOCKS];
    memset(s, 0, (size_t)tiled * sizeof *s);
    for (int64_t first = 0; first < blocks && tiled; first += CHUNK_BLOCKS) {
        const int64_t count = blocks - first < CHUNK_BLOCKS ? blocks - first : CHUNK_BLOCKS;
        for (int64_t i = 0; i < count; i++)
            prepared[i] = prepare(y + first + i);
        for (int64_t r = 0; r < tiled; r += TILE) {
            const TileBlock *x = (const TileBlock *)weights + r / TILE * blocks + first;
            __m256 sums[2] = {_mm256_loadu_ps(s + r), _mm256_loadu_ps(s + r + 8)};
            for (int64_t i = 0; i < count; i++)
                add_tile_block(sums, x + i, y + first + i, prepared + i);
            _mm256_storeu_ps(s + r, sums[0]);
            _mm256_storeu_ps(s + r + 8, sums[1]);
        }
    }
    gemv_as_stored(n, rows - tiled, s + tiled, (const Block *)weights + tiled * blocks, y);
}
PB_EXPORT_REPACKED_GEMV();
