// Multiply-high: 16-bit fractions are the width of the vector multiplier, whose low half skips to a
// trit and whose high half reads it. Exact as the scalar chain is: the products are the same.
enum { FRACTION_BYTES = 2 };

#include "fixed3w/avx512_fractions.h"
