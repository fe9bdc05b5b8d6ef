#pragma once

#include <stdint.h>

// 256 weights.
typedef struct {
    uint8_t qs[48];
    uint8_t qh[4];
    uint16_t d;
} block_tq1_0;

// The 52 bytes of qs and qh form runs of 32, 16 and 4. Those of the last run hold four trits. These
// are macros so that code for a GPU can use them too.
#define TQ1_0_TRITS_IN_BYTE(m) ((m) < 48 ? 5U : 4U)
#define TQ1_0_WEIGHT_OF_TRIT(m, k)                                                                 \
    ((m) < 32 ? 32 * (k) + (m) : (m) < 48 ? 160 + 16 * (k) + ((m)-32) : 240 + 4 * (k) + ((m)-48))
