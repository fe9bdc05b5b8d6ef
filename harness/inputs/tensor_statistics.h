// What a tensor's blocks hold.
#pragma once

#include "inputs/tensor.h"

typedef struct {
    int64_t blocks, weights;
    int lowest_code, highest_code; // of the integers that the format can decode to
    int64_t code_counts[256];      // weights, by their integer less lowest_code
    int64_t stray_bytes;           // bytes of codes that no packer emits
    // These count blocks. The scale of a block's minimums counts only if it is not finite.
    int64_t zero_scales, subnormal_scales, non_finite_scales;
    int64_t lossy_sixteenths; // a finite fp16 scale d that would change if stored as d/16
} TensorStatistics;

// Where a format has a scale for the whole tensor, that counts as the scale of each block.
TensorStatistics tensor_statistics(const Tensor *tensor, float tensor_scale);

// `total` is zeroed, or of the same format.
void tensor_statistics_add(TensorStatistics *total, const TensorStatistics *part);
