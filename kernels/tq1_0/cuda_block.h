// tq1_0, in the terms of the loops in cuda/.
#pragma once

#include "cuda/export.h"
#include "q8_K/block.h"
#include "tq1_0/block.h"

typedef block_tq1_0 Block;
typedef block_q8_K Activations;
enum { BLOCK_WEIGHTS = 256, CODE_BYTES = 52 };

// Trit k of a byte, as a constant for tables: the carry out of the byte's k+1-th tripling.
#define TRIT_OF(byte, power_of_3) ((byte) * (power_of_3) % 256 * 3 / 256)

// The bytes form runs of 32, 16 and 4. Those of the last run hold four trits.
PB_DEVICE unsigned trits_in_byte(unsigned m) {
    return m < 48 ? 5 : 4;
}

PB_DEVICE unsigned weight_of_trit(unsigned m, unsigned k) {
    return m < 32 ? 32 * k + m : m < 48 ? 160 + 16 * k + (m - 32) : 240 + 4 * k + (m - 48);
}
