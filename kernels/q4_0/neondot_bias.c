// Bias-subtract with sdot.
#include "q4_0/neon_bias.h"

EXPORT_DOT_AND_GEMV();
