#pragma once

#include "platform/mapping.h"

#include <kernel.h>

// A model's weights, as the verifier and the timer take them.
typedef struct {
    const char *name;
    const pb_format *format;
    int64_t row_weights, rows;
    const uint8_t *blocks;
    Mapping file; // that holds the blocks; zeros if none does
} Tensor;
