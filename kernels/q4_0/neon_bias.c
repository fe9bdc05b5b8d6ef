// Bias-subtract with widening multiplies. The values are small, so a whole block sums in 16 bits.
#include "q4_0/neon_bias.h"

PB_EXPORT(dequant);
EXPORT_DOT_AND_GEMV();
