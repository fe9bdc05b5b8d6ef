// q4_0 in a tile, in any lanes.
#pragma once

enum { CODE_DWORDS = 4, FIELDS = 2 };

PB_INLINE int column_of(int dword, int k) {
    return 16 * k + 4 * dword;
}

#include "common/avx512_in_place.h"
