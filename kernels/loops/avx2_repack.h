// The repack loop of the AVX2 gemvs. A tile is a run of rows. For each column of blocks in turn, it
// holds all those rows' fp16 scales, and then all their codes, in an order that the gemv chooses.
// Rows that fill no tile stay as stored.
#pragma once

#include "common/avx2.h"

// The sizes of a block of weights or of activations, and where its parts are. A block of weights
// has only an fp16 scale and codes.
typedef struct {
    int weights;
    int64_t bytes, scale_offset, code_offset;
} Avx2BlockShape;

#define AVX2_BLOCK_SHAPE(type, weights)                                                            \
    { weights, sizeof(type), offsetof(type, d), offsetof(type, qs) }

// Moves the `count` bytes of one block's codes to where the tile's codes keep those of `row`.
typedef void avx2_place_step(const uint8_t *codes, int count, int row, uint8_t *tile_codes);

PB_INLINE void repack_scales_first(const Avx2BlockShape *shape, int tile_rows,
                                   avx2_place_step *place_codes, int64_t n, int64_t rows,
                                   const uint8_t *x, uint8_t *out) {
    const int64_t bytes = shape->bytes, blocks = n / shape->weights;
    for (; rows >= tile_rows; rows -= tile_rows, x += tile_rows * blocks * bytes) {
        for (int64_t i = 0; i < blocks; i++, out += tile_rows * bytes) {
            for (int r = 0; r < tile_rows; r++) {
                const uint8_t *block = x + (r * blocks + i) * bytes;
                memcpy(out + 2 * r, block + shape->scale_offset, 2);
                place_codes(block + shape->code_offset, (int)bytes - 2, r, out + 2 * tile_rows);
            }
        }
    }
    memcpy(out, x, (size_t)(rows * blocks * bytes));
}

// The scales of rows 8 j to 8 j + 7, from one column of a tile.
PB_INLINE __m256 eight_row_scales(const uint8_t *column, int j) {
    return _mm256_cvtph_ps(_mm_loadu_si128((const void *)(column + 16 * j)));
}
