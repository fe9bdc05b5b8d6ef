// Bit tests, with sdot.
#include "q1_0/neon_dot.h"

EXPORT_DOT_AND_GEMV();
