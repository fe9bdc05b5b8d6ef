#pragma once

#include <stdint.h>

// 256 weights.
typedef struct {
    uint8_t qs[48];
    uint8_t qh[4];
    uint16_t d;
} block_tq1_0;
