// Tiles with four rows in each byte: three masks and four sdot instructions for 64 weights.
#include "q2_0/neon_dot.h"
#include "q8_0/neondot_sum.h"

enum { CODE_BITS = 2, CODE_STEP = 1, CODE_BIAS = 1 };

#include "common/neondot_tiles.h"
