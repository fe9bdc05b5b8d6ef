// bit_cast with widening multiplies. The factor of 16 leaves room for only two products in 16 bits,
// so a block is widened twice.
#include "q4_cast/neon_cast.h"

PB_EXPORT(dequant);
EXPORT_DOT_AND_GEMV();
