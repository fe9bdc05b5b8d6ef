// The tuned gemv: a thread block for each tile. Eight neighbouring threads make a column, which
// reads whole 128-byte lines of one block's codes; the columns take a row's blocks in turn.
// Beside what tiles.h needs, the including file defines Activations, GEMV_THREADS, GEMV_RESIDENT,
// and add_blocks(blocks, activations, t, totals). If it has a table for shared memory, it defines
// GEMV_PREPARE(t) to fill it; thread blocks then stay, to spread that cost over many tiles.
#pragma once

#include "cuda/tiles.h"

enum { COLUMN_THREADS = PB_TILE_ROWS / THREAD_ROWS, COLUMNS = GEMV_THREADS / COLUMN_THREADS };

// The padding puts the four columns of a warp in different banks.
PB_SHARED float column_totals[COLUMNS][PB_TILE_ROWS + COLUMN_THREADS];

PB_DEVICE void sum_column(Tile tile, const Activations *y, unsigned t) {
    float totals[THREAD_ROWS] = {0};
    PB_ROLLED
    for (unsigned i = t / COLUMN_THREADS; i < tile.blocks; i += COLUMNS) {
        LoadedBlock blocks[THREAD_ROWS];
        PB_UNROLLED
        for (unsigned r = 0; r < THREAD_ROWS; r++) {
            // Below a short tile's last row, that row is read again and the result is dropped.
            const unsigned row = r * COLUMN_THREADS + t % COLUMN_THREADS;
            blocks[r] = load_block(tile, i, row < tile.height ? row : tile.height - 1);
        }
        issue_loads();
        add_blocks(blocks, y + i, t, totals);
    }
    PB_UNROLLED
    for (unsigned r = 0; r < THREAD_ROWS; r++)
        column_totals[t / COLUMN_THREADS][r * COLUMN_THREADS + t % COLUMN_THREADS] = totals[r];
}

PB_DEVICE void multiply_tile(const pb_device_work *work, int64_t first_row) {
    const int64_t left = work->rows - first_row;
    const unsigned blocks = (unsigned)work->n / BLOCK_WEIGHTS;
    const Tile tile = {(const char *)((const Block *)work->input + first_row * blocks), blocks,
                       left < PB_TILE_ROWS ? (unsigned)left : (unsigned)PB_TILE_ROWS};
    PB_EACH_THREAD(t) {
        sum_column(tile, (const Activations *)work->activations, t);
    }
    barrier();
    PB_EACH_THREAD(t) {
        if (t < tile.height) {
            float total = 0;
            PB_UNROLLED
            for (int column = 0; column < COLUMNS; column++)
                total += column_totals[column][t];
            ((float *)work->output)[first_row + t] = total;
        }
    }
}

#ifdef GEMV_PREPARE
PB_DEVICE_KERNEL(gemv, GEMV_THREADS, GEMV_RESIDENT, PB_TILE_ROWS, true, repack) {
    PB_EACH_THREAD(t) {
        GEMV_PREPARE(t);
    }
    for (int64_t tile = block_index(); tile * PB_TILE_ROWS < work.rows; tile += block_count()) {
        barrier(); // until the table is full, and the last tile's totals have been read
        multiply_tile(&work, tile * PB_TILE_ROWS);
    }
}
#else
PB_DEVICE_KERNEL(gemv, GEMV_THREADS, GEMV_RESIDENT, PB_TILE_ROWS, false, repack) {
    multiply_tile(&work, block_index() * PB_TILE_ROWS);
}
#endif
