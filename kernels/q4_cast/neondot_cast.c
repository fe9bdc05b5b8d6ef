// bit_cast with sdot, whose 32-bit sums have room for the factor of 16.
#include "q4_cast/neon_cast.h"

EXPORT_DOT_AND_GEMV();
