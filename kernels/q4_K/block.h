#pragma once

#include <stdint.h>

// 256 weights, in eight sub-blocks of 32.
typedef struct {
    uint16_t d, dmin;
    uint8_t scales[12];
    uint8_t qs[128];
} block_q4_K;
