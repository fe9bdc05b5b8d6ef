// Multiply-shift with no table. x86 cannot multiply bytes, so each fraction moves to the top of a
// word, where it wraps as it would in a byte, and the rest is fixed3w's kernel.
enum { FRACTION_BYTES = 1 };

#include "fixed3w/avx512_fractions.h"
