// Working sets.
#pragma once

#include "inputs/tensor.h"
#include "platform/machine.h"

#include <device.h>

typedef struct {
    char label[48];
    size_t bytes;         // of every buffer that the timed work touches
    int64_t rows;         // if not 0, this many rows instead of `bytes`
    int64_t row_weights;  // if not 0, instead of the usual row
    size_t walked_bytes;  // with `rows`: calls take turns among copies that fill so many bytes
    const Tensor *tensor; // if not NULL, the source of the values
    int64_t columns;      // of a batch; else 0
    int threads;          // if not 0, instead of the usual threads of a gemv
    bool named;           // after a cache level, so it may grow to fit one row
    bool repacks;         // a gemv's repack is timed, and not the gemv
} Size;

// `list` is comma-separated; NULL means each cache level and dram. A bad size is an error.
GArray *sizes_parse(const char *list, const Caches *caches);
size_t dram_bytes(const Caches *caches);

#define GPU_L2 "gpu-l2"
#define GPU_DRAM "gpu-dram"

// The same sizes for a GPU: every cache level becomes GPU_L2, and dram becomes GPU_DRAM.
GArray *sizes_on_gpu(const GArray *sizes, const pb_device_info *gpu);
size_t gpu_dram_bytes(const pb_device_info *gpu);

const char *size_title(const Size *size); // its label, and the columns of a batch; interned
const char *batch_title(const char *label, int64_t columns); // interned

GArray *sizes_of_shape(int64_t rows, int64_t row_weights);

// Each size with each count of columns; 0 ends the counts.
GArray *sizes_with_columns(const GArray *sizes, const int64_t *columns);

// For each family in a model: each of its shapes, or else the `wanted` sizes, with the values of
// the first tensor that fits.
GArray *sizes_from_model(const GArray *tensors, const GArray *wanted);
