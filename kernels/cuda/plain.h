// The plain dequant and gemv, on blocks as they are stored. The including file defines:
//   Block, Activations, BLOCK_WEIGHTS
//   dequant_byte(block, m, y)  the weights of byte m, for each m below BYTE_THREADS
//   block_dot(block, activations)
#pragma once

#include "cuda/export.h"

enum { THREADS = 256, PIECE_BLOCKS = THREADS / BYTE_THREADS };

// A thread for each byte.
PB_DEVICE_KERNEL(dequant, THREADS, 1, (PIECE_BLOCKS * BLOCK_WEIGHTS), false, NULL) {
    PB_EACH_THREAD(t) {
        const int64_t i = block_index() * PIECE_BLOCKS + t / BYTE_THREADS;
        if (i * BLOCK_WEIGHTS < work.n)
            dequant_byte((const Block *)work.input + i, t % BYTE_THREADS,
                         (float *)work.output + i * BLOCK_WEIGHTS);
    }
}

enum { ROW_THREADS = 16, PIECE_ROWS = THREADS / ROW_THREADS };

// A row's threads take its blocks in turn.
PB_DEVICE_KERNEL(gemv, THREADS, 1, PIECE_ROWS, false, NULL) {
    PB_SHARED float totals[ROW_THREADS][PIECE_ROWS];
    const int64_t first_row = block_index() * PIECE_ROWS, blocks = work.n / BLOCK_WEIGHTS;
    PB_EACH_THREAD(t) {
        const int64_t row = first_row + t / ROW_THREADS;
        float total = 0;
        PB_ROLLED
        for (int64_t i = t % ROW_THREADS; row < work.rows && i < blocks; i += ROW_THREADS)
            total += block_dot((const Block *)work.input + row * blocks + i,
                               (const Activations *)work.activations + i);
        totals[t % ROW_THREADS][t / ROW_THREADS] = total;
    }
    barrier();
    PB_EACH_THREAD(t) {
        if (t < PIECE_ROWS && first_row + t < work.rows) {
            float total = 0;
            for (int i = 0; i < ROW_THREADS; i++)
                total += totals[i][t];
            ((float *)work.output)[first_row + t] = total;
        }
    }
}
