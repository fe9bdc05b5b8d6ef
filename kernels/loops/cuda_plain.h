// The plain dequant and gemv, on blocks as they are stored.
#pragma once

#include "cuda/export.h"

enum {
    PLAIN_THREADS = 256,
    PLAIN_ROW_THREADS = 16,
    PLAIN_GEMV_PIECE = PLAIN_THREADS / PLAIN_ROW_THREADS, // rows
};

// Stores the weights of byte m of blocks[i] in their places in y.
typedef void cuda_byte_step(const void *blocks, int64_t i, unsigned m, float *y);
// The scaled dot product of blocks[first + i] and activations[i].
typedef float cuda_block_step(const void *blocks, int64_t first, const void *activations,
                              int64_t i);

// A thread takes each byte. A block has `byte_threads` of them, which is a power of two.
PB_DEVICE void plain_dequant(cuda_byte_step *dequant_byte, int block_weights, unsigned byte_threads,
                             pb_device_work work) {
    PB_EACH_THREAD(t) {
        const int64_t i = block_index() * (PLAIN_THREADS / byte_threads) + t / byte_threads;
        if (i * block_weights < work.n)
            dequant_byte(work.input, i, t % byte_threads, (float *)work.output + i * block_weights);
    }
}

// A row's threads take its blocks in turn.
PB_DEVICE void plain_gemv(cuda_block_step *block_dot, int block_weights, pb_device_work work) {
    PB_SHARED float totals[PLAIN_ROW_THREADS][PLAIN_GEMV_PIECE];
    const int64_t first_row = block_index() * PLAIN_GEMV_PIECE, blocks = work.n / block_weights;
    PB_EACH_THREAD(t) {
        const int64_t row = first_row + t / PLAIN_ROW_THREADS;
        float total = 0;
        PB_ROLLED
        for (int64_t i = t % PLAIN_ROW_THREADS; row < work.rows && i < blocks;
             i += PLAIN_ROW_THREADS)
            total += block_dot(work.input, row * blocks, work.activations, i);
        totals[t % PLAIN_ROW_THREADS][t / PLAIN_ROW_THREADS] = total;
    }
    barrier();
    PB_EACH_THREAD(t) {
        if (t < PLAIN_GEMV_PIECE && first_row + t < work.rows) {
            float total = 0;
            for (int i = 0; i < PLAIN_ROW_THREADS; i++)
                total += totals[i][t];
            ((float *)work.output)[first_row + t] = total;
        }
    }
}
