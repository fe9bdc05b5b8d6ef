// A tensor of weights, in two forms: prepared for our kernel, and as ggml stores it.
//
// The tensor's `data` is the stored form, so that ggml can run any other op on it. That form costs
// no memory if it came from a mapped file. If it came from anywhere else it is kept only on
// request, and `data` otherwise points at pages that cannot be read.
#pragma once

#include "packbench.h"

#include <ggml.h>

typedef struct Matrix Matrix;

// The memory that a tensor needs at its `data`, to become a matrix.
size_t matrix_bytes(const struct ggml_tensor *tensor);
// For a tensor that kernel_for takes. NULL if memory is short.
Matrix *matrix_new(struct ggml_tensor *tensor, bool keep_stored);
void matrix_free(Matrix *matrix);

// Writes stored bytes. It may move the tensor's `data`.
void matrix_write(Matrix *matrix, struct ggml_tensor *tensor, const void *bytes, size_t offset,
                  size_t size);
void matrix_fill(Matrix *matrix, uint8_t value);

// The stored form. If that is gone, this says so on stderr and gives NULL.
const char *matrix_stored(Matrix *matrix);
// Any number of threads may call this at once.
const packbench_weights *matrix_prepared(Matrix *matrix);
