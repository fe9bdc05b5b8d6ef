#pragma once

#include <stdint.h>

// 256 weights, in 16 sub-blocks of 16.
typedef struct {
    uint8_t ql[128], qh[64];
    int8_t scales[16];
    uint16_t d;
} block_q6_K;
