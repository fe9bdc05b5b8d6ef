#pragma once

#include <stdint.h>

// 32 weights or activations.
typedef struct {
    uint16_t d;
    int8_t qs[32];
} block_q8_0;
