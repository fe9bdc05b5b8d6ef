// Tiles with eight rows in each byte: seven masks and eight sdot instructions for 128 weights.
#include "q1_0/neon_dot.h"
#include "q8_0/neondot_sum.h"

enum { CODE_BITS = 1, CODE_STEP = 2, CODE_BIAS = 1 };

#include "common/neondot_tiles.h"
