#pragma once

#include <stdint.h>

// 32 weights.
typedef struct {
    uint16_t d;
    uint8_t qs[16];
} block_iq4_nl;

// What each nibble stands for. The values lie closer together near zero, as weights do.
static const int8_t iq4_nl_values[16] = {-127, -104, -83, -65, -49, -35, -22, -10,
                                         1,    13,   25,  38,  53,  69,  89,  113};
