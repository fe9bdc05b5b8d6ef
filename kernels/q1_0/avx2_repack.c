// Table lookup, four weights at a time: see common/avx2_lookup.h.
#include "q1_0/avx2_steps.h"

enum { LOOKUP_WEIGHTS = 4 };
#define CODE_IN_PATTERN(pattern, k) (((pattern) >> (k)&1) * 2)

#include "q8_0/avx2_nibble_lookup.h"
