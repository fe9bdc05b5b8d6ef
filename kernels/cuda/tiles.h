// The layout that the tuned gemv reads. Blocks of 18 or 54 bytes allow no load wider than 2, so a
// tile of up to PB_TILE_ROWS rows is split into three planes, each aligned to what it holds:
//   vectors[block][VECTORS][row]   the codes, 16 bytes at a time
//   words[block][row]              their last 4 bytes, if those fill no vector
//   scales[block][row]
// The including file defines Block, with its codes from `qs` on and its scale `d`, and
// BLOCK_WEIGHTS.
#pragma once

#include "cuda/export.h"

#include <string.h>

enum { CODE_WORDS = (sizeof(Block) - 2) / 4, VECTORS = CODE_WORDS / 4, ODD_WORDS = CODE_WORDS % 4 };

static void repack(int64_t n, int64_t rows, const void *stored, void *repacked) {
    const int64_t blocks = n / BLOCK_WEIGHTS;
    for (int64_t first = 0; first < rows; first += PB_TILE_ROWS) {
        const int64_t height = rows - first < PB_TILE_ROWS ? rows - first : (int64_t)PB_TILE_ROWS;
        char *vectors = (char *)((Block *)repacked + first * blocks);
        char *words = vectors + 16 * VECTORS * blocks * height;
        char *scales = words + 4 * ODD_WORDS * blocks * height;
        for (int64_t i = 0; i < blocks; i++) {
            for (int64_t row = 0; row < height; row++) {
                const Block *x = (const Block *)stored + (first + row) * blocks + i;
                const char *codes = (const char *)x + offsetof(Block, qs);
                for (int v = 0; v < VECTORS; v++)
                    memcpy(vectors + 16 * ((i * VECTORS + v) * height + row), codes + 16 * v, 16);
                if (ODD_WORDS > 0)
                    memcpy(words + 4 * (i * height + row), codes + 16 * VECTORS, 4);
                memcpy(scales + 2 * (i * height + row), &x->d, 2);
            }
        }
    }
}

typedef struct {
    const char *start;
    unsigned blocks, height;
} Tile;

typedef struct {
    uint32_t codes[CODE_WORDS];
    uint16_t d;
} LoadedBlock;

PB_DEVICE LoadedBlock load_block(Tile tile, unsigned i, unsigned row) {
    const char *words = tile.start + 16 * VECTORS * tile.blocks * tile.height;
    const char *scales = words + 4 * ODD_WORDS * tile.blocks * tile.height;
    LoadedBlock block;
    PB_UNROLLED
    for (unsigned v = 0; v < VECTORS; v++)
        stream_16(tile.start + 16 * (size_t)((i * VECTORS + v) * tile.height + row),
                  block.codes + 4 * v);
    if (ODD_WORDS > 0)
        block.codes[CODE_WORDS - 1] = load_4(words + 4 * (size_t)(i * tile.height + row));
    block.d = load_2(scales + 2 * (size_t)(i * tile.height + row));
    return block;
}

// A thread takes the same block of this many rows, which share its loads of the activations.
enum { THREAD_ROWS = 4 };
