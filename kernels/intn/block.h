#pragma once

#include "intn/width.h"

// 256 weights.
typedef struct {
    uint16_t d;
    uint8_t qs[BITS][32];
} block_intn;
