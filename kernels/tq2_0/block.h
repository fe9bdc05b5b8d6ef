#pragma once

#include <stdint.h>

// 256 weights.
typedef struct {
    uint8_t qs[64];
    uint16_t d;
} block_tq2_0;
