// tq2_0 in a tile, in any lanes.
#pragma once

enum { CODE_DWORDS = 16, FIELDS = 4 };

PB_INLINE int column_of(int dword, int k) {
    return 128 * (dword / 8) + 32 * k + 4 * (dword % 8);
}

#include "common/avx512_in_place.h"
