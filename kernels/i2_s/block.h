#pragma once

#include <stdint.h>

// 256 weights: two of BitNet's blocks of 128, which one block of q8_K activations spans.
typedef struct {
    uint8_t qs[64];
} block_i2_s;
