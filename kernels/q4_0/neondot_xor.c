// One exclusive or, then bit_cast, with sdot.
#include "q4_0/neon_xor.h"

EXPORT_DOT_AND_GEMV();
