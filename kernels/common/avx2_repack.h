// The repack loop of the AVX2 gemvs. The including file defines Block, BLOCK_WEIGHTS, TILE (rows),
// TileBlock, and place_codes(block, row, tile_block). Rows that fill no tile stay as stored.
#pragma once

#include "common/avx2.h"

static void repack(int64_t n, int64_t rows, const void *stored, void *repacked) {
    const int64_t blocks = n / BLOCK_WEIGHTS;
    const Block *x = stored;
    TileBlock *out = repacked;
    for (; rows >= TILE; rows -= TILE, x += TILE * blocks) {
        for (int64_t i = 0; i < blocks; i++, out++) {
            for (int r = 0; r < TILE; r++) {
                out->d[r] = x[r * blocks + i].d;
                place_codes(&x[r * blocks + i], r, out);
            }
        }
    }
    memcpy(out, x, (size_t)(rows * blocks) * sizeof *x);
}
