// One input for one kernel, and what came of it.
#pragma once

#include "verify/verify.h"

#include <string.h>

// Past MAX_ROW_WEIGHTS, so that a gemv that works in chunks meets a second one.
enum { LONGEST_ROW = MAX_ROW_WEIGHTS + 768, TRIAL_BYTES = 6 << 20 };
enum { MOST_ACTIVATIONS = TRIAL_BYTES / sizeof(float) }; // in all columns

typedef enum { INPUT, ACTIVATIONS, OUTPUT, REPACKED, BUFFER_COUNT } Buffer;

// A buffer starts this many bytes after a guard page, or ends at one.
enum { AT_START = 0, AT_END = -1 };

struct Trial {
    char name[MAX_NAME];
    int64_t n, rows, columns;
    int placement[BUFFER_COUNT];
    uint8_t poison;    // what the output holds beforehand
    bool split;        // call it on two parts of the rows, as two threads would
    bool keeps_output; // it holds what the last trial left, instead of the poison
    bool interrupted;  // another thread calls the kernel meanwhile
    _Alignas(8) uint8_t activations[2 * MOST_ACTIVATIONS]; // quantised
    _Alignas(8) uint8_t input[TRIAL_BYTES];
};

typedef enum {
    NO_FAULT,
    WRONG_VALUE,
    STRAY_WRITE,
    STRAY_ACCESS,
    SPOILT_STATE,
    CRASH,
    HANG,
    EARLY_EXIT,
    DEVICE_ERROR,
    NO_DEVICE, // the GPU failed before the kernel had run
} Fault;

struct Failure {
    Fault fault;
    int code;      // the signal or exit status
    Buffer buffer; // of a stray access, at `offset` bytes from its start
    int64_t offset;
    int64_t index; // of the first wrong weight, packed byte or row
    int64_t column;
    double expected, actual, tolerance;
    uint8_t expected_block[PB_MAX_BLOCK_BYTES], actual_block[PB_MAX_BLOCK_BYTES];
    char error[256]; // from the GPU, or the name of the state that was spoilt
};

// For an oracle to return.
static inline bool wrong_value(Failure *failure, int64_t index, double expected, double actual) {
    failure->fault = WRONG_VALUE;
    failure->index = index;
    failure->expected = expected;
    failure->actual = actual;
    return false;
}

// The first place from `from` on at which two buffers of so many bytes differ, or else `bytes`.
static inline size_t first_difference(const uint8_t *a, const uint8_t *b, size_t from,
                                      size_t bytes) {
    if (memcmp(a + from, b + from, bytes - from) == 0)
        return bytes;
    while (a[from] == b[from])
        from++;
    return from;
}

// As the kernel gets them.
static inline size_t trial_bytes(const Kernel *kernel, const Trial *trial, Buffer buffer) {
    const size_t rows = (size_t)trial->rows, columns = (size_t)trial->columns;
    return buffer == ACTIVATIONS ? columns * activation_bytes(kernel->format, kernel->op, trial->n)
           : buffer == REPACKED  ? kernel_input_bytes(kernel, trial->n, trial->rows)
           : buffer == OUTPUT ? columns * rows * output_bytes(kernel->format, kernel->op, trial->n)
                              : rows * input_bytes(kernel->format, kernel->op, trial->n);
}

// As the trial holds them.
static inline size_t trial_column_bytes(const Kernel *kernel, const Trial *trial) {
    return quantised_activation_bytes(kernel->format, kernel->op, trial->n);
}
