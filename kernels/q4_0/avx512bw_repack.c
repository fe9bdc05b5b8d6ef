// A row to each 32-bit lane: the repack transposes the dwords of a tile, and changes none.
// Without VNNI, products gather in 16-bit sums, which are widened before they can overflow.
#include "common/avx512bw_lanes.h"
#include "q4_0/avx512_steps.h"

#include "q4_0/avx512_tile.h"
