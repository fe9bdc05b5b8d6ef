// Nibble lookups, with sdot.
#include "q2_0/neon_dot.h"

EXPORT_DOT_AND_GEMV();
