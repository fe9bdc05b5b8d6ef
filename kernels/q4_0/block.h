#pragma once

#include <stdint.h>

// 32 weights, in q4_0 and in q4_cast.
typedef struct {
    uint16_t d;
    uint8_t qs[16];
} block_q4;
