// Table lookup, two weights at a time: see common/avx2_lookup.h.
#include "q2_0/avx2_steps.h"

enum { LOOKUP_WEIGHTS = 2 };
#define CODE_IN_PATTERN(pattern, k) ((pattern) >> 2 * (k)&3)

#include "q8_0/avx2_nibble_lookup.h"
