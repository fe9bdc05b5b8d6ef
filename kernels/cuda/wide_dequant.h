// The tuned dequant. Nine tenths of its traffic is output, so it is laid out for the stores: a
// thread makes four neighbouring weights, and a warp writes 512 bytes in a row. The including file
// defines Block, BLOCK_WEIGHTS, and dequant_quad(block, quad, values) for weights 4 quad and on.
#pragma once

#include "cuda/export.h"

enum {
    DEQUANT_THREADS = 256,
    DEQUANT_STEPS = 4, // all loaded before any is stored, to keep enough in flight
    BLOCK_QUADS = BLOCK_WEIGHTS / 4,
    STEP_BLOCKS = DEQUANT_THREADS / BLOCK_QUADS,
    PIECE_BLOCKS = DEQUANT_STEPS * STEP_BLOCKS,
};

PB_DEVICE void store_quad(float *y, const float values[4], bool aligned) {
    if (aligned) {
        store_16(y, values);
    } else {
        PB_UNROLLED
        for (int i = 0; i < 4; i++)
            y[i] = values[i];
    }
}

PB_DEVICE_KERNEL(dequant, DEQUANT_THREADS, 8, (PIECE_BLOCKS * BLOCK_WEIGHTS), false, NULL) {
    const int64_t first = block_index() * PIECE_BLOCKS;
    const int64_t left = (int64_t)((uint64_t)work.n / BLOCK_WEIGHTS) - first;
    const unsigned last = (left < PIECE_BLOCKS ? (unsigned)left : (unsigned)PIECE_BLOCKS) - 1;
    const Block *x = (const Block *)work.input + first;
    float *y = (float *)work.output + first * BLOCK_WEIGHTS;
    PB_EACH_THREAD(t) {
        float values[DEQUANT_STEPS][4];
        // A thread past the end reads the last block again, so that no load is behind a branch.
        PB_UNROLLED
        for (unsigned step = 0; step < DEQUANT_STEPS; step++) {
            const unsigned i = step * STEP_BLOCKS + t / BLOCK_QUADS;
            dequant_quad(x + (i < last ? i : last), t % BLOCK_QUADS, values[step]);
        }
        PB_UNROLLED
        for (unsigned step = 0; step < DEQUANT_STEPS; step++)
            if (step * STEP_BLOCKS + t / BLOCK_QUADS <= last)
                store_quad(y + 4 * t + 4 * step * DEQUANT_THREADS, values[step],
                           (uintptr_t)work.output % 16 == 0);
    }
}
