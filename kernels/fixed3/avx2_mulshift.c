// Multiply-shift on 16-bit lanes. A byte is a fraction of 2^8 already, so it only has to move up.
enum { TO_FRACTION = 256 };

#include "base3/avx2_fractions.h"
