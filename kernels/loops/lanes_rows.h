// Dot and gemv on rows as stored, for any tier of common/lanes.h. A row is walked in steps. A gemv
// walks several rows abreast, so that a step's activations are loaded, arranged and summed once for
// all of them.
#pragma once

#include "common/lanes.h"

// The activations of one step, in registers. What a kernel leaves unused costs nothing.
typedef struct {
    ints values[PB_MAX_BLOCK_WEIGHTS / sizeof(ints)]; // bytes, in the order that add_step wants
    ints start;    // what each integer sum starts at, to cancel the bias of unsigned codes
    floats scales; // the scale of each lane, if a step has several activation blocks
    float scale;   // or the scale of its only block
} LanesActivations;

// In both functions `n` is step_weights, or fewer whole blocks at the end of a row. Neither may
// read past those.
typedef struct {
    size_t block_weights, block_bytes; // of a block of weights
    size_t step_weights;               // a whole number of blocks
    size_t step_activation_bytes;      // the size of the activation blocks of one step
    // Loads the activation blocks at y.
    void (*load_activations)(LanesActivations *loaded, const void *y, int n);
    // Adds the products of the blocks at x to `total`. Any lane will do, as all are summed at the
    // end.
    floats (*add_step)(floats total, const void *x, const LanesActivations *y, int n);
} LanesRowSteps;

enum { LANES_ROWS_ABREAST = LANES / 2, LANES_LONE_ROW_PREFETCH = 4096 };

// A line for each 64 bytes of a step, and none for a last few. Given the built-in, gcc would keep a
// second pointer, which a short row feels.
PB_INLINE void prefetch_lone_row(const char *row, size_t step_bytes) {
#define PREFETCH_LINE(line)                                                                        \
    if ((line) == 0 || step_bytes > (line)*CACHE_LINE + 8)                                         \
    __asm__ volatile("prefetcht0 %c1(%0)"                                                          \
                     :                                                                             \
                     : "r"(row), "i"(LANES_LONE_ROW_PREFETCH + (line)*CACHE_LINE))
    PREFETCH_LINE(0);
    PREFETCH_LINE(1);
    PREFETCH_LINE(2);
    PREFETCH_LINE(3);
#undef PREFETCH_LINE
}

// The loops over rows have a constant bound: clang unrolls before it inlines and learns `rows`.
PB_INLINE void multiply_lanes_abreast(const LanesRowSteps *steps, int rows, int64_t n, float *s,
                                      const char *x, const char *y) {
    const size_t blocks = (size_t)n / steps->block_weights, row_bytes = blocks * steps->block_bytes;
    const size_t step_blocks = steps->step_weights / steps->block_weights;
    const size_t step_bytes = step_blocks * steps->block_bytes;
    floats totals[LANES_ROWS_ABREAST] = {0};
    for (size_t left = (size_t)n / steps->step_weights; left; left--) {
        LanesActivations activations;
        steps->load_activations(&activations, y, (int)steps->step_weights);
        PB_UNROLL
        for (int r = 0; r < LANES_ROWS_ABREAST; r++) {
            if (r >= rows)
                continue;
            const char *row = x + (size_t)r * row_bytes;
            totals[r] = steps->add_step(totals[r], row, &activations, (int)steps->step_weights);
            // Rows are too short for the hardware to learn. A lone row's successor follows it.
            if (rows == 1) {
                prefetch_lone_row(row, step_bytes);
                continue;
            }
            for (size_t line = 0; line < step_bytes; line += CACHE_LINE)
                prefetch_at(row, LANES_ROWS_ABREAST * row_bytes + line);
            __asm__ volatile("" : "+v"(totals[r]) : : "memory"); // rows that overlap would spill
        }
        x += step_bytes;
        y += steps->step_activation_bytes;
    }
    const int rest = (int)(blocks % step_blocks) * (int)steps->block_weights;
    if (rest) {
        LanesActivations activations;
        steps->load_activations(&activations, y, rest);
        PB_UNROLL
        for (int r = 0; r < LANES_ROWS_ABREAST; r++)
            if (r < rows)
                totals[r] =
                    steps->add_step(totals[r], x + (size_t)r * row_bytes, &activations, rest);
    }
    PB_UNROLL
    for (int r = 0; r < LANES_ROWS_ABREAST; r++)
        if (r < rows)
            s[r] = sum_of_lanes(totals[r]);
}

PB_INLINE void lanes_dot(const LanesRowSteps *steps, int64_t n, float *s, const void *x,
                         const void *y) {
    multiply_lanes_abreast(steps, 1, n, s, x, y);
}

PB_INLINE void lanes_gemv(const LanesRowSteps *steps, int64_t n, int64_t rows, float *s,
                          const char *x, const void *y) {
    const int64_t row_bytes = (int64_t)((size_t)n / steps->block_weights * steps->block_bytes);
    int64_t r = 0;
    for (; r + LANES_ROWS_ABREAST <= rows; r += LANES_ROWS_ABREAST)
        multiply_lanes_abreast(steps, LANES_ROWS_ABREAST, n, s + r, x + r * row_bytes, y);
    for (; r < rows; r++)
        lanes_dot(steps, n, s + r, x + r * row_bytes, y);
}
