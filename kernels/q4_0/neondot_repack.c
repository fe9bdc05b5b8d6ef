// Tiles with two rows in each byte: one mask and two sdot instructions for 32 weights.
#include "q4_0/neon_xor.h"
#include "q8_0/neondot_sum.h"

enum { CODE_BITS = 4, CODE_STEP = 1, CODE_BIAS = 8 };

#include "common/neondot_tiles.h"
