// Two sdot instructions a block.
#include "q8_0/neon_dot.h"

EXPORT_DOT_AND_GEMV();
