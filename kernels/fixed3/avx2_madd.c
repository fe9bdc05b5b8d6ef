// Packs as base3 does, then scales each number by 256/243.
#include "fixed3/avx2_steps.h"

#include "base3/avx2_pack.h"
