// Dot and gemv on rows as stored. A row is walked in steps; a gemv walks several rows abreast, so
// that a step's activations are loaded, arranged and summed once for all of them.
//
// The including file has chosen its lanes, and defines:
//   Block, BLOCK_WEIGHTS, ActivationBlock, ACTIVATION_WEIGHTS, STEP_WEIGHTS
//   Activations load_activations(const ActivationBlock *y, int n)
//   floats add_step(floats total, const Block *x, const Activations *y, int n)
// where n is STEP_WEIGHTS, or less at the end of a row.
#pragma once

enum { ROWS_ABREAST = LANES / 2, CACHE_LINE = 64 };

// The address may lie past the matrix: a prefetch never faults.
PB_INLINE void prefetch(const void *base, size_t offset) {
    __builtin_prefetch((const void *)((uintptr_t)base + offset));
}

// The loops over rows have a constant bound: clang unrolls before it inlines and learns `rows`.
PB_INLINE void multiply_abreast(int rows, int64_t n, float *s, const Block *x,
                                const ActivationBlock *y) {
    enum { STEP_BLOCKS = STEP_WEIGHTS / BLOCK_WEIGHTS };
    const size_t stride = (size_t)n / BLOCK_WEIGHTS;
    floats totals[ROWS_ABREAST] = {0};
    for (size_t steps = (size_t)n / STEP_WEIGHTS; steps; steps--) {
        const Activations activations = load_activations(y, STEP_WEIGHTS);
        PB_UNROLL
        for (int r = 0; r < ROWS_ABREAST; r++) {
            if (r >= rows)
                continue;
            const Block *row = x + (size_t)r * stride;
            totals[r] = add_step(totals[r], row, &activations, STEP_WEIGHTS);
            if (rows == 1)
                continue;
            // Rows are too short for the hardware to learn: fetch the next group's.
            for (size_t line = 0; line < STEP_BLOCKS * sizeof *x; line += CACHE_LINE)
                prefetch(row, ROWS_ABREAST * stride * sizeof *x + line);
            __asm__ volatile("" : "+v"(totals[r]) : : "memory"); // rows that overlap would spill
        }
        x += STEP_BLOCKS;
        y += STEP_WEIGHTS / ACTIVATION_WEIGHTS;
    }
    const int rest = (int)(stride % STEP_BLOCKS) * BLOCK_WEIGHTS;
    if (rest) {
        const Activations activations = load_activations(y, rest);
        PB_UNROLL
        for (int r = 0; r < ROWS_ABREAST; r++)
            if (r < rows)
                totals[r] = add_step(totals[r], x + (size_t)r * stride, &activations, rest);
    }
    PB_UNROLL
    for (int r = 0; r < ROWS_ABREAST; r++)
        if (r < rows)
            s[r] = sum_of_lanes(totals[r]);
}

PB_INLINE float row_dot(int64_t n, const Block *x, const ActivationBlock *y) {
    float sum;
    multiply_abreast(1, n, &sum, x, y);
    return sum;
}

PB_INLINE void multiply_rows(int64_t n, int64_t rows, float *s, const Block *x,
                             const ActivationBlock *y) {
    int64_t r = 0;
    for (; r + ROWS_ABREAST <= rows; r += ROWS_ABREAST)
        multiply_abreast(ROWS_ABREAST, n, s + r, x + r * (n / BLOCK_WEIGHTS), y);
    for (; r < rows; r++)
        s[r] = row_dot(n, x + r * (n / BLOCK_WEIGHTS), y);
}

#define EXPORT_DOT_AND_GEMV()                                                                      \
    PB_EXPORT_GEMV(multiply_rows);                                                                 \
    PB_EXPORT_DOT(row_dot)
