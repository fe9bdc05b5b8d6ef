// A row to each 32-bit lane: the repack transposes the dwords of a tile, and changes none.
// Four codes of each of 16 rows cost one AND and one vpdpbusd.
#include "common/avx512_lanes.h"
#include "tq2_0/avx512_steps.h"

#include "tq2_0/avx512_tile.h"
