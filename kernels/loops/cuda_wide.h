// The tuned dequant, on blocks as they are stored, and the tuned gemv, on repacked tiles.
#pragma once

#include "cuda/export.h"

#include <string.h>

// A block is its codes and an fp16 scale. The codes are whole 16-byte vectors and at most one word.
typedef struct {
    unsigned block_weights, block_bytes; // a block holds a power of two of weights, up to 1024
    unsigned code_offset, scale_offset;  // in bytes, from the start of a block
    // These index an array of weight blocks, and one of activation blocks. nvcc compiles a typed
    // index differently from a count of bytes, and makes the gemv of tq1_0 shorter with it.
    const void *(*block_at)(const void *blocks, int64_t i);
    const void *(*activations_at)(const void *activations, int64_t i);
} cuda_wide_layout;

// Nine tenths of a dequant's traffic is output, so it is laid out for the stores: a thread makes
// four neighbouring weights, and a warp writes 512 bytes in a row.
enum {
    WIDE_DEQUANT_THREADS = 256,
    WIDE_DEQUANT_RESIDENT = 8,
    WIDE_DEQUANT_STEPS = 4, // all loaded before any is stored, to keep enough in flight
    WIDE_DEQUANT_PIECE = 4 * WIDE_DEQUANT_THREADS * WIDE_DEQUANT_STEPS, // weights
};

// Gives the block's four weights from 4 quad on.
typedef void cuda_quad_step(const void *block, unsigned quad, float values[4]);

PB_DEVICE void store_quad(float *y, const float values[4], bool aligned) {
    if (aligned) {
        store_16(y, values);
    } else {
        PB_UNROLLED
        for (int i = 0; i < 4; i++)
            y[i] = values[i];
    }
}

PB_DEVICE void wide_dequant(cuda_wide_layout layout, cuda_quad_step *dequant_quad,
                            pb_device_work work) {
    const unsigned quads = layout.block_weights / 4, step_blocks = WIDE_DEQUANT_THREADS / quads;
    const unsigned piece_blocks = WIDE_DEQUANT_STEPS * step_blocks;
    const int64_t first = block_index() * piece_blocks;
    const int64_t left = (int64_t)((uint64_t)work.n / layout.block_weights) - first;
    const unsigned last = (left < piece_blocks ? (unsigned)left : piece_blocks) - 1;
    float *y = (float *)work.output + first * layout.block_weights;
    PB_EACH_THREAD(t) {
        float values[WIDE_DEQUANT_STEPS][4];
        // A thread past the end reads the last block again, so that no load is behind a branch.
        PB_UNROLLED
        for (unsigned step = 0; step < WIDE_DEQUANT_STEPS; step++) {
            const unsigned i = step * step_blocks + t / quads;
            dequant_quad(layout.block_at(work.input, first + (i < last ? i : last)), t % quads,
                         values[step]);
        }
        PB_UNROLLED
        for (unsigned step = 0; step < WIDE_DEQUANT_STEPS; step++)
            if (step * step_blocks + t / quads <= last)
                store_quad(y + 4 * t + 4 * step * WIDE_DEQUANT_THREADS, values[step],
                           (uintptr_t)work.output % 16 == 0);
    }
}

// Blocks of 18 or 54 bytes allow no load wider than 2, so for gemv a tile of up to PB_TILE_ROWS
// rows is split into three planes, each aligned to what it holds:
//   vectors[block][vector][row]   the codes, 16 bytes at a time
//   words[block][row]             their last 4 bytes, if those fill no vector
//   scales[block][row]
PB_HOST_DEVICE unsigned code_vectors(cuda_wide_layout layout) {
    return (layout.block_bytes - 2) / 16;
}

PB_HOST_DEVICE unsigned odd_code_words(cuda_wide_layout layout) {
    return (layout.block_bytes - 2) % 16 / 4;
}

PB_INLINE void wide_repack(cuda_wide_layout layout, int64_t n, int64_t rows, const void *stored,
                           void *repacked) {
    const int64_t blocks = n / layout.block_weights, count = code_vectors(layout);
    for (int64_t first = 0; first < rows; first += PB_TILE_ROWS) {
        const int64_t height = rows - first < PB_TILE_ROWS ? rows - first : (int64_t)PB_TILE_ROWS;
        char *vectors = (char *)repacked + first * blocks * layout.block_bytes;
        char *words = vectors + 16 * count * blocks * height;
        char *scales = words + 4 * odd_code_words(layout) * blocks * height;
        for (int64_t i = 0; i < blocks; i++) {
            for (int64_t row = 0; row < height; row++) {
                const char *x =
                    (const char *)stored + ((first + row) * blocks + i) * layout.block_bytes;
                const char *codes = x + layout.code_offset;
                for (int v = 0; v < count; v++)
                    memcpy(vectors + 16 * ((i * count + v) * height + row), codes + 16 * v, 16);
                if (odd_code_words(layout) > 0)
                    memcpy(words + 4 * (i * height + row), codes + 16 * count, 4);
                memcpy(scales + 2 * (i * height + row), x + layout.scale_offset, 2);
            }
        }
    }
}

