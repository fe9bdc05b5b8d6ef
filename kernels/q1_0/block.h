#pragma once

#include <stdint.h>

// 128 weights.
typedef struct {
    uint16_t d;
    uint8_t qs[16];
} block_q1_0;