typedef struct {
    const char *start;
    unsigned blocks, height;
} cuda_tile;

// A smaller block leaves the last words unset, and they take no registers.
typedef struct {
    uint32_t codes[13];
    uint16_t d;
} cuda_loaded_block;

PB_DEVICE cuda_loaded_block load_from_tile(cuda_wide_layout layout, cuda_tile tile, unsigned i,
                                           unsigned row) {
    const unsigned count = code_vectors(layout);
    const char *words = tile.start + 16 * count * tile.blocks * tile.height;
    const char *scales = words + 4 * odd_code_words(layout) * tile.blocks * tile.height;
    cuda_loaded_block block;
    PB_UNROLLED
    for (unsigned v = 0; v < count; v++)
        stream_16(tile.start + 16 * (size_t)((i * count + v) * tile.height + row),
                  block.codes + 4 * v);
    if (odd_code_words(layout) > 0)
        block.codes[4 * count] = load_4(words + 4 * (size_t)(i * tile.height + row));
    block.d = load_2(scales + 2 * (size_t)(i * tile.height + row));
    return block;
}

// A thread block multiplies one tile. A thread takes the same block of THREAD_ROWS rows, which
// share its loads of the activations. Eight neighbouring threads make a column, which reads whole
// 128-byte lines of one block's codes; the columns take a row's blocks in turn.
enum { THREAD_ROWS = 4, COLUMN_THREADS = PB_TILE_ROWS / THREAD_ROWS };

// In thread t, adds each block's scaled dot product with the activations to its row's total.
typedef void cuda_rows_step(const cuda_loaded_block blocks[THREAD_ROWS], const void *activations,
                            unsigned t, float totals[THREAD_ROWS]);

// A column's total for each row. The padding puts the four columns of a warp in different banks.
typedef float cuda_column[PB_TILE_ROWS + COLUMN_THREADS];

PB_DEVICE void sum_column(cuda_wide_layout layout, cuda_rows_step *add_blocks, cuda_column *columns,
                          unsigned column_count, cuda_tile tile, const void *y, unsigned t) {
    float totals[THREAD_ROWS] = {0};
    PB_ROLLED
    for (unsigned i = t / COLUMN_THREADS; i < tile.blocks; i += column_count) {
        cuda_loaded_block blocks[THREAD_ROWS];
        PB_UNROLLED
        for (unsigned r = 0; r < THREAD_ROWS; r++) {
            // Below a short tile's last row, that row is read again and the result is dropped.
            const unsigned row = r * COLUMN_THREADS + t % COLUMN_THREADS;
            blocks[r] = load_from_tile(layout, tile, i, row < tile.height ? row : tile.height - 1);
        }
        issue_loads();
        add_blocks(blocks, layout.activations_at(y, i), t, totals);
    }
    PB_UNROLLED
    for (unsigned r = 0; r < THREAD_ROWS; r++)
        columns[t / COLUMN_THREADS][r * COLUMN_THREADS + t % COLUMN_THREADS] = totals[r];
}

// The kernel declares `columns` in shared memory: one for every COLUMN_THREADS of its threads.
PB_DEVICE void multiply_tile(cuda_wide_layout layout, cuda_rows_step *add_blocks,
                             cuda_column *columns, unsigned column_count,
                             const pb_device_work *work, int64_t first_row) {
    const int64_t left = work->rows - first_row;
    const unsigned blocks = (unsigned)work->n / layout.block_weights;
    const cuda_tile tile = {(const char *)layout.block_at(work->input, first_row * blocks), blocks,
                            left < PB_TILE_ROWS ? (unsigned)left : (unsigned)PB_TILE_ROWS};
    PB_EACH_THREAD(t) {
        sum_column(layout, add_blocks, columns, column_count, tile, work->activations, t);
    }
    barrier();
    PB_EACH_THREAD(t) {
        if (t < tile.height) {
            float total = 0;
            PB_UNROLLED
            for (unsigned column = 0; column < column_count; column++)
                total += columns[column][t];
            ((float *)work->output)[first_row + t] = total;
        }
    }
}
